#!/usr/bin/env bats
# kstatctl last: planted hangs, healthy jobs, live producers, and counts that must not be compared.
# shellcheck disable=SC2154 # run sets $stderr

load ctl

SECOND=1000000000
ODD='[.rows[] | select(.odd != []) | [.rank] + .odd]'
COUNTS='.rows | sort_by(.rank) | map(.behind // .not_compared)'

setup() {
    common_setup
    export TZ=UTC
    HELD=()
    AGO=$(((EPOCHSECONDS - 60) * SECOND))
}

teardown() {
    ((${#HELD[@]} == 0)) || kill -KILL "${HELD[@]}" 2>/dev/null || true
    common_teardown
}

# hold RANK KEY=VALUE...: a producer of the job "j" that records, and then stays.
hold() {
    local out=held-${#HELD[@]}
    KSTAT_JOB=j RANK=$1 "$KSTAT_BUILD/tests/tools/scripted_producer" "${@:2}" hold=1 >"$out" 3>&- &
    HELD+=($!)
    disown
    wait_until test -s "$out"
}

# reduce RUNNER RANK COUNT [KEY=VALUE...]: so many all-reduces, 100 ms apart, from a minute ago.
reduce() {
    $1 "$2" name=ncclDevKernel_AllReduce stream=20 duration=1000 step=100000000 start="$AGO" \
        "${@:4}" record="$3"
}

finished() {
    produce j "$@"
}

# says PART [OPTION...]: whatever the line breaks.
says() {
    contains "$(kstatctl last "${@:2}" | tr '\n' ' ')" "$1"
}

at() {
    echo "@${1:0:10}.${1:10}"
}

@test "the rank that never reached the collective comes first, and a healthy job names nobody" {
    start_daemon
    make_job fine --clock 1=-20 --clock 2=45
    make_job hung --ranks 8 --hang 5=9
    shows '[[5,"other_kernel"]]' "$ODD" last --job hung
    shows '[5,18,0,"imported",null]' '.rows[0] | [.rank, .collectives, .behind, .state, .silent_ns]' \
        last --job hung
    says "Rank 5 came to rest after gelu_kernel, and the others after layer_norm_kernel." --job hung
    shows '[]' "$ODD" last --job fine
    says "No rank stands out. Ranks 0-3 are level in collectives." --job fine
    says "A kernel that never finishes leaves no record" --job fine

    # Their clocks differ, so --until cuts them at different places.
    shows '[]' "$ODD" last --job fine --until @1750000000.05
    shows '[]' "$ODD" last --job fine --since @1750000000.05
}

@test "each stream has its last kernels, and one that spans --until has not finished" {
    start_daemon
    produce j 0 gpu=0 start="$T0" step=100 duration=10 stream=18446744073709551615 name=old record=1 \
        stream=7 name=a record=5 name=b record=1 name=c duration=5000 record=1 \
        stream=8 name=$'\e[31md' duration=10 record=1
    local list='[.rows[] | [(.stream | if . > 8 then 9 else . end), .name]]'
    shows '[[7,"a"],[7,"b"],[7,"c"],[8,"\u001b[31md"],[9,"old"]]' "$list | sort" last --by kernel
    shows '[[7,"b"]]' "$list" last --by kernel --kernel b
    shows '["c",3]' '.rows[0] | [.name, (.kernels | length)]' last -n 1
    same "$(kstatctl last --format json | field last_end_ns)" $((T0 + 5700))
    shows '["b",140,["c"]]' '.rows[0] | [.name, .silent_ns, [.kernels[] | select(.finished | not).name]]' \
        last --until "$(at $((T0 + 750)))"
    [[ $(kstatctl last) != *$'\e'* ]]

    run -0 --separate-stderr kstatctl last --by kernel --format csv
    contains "$output" 18446744073709551615
    contains "$stderr" "never finishes"
    run -2 kstatctl last -n 101
    contains "$output" "from 1 to 100"
    says "Searched for: job 'nope'" --job nope
}

@test "kernels that fill several pages stay with their process" {
    start_daemon
    for rank in 0 1; do
        produce j "$rank" name="$rank$(printf %040000d 0)" start="$T0" duration=1 record=30
    done
    shows '[[0,["0"],30],[1,["1"],30]]' \
        '[.rows[] | [.rank, (.kernels | (map(.name[:1]) | unique), length)]]' last -n 100
}

@test "live ranks: one behind, one stopped and one killed" {
    start_daemon
    for rank in 0 1 2 3 4; do
        reduce hold "$rank" $((rank == 4 ? 50 : 100))
    done
    shows '[[4,"behind","silent_first"]]' "$ODD" last
    shows '[0,0,0,0,50]' "$COUNTS" last
    shows '["alive",true]' '.rows[1] | [.state, .silent_ns > 50e9 and .silent_ns < 150e9]' last
    says "Rank 4 is behind by 50 collectives. Rank 4 fell silent before the others, by 5.00 s."

    kill -STOP "${HELD[1]}"
    kill -KILL "${HELD[2]}"
    wait_until shows '[[2,"no_goodbye"],[1,"stopped"],[4,"behind","silent_first"]]' "$ODD" last
    shows '[0,"missing",0,0,50]' "$COUNTS" last
    says "(5 ranks: 3 alive, 1 stopped, 1 gone without a goodbye). Rank 2 went away without a goodbye"

    # A window that begins after the hang still tells how long it has been.
    shows '[0,true]' '.rows[0] | [.launches, .silent_ns > 50e9]' last --rank 0 --since 10s
    says "Leave out --since" --since 10s
    says "A last kernel from before the window is not named." --rank 0 --since 10s
    shows 1 '.notes | length' last --rank 0
}

@test "silence and heartbeats go by the daemon's clock" {
    LD_PRELOAD=$KSTAT_BUILD/tests/standin/.libs/libclock.so STANDIN_CLOCK=$WORK/clock \
        ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 \
        kstatd --config /dev/null --socket-dir run --db kstat.db 2>>kstatd.log 3>&- &
    # shellcheck disable=SC2034 # for the teardown
    DAEMON_PID=$!
    wait_until daemon_answers
    reduce hold 0 1
    kill -STOP "${HELD[0]}"

    # With its boot clock set back, kstatd no longer takes the pid for the producer's.
    ln -s '3600 -120' clock
    shows '["unresponsive",true]' '.rows[0] | [.state, .silent_ns > 3660e9]' last
}

@test "a rank that is still launching, or still alive, stands out too" {
    start_daemon
    hold 0 name=k duration=1 start="$AGO" record=1
    hold 1 name=k duration=1 start="$AGO" record=1
    hold 2 name=k duration=1 start=$((AGO + 600 * SECOND)) record=1
    shows '[[2,"active"]]' "$ODD" last
    kill -KILL "${HELD[0]}" "${HELD[1]}"
    wait_until shows '[[2,"active","alive"]]' "$ODD" last
}

@test "a pause is not silence, and spoils the count as a drop does" {
    start_daemon
    reduce hold 0 100
    reduce hold 1 100
    hold 2 name=ncclDevKernel_AllReduce duration=1000 start="$AGO" record=10 pause=1
    KSTAT_BUFFER_SIZE=64K hold 3 name=ncclDevKernel_AllReduce duration=10 start="$AGO" flood=50000
    shows '[null,"pause"]' '.rows[0] | [.silent_ns, .hole]' last --rank 2
    shows '[0,0,"missing","missing"]' "$COUNTS" last
    shows '[]' "$ODD | map(select(.[0] == 2))" last
    says "and does not count as silence"
    says "not compared for ranks 2-3: launches may be missing"
}

@test "counts are not compared across a window's start, a running job or a restart" {
    start_daemon
    reduce finished 0 100
    reduce finished 1 99
    shows '[0,1]' "$COUNTS" last
    shows '["window","window"]' "$COUNTS" last --since "$(at $((AGO + 1)))"
    shows '["running","running"]' "$COUNTS" last --until "$(at $((AGO + 5 * SECOND)))"

    reduce finished 0 20 start=$((AGO + 30 * SECOND))
    reduce finished 1 18 start=$((AGO + 30 * SECOND))
    shows '[null,null,"restarted","restarted"]' "$COUNTS | sort" last
    shows '[0,2]' "$COUNTS | map(values)" last --since "$(at $((AGO + 20 * SECOND)))"
}

@test "ranks that are level in collectives may differ in sends, which is said" {
    start_daemon
    reduce finished 0 10
    reduce finished 1 10
    shows 1 '.notes | length' last
    for rank in 0 1; do
        produce sends "$rank" start="$T0" duration=10 name=ncclDevKernel_AllReduce record=5 \
            name=ncclDevKernel_SendRecv record=$((5 + rank))
    done
    says "Sends and receives are not counted as collectives" --job sends
}

@test "ranks are compared only within their group" {
    start_daemon
    reduce finished 0 100
    reduce finished 1 100
    reduce finished 2 50 step=202000000
    reduce finished 3 49 step=202000000
    reduce finished 4 99 name=ncclDevKernel_AllGather
    reduce finished 6 99 name=ncclDevKernel_SendRecv
    shows '[0,0,0,1,"group","group"]' "$COUNTS" last
    says "The ranks form 2 groups"
    says "Nothing was found of rank 5."
}

@test "only the newest chunks are read, and the final seconds outlive the rest" {
    start_daemon --max-size 2M
    local dense=(gpu=0 duration=700 step=1000000 jitter=999000 start="$T0")
    produce j 0 "${dense[@]}" stream=1 name=early record=1 stream=2 name=ncclKernel_AllReduce \
        record=300000 name=final record=1
    shows '[[2,2,2],true]' '.rows[0] | [[.kernels[].stream], .searched_from_ns != null]' last
    says "Only the latest launches were read"

    produce flood 0 "${dense[@]}" name=k record=700000
    shows '["final",300000,3]' '.rows[0] | [.name, .collectives, (.kernels | length)]' last --job j
    shows '[null,true,false,true]' '[.rows[0].name, .rows[0].last_end_ns != null,
        .coverage.complete, .coverage.only_totals_left]' last --job j --until "$(at $((T0 + 60 * SECOND)))"
}

@test "real recordings end on the launch that ends last, and name nobody" {
    need_corpus
    start_daemon
    kstatctl import "$KSTAT_CORPUS/kineto/dlrm-8-ranks" >/dev/null
    kstatctl import "$KSTAT_CORPUS/kineto/a100-nccl.json.gz" >/dev/null
    shows '[[0,3,[]]]' '[.rows[] | [.behind, .collectives, .odd]] | unique' last --job dlrm-8-ranks
    same "$(query '[.rows[] | [.stream, .name, .duration_ns]]' last --job a100-nccl --by kernel)" \
        "$(query '[.rows | group_by(.stream)[] | .[-3:][] | [.stream, .kernel_name, .duration_ns]]' \
            launches --job a100-nccl)"
}
