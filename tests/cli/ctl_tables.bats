# shellcheck disable=SC2154 # bats's run sets $stderr

load ctl

setup() {
    common_setup
    export TZ=UTC0
    start_daemon
}

LONG='void at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, at::detail::Array<char*, 1> >(int, at::native::FillFunctor<float>, at::detail::Array<char*, 1>)'

@test "kernels reads like this at 80 columns" {
    produce_sample
    same "$(COLUMNS=80 kstatctl kernels)" "\
LAUNCHES    TOTAL  SHARE     MEAN      P50      P99    OCC  ACHIEVED  KERNEL
       3  70.0 us  89.7%  23.3 us  20.1 us  30.0 us  25.0%     20.0%  gemm
       4  8.00 us  10.3%  2.00 us  1.00 us  5.00 us   100%         -  scale
       5        -      -        -        -        -      -         -  tick"
}

@test "launches of one day have their date in the heading" {
    produce_sample
    run -0 kstatctl launches --rank 1
    [[ ${lines[0]} == "START 2025-06-30  DURATION "* ]]
    [[ ${lines[1]} == "03:12:00.002000 "* && ${lines[1]} != *2025* ]]
    produce train 1 name=later start=$((T0 + 86400000000000)) record=1
    contains "$(kstatctl launches --rank 1)" "2025-07-01 03:12:00.000000"
}

@test "every table fits the terminal" {
    produce_sample
    produce a-job-with-a-name-that-goes-on-and-on-and-on 0 gpu=0 "name=$LONG" duration=9 record=30 \
        name=行列積行列積行列積行列積行列積行列積行列積行列積行列積行列積 duration=900000 record=1 vanish=1
    for width in 60 80 132; do
        for question in status summary kernels 'kernels --by shape' launches processes gpus; do
            # shellcheck disable=SC2086 # a question is several words
            COLUMNS=$width kstatctl $question >out
            (($(LC_ALL=C.UTF-8 wc -L <out) <= width)) || same "$(<out)" "at most $width columns"
        done
    done
    on_terminal 'stty cols 50; NO_COLOR=1 kstatctl kernels' >out
    (($(LC_ALL=C.UTF-8 wc -L <out) <= 50))
}

@test "a long name keeps its functor, and --full keeps it all" {
    produce job '' "name=$LONG" duration=9 record=1
    contains "$(COLUMNS=80 kstatctl kernels)" "<FillFunctor<float>>"
    contains "$(COLUMNS=80 kstatctl kernels --full)" "$LONG"
}

@test "different kernels never look alike in a table, and one kernel always does" {
    produce job '' duration=9 'name=scale(float*)' record=1 duration=8 'name=scale #2' record=1 \
        duration=7 'name=scale(int*)' record=1 duration=1 'name=scale(float*)' grid=2 record=1 \
        duration=2 "name=$LONG" record=1 duration=1 "name=${LONG/<4/<2}" record=1
    for width in 40 80 200; do
        for question in kernels 'kernels --by shape' launches; do
            # shellcheck disable=SC2086 # a question is several words
            COLUMNS=$width kstatctl $question >out
            heading=$(head -1 out)
            heading=${heading%KERNEL}
            same "$(grep ' ns ' out | cut -c$((${#heading} + 1))- | sort -u | wc -l)" 5
            contains "$(<out)" "#N marks different kernels"
        done
        (($(COLUMNS=$width kstatctl kernels | wc -L) <= width))
    done
    contains "$(kstatctl kernels)" "scale #3"
    [[ $(kstatctl kernels --kernel 'scale(float' --by shape) != *'#'* ]]
    [[ $(kstatctl kernels --kernel 'scale(' --full) != *'#'* ]]
}

@test "a table shows 20 rows and counts the rest, while JSON and CSV hold all" {
    for ((i = 0; i < 25; i++)); do
        names+=("name=kernel$i" record=1)
    done
    produce job '' duration=1 "${names[@]}"
    for name in kernels launches; do
        run -0 kstatctl "$name"
        same "${#lines[@]}" 22
        contains "${lines[21]}" "5 more"
        contains "$(kstatctl "$name" --limit 2 | tail -1)" "23 more"
        same "$(kstatctl "$name" --limit 25 | wc -l)" 26
        same "$(kstatctl "$name" --limit all | wc -l)" 26
        same "$(kstatctl "$name" --format csv | wc -l)" 26
        same "$(ask '.rows | length' "$name")" 25
        same "$(ask '.rows | length' "$name" --limit 3)" 3
    done
}

@test "an empty selection says so, and is no error" {
    for name in summary kernels launches processes gpus; do
        run -0 kstatctl "$name"
        [[ ${lines[0]} == "No "*" match." ]]
    done
    same "$(ask .rows kernels)" '[]'
    same "$(kstatctl kernels --format csv | wc -l)" 1
}

@test "colour is only for a terminal without NO_COLOR" {
    produce_sample
    contains "$(on_terminal 'kstatctl kernels')" $'\e[1m'
    [[ $(on_terminal 'NO_COLOR=1 kstatctl kernels') != *$'\e'* ]]
    [[ $(on_terminal 'kstatctl kernels --format json') != *$'\e'* ]]
    [[ $(kstatctl kernels) != *$'\e'* ]]
}

@test "no name can steer a terminal, in any format" {
    produce $'job\e[2J' '' name=$'a\e]0;title\a\r\xff\xc2\x9b' duration=1 record=1
    for question in summary kernels 'kernels --full' launches processes 'kernels --format json' \
        'kernels --format csv' 'export --format csv' export; do
        on_terminal "NO_COLOR=1 kstatctl $question" >out
        [[ -s out ]]
        run -1 env LC_ALL=C grep -P '[^\x20-\x7e]' out
    done
    same "$(ask '.rows[0].name' kernels | cut -c1-18)" '"a\u001b]0;title\u'
}

@test "dropped launches are told in every format" {
    KSTAT_BUFFER_SIZE=256K produce flood '' name=tick duration=1 flood=2000000
    ((PRODUCER_DROPPED > 0))
    same "$(ask '[.coverage.complete, .coverage.dropped, .rows[0].launches]' summary)" \
        "[false,$PRODUCER_DROPPED,$((2000000 - PRODUCER_DROPPED))]"
    same "$(ask '.rows[0].dropped' processes)" "$PRODUCER_DROPPED"
    contains "$(kstatctl kernels)" "This answer is incomplete. 1 process ran out of buffer"

    for name in kernels export; do
        run -0 --separate-stderr kstatctl "$name" --format csv --limit 1
        same "${#lines[@]}" 2
        contains "$stderr" "incomplete"
    done
}

is_incomplete() {
    [[ $(ask .coverage.complete summary "$@") == false ]]
}

@test "a pause and a missing goodbye are told in plain words" {
    produce paused '' name=tick record=1 pause=1 record=1 pause=0 record=1
    produce killed '' name=tick record=1 vanish=1
    wait_until is_incomplete --job killed
    contains "$(kstatctl summary --job paused)" "had recording paused"
    contains "$(kstatctl launches --job killed)" "went away without closing"
}

@test "a full disk is an error, and a closed pipe is none to speak of" {
    produce job '' name=tick record=5000
    run -1 bash -c 'kstatctl kernels >/dev/full'
    contains "$output" "No space left"
    run -1 bash -c 'kstatctl kernels >&-'
    contains "$output" "cannot write"
    for name in launches export; do
        run -0 --separate-stderr bash -c "env --default-signal=PIPE kstatctl $name --format csv | head -1"
        same "$stderr" ""
    done
}
