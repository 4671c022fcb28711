#!/usr/bin/env bats
# kstatctl history: its buckets, and what its charts say.
# shellcheck disable=SC2154 # run sets $stderr

load ctl
load protocol

MS=1000000
SECOND=1000000000

setup() {
    common_setup
    export TZ=UTC LC_ALL=C
    start_daemon
}

# adds_up STEP FILTER...
adds_up() {
    shows "$(query '.rows[0] | [.launches, .busy_ns]' summary "${@:2}")" \
        '[([.rows[].launches] | add), ([.rows[].busy_ns] | add)]' history --step "$@"
}

# words OPTION...: the text on one line.
words() {
    kstatctl history "$@" | tr -s ' \n' ' '
}

# hole CAUSE FIRST_NS LAST_NS DROPPED
hole() {
    record 6 0 "$(le 4 "$1" "$1")$(le 8 "${@:2}")"
}

@test "a planted slowdown is dated, and a healthy job has none" {
    make_job slow --ranks 2 --steps 200 --slow-kernel flash_fwd=5 --from-step 120
    make_job healthy --ranks 2 --steps 200 --seed 2

    # Each step has two of them.
    local planted_ms
    planted_ms=$(query '.rows[240].start_ns / 1e6' launches --job slow --rank 0 --kernel flash_fwd)
    shows '[true,5]' ".shifts.mean_ns | [(.start_ns / 1e6 - $planted_ms | fabs) < 40,
        (100 * (.after / .before - 1) | round)]" history --job slow --kernel flash_fwd
    contains "$(words --job slow --kernel flash_fwd)" \
        "Mean duration rose from 259 us to 272 us (+5%) around 2025-06-15 15:06:40.6"
    shows null .shifts.mean_ns history --job slow --kernel flash_bwd
    shows '{}' .shifts history --job healthy --kernel flash_fwd
    shows '{}' .shifts history --job healthy

    adds_up 1m --job slow
    adds_up 300us --job slow --since @1750000000.1003 --until @1750000000.9
    adds_up 1m --kernel gemm --since @1750000000.1003
    contains "$(words --kernel flash)" "'flash' matches 2 kernels"
    contains "$(kstatctl history --kernel flash --format csv 2>&1 >/dev/null)" "is in flash_bwd_kernel"
}

@test "a chart draws levels, zero, holes and times in ASCII" {
    produce j 0 gpu=0 name=k start="$T0" step=$((10 * MS)) duration=$((8 * MS)) record=1000 \
        step=$((20 * MS)) record=400 start=$((T0 + 19 * SECOND)) record=50
    store 1 "$(hole 3 $((T0 + 2 * SECOND)) $((T0 + 3 * SECOND)) 0)"
    COLUMNS=50 kstatctl history --step 1s | sed -n 5,14p >chart
    diff - chart <<'END'
Launch rate fell from 100/s to 50/s (-50%) around
2025-06-30 03:12:10
   100/s +####################
         |####################
         |####################
    50/s +####################################  ##
         |####################################  ##
         |####################################  ##
       0 ++---!!!!------------^-------------------
          03:12:00            03:12:10
END
    contains "$(LC_ALL=C.UTF-8 kstatctl history)" "100/s ┤██"
}

@test "a partial bucket at either end has the rate and share of a whole one" {
    produce j 0 gpu=0 name=k start=$((T0 + 45 * SECOND)) step=$((100 * MS)) duration=$((100 * MS)) \
        record=1500
    shows '[[15,150,10,1],[60,600,10,1],[60,600,10,1],[15,150,10,1]]' \
        '[.rows[] | [.span_ns / 1e9, .launches, .launches_per_second, .busy_share]]' history --step 1m
    same "$(kstatctl history --step 1m --format json | field start_ns)" "$T0"
    shows '[[10,1]]' '[.rows[] | [.launches_per_second, .busy_share]] | unique' \
        history --step 7s --since @1751253171.5 --until @1751253200
}

@test "processes that share a GPU count once in its share, and each GPU counts" {
    produce j 0 gpu=0 name=k start="$T0" duration="$SECOND" record=1
    produce j 1 gpu=0 name=k start="$T0" duration="$SECOND" record=1
    produce j 2 gpu=1 name=k start="$T0" duration=$((SECOND / 2)) record=1
    for step in 1s 1m; do
        shows '[2,[[2.5,0.75]]]' '[.series.gpus, [.rows[] | [.busy_ns / 1e9, .busy_share]]]' \
            history --step "$step"
    done
}

@test "holes are marked in the buckets that they touch, and what they hide is not zero" {
    store 1 "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 "$T0" 10 1)" "$(launch 1 $((T0 + 5500 * MS)) 10 1)" \
        "$(hole 1 $((T0 + 5)) $((T0 + 9)) 7)" "$(hole 3 $((T0 + 2500 * MS)) $((T0 + 3500 * MS)) 0)"
    shows '[[1,["buffer_full"]],[0,[]],[null,["pause"]],[null,["pause"]],[0,[]]]' \
        '[.rows[:5][] | [.launches_per_second, .holes]]' history --step 1s
    shows '[false,7,[["buffer_full","pause"]]]' '[.coverage.complete, .coverage.dropped, [.rows[].holes]]' \
        history --step 1m
    contains "$(words --step 1s)" "???????????????? "
    contains "$(words)" "(7 launches dropped "
}

@test "launches with no duration, or of no GPU, leave the share unknown" {
    produce untimed 0 gpu=0 name=k start="$T0" record=5
    produce nowhere 0 name=k start="$T0" duration=10 record=5
    produce nowhere 1 name=k start="$T0" duration=10 record=5
    local figures='.rows[0] | [.launches, .busy_ns, .busy_share, .mean_ns]'
    for step in 1s 1m; do
        shows '[5,null,null,null]' "$figures" history --job untimed --kernel k --step "$step"
        shows '[10,100,null,10]' "$figures" history --job nowhere --kernel k --step "$step"
    done
    contains "$(words --job untimed --kernel k)" "Busy share: not known Mean duration: not known"
    contains "$(words --job untimed)" "Launch rate 1M/s +"
    contains "$(words --kernel k)" "5 launches have no duration"
}

@test "where only rollups are left the step follows them, and a finer one gives null" {
    stop_daemon
    start_daemon --max-size 2M
    produce j 0 gpu=0 name=k duration=700 start="$T0" step="$MS" jitter=999000 record=600000
    shows '["minute",60,[60000]]' \
        '[.coverage.resolution, .series.step_ns / 1e9, ([.rows[].launches] | unique)]' history
    adds_up 2m
    shows '[null,null,10000]' '[.rows[0].launches, .rows[0].busy_ns, .rows[-1].launches]' history --step 10s
    contains "$(words --step 10s)" "only totals by the minute are left"
    contains "$(words --step 10s)" "try --step 1m"
}

# claim_stored COUNT: the first minute says that it holds so many launches.
claim_stored() {
    sqlite3 kstat.db "UPDATE cells SET stored = $1 - (SELECT sum(stored) FROM cells WHERE id > 1)
                      WHERE id = 1"
}

@test "over 20 million launches get whole minutes unasked, and over 200 million nothing finer" {
    produce j 0 gpu=0 name=k duration=10 start="$T0" step=$((20 * SECOND)) record=40
    stop_daemon
    local figures='[.series.step_ns / 1e9, .rows[0].busy_ns]'
    local short=(--db kstat.db --until "@$((T0 / SECOND + 300))")

    claim_stored 20000000
    shows '[15,10]' "$figures" history --db kstat.db
    shows '[60,30]' "$figures" history --db kstat.db --kernel k --step 1m

    claim_stored 20000001
    shows '[60,30]' "$figures" history --db kstat.db
    shows '[60,null]' "$figures" history --db kstat.db --kernel k
    contains "$(words --db kstat.db --kernel k)" "these are too many: take a shorter window"

    claim_stored 200000000
    shows '[15,10]' "$figures" history --db kstat.db --step 15s
    shows '[5,10]' "$figures" history "${short[@]}"

    claim_stored 200000001
    run -1 kstatctl history --db kstat.db --step 15s
    contains "$output" "more than 200 million launches: take a step of whole minutes"
    claim_stored 300000000
    shows '[60,30]' "$figures" history "${short[@]}"
}

@test "90 days get days, and a step that does not fit is said to be widened" {
    produce j 0 gpu=0 name=k duration=10 start="$T0" step=$((86400 * SECOND)) record=90
    contains "$(words)" "in steps of 2d"
    contains "$(words)" " 2025-07-31 "
    contains "$(words --step 1h)" "Steps of 1h do not fit"
    contains "$(words --step 1h --full)" "in steps of 1h"
    adds_up 1h
    same "$(kstatctl history --step 1d --format csv | wc -l)" 91
    run -1 kstatctl history --step 1s --format json
    contains "$output" "take a longer step"
}

@test "the silence of a running process is drawn up to now" {
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 $((($(date +%s) - 600) * SECOND)) 10)" >first.bin
    mkfifo held
    "$NNG_ASK" run/ingest.sock first.bin held >/dev/null 3>&- &
    wait_until shows '["running"]' '[.rows[].state]' processes
    shows '[true,0]' '[([.rows[].span_ns] | add) > 598e9, .rows[-1].launches]' history --step 1m
    kill $!
}

@test "no line is wider than the terminal, and a name cannot steer it" {
    produce j 0 gpu=0 name=$'k\e[2J\n' start="$T0" duration=500 step=$((10 * MS)) record=3000
    for width in 30 47 80 133; do
        COLUMNS=$width kstatctl history --kernel k >chart
        (($(wc -L <chart) <= width))
        run -1 grep $'\e' chart
    done
}

@test "an empty selection and a bad step are explained" {
    contains "$(kstatctl history)" "No launches match."
    shows '[[],null]' '[.rows, .series.step_ns]' history
    produce_sample
    contains "$(words --kernel gem_m)" "gemm"
    contains "$(words --job trian)" "train"
    run -2 kstatctl history --step 0s
    run -2 kstatctl history --step often
    for keys in '"step_ns": 0' '"step_ns": "1s"' '"stats": 1'; do
        same "$(request "{\"op\": \"history\", $keys}" | jq -r .error.code)" bad_request
    done
}

@test "a real trace of milliseconds gets a chart whose buckets add up" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto/dlrm-8-ranks" >/dev/null
    shows '[true,8]' '[(.rows | length | . >= 28 and . <= 70), .series.gpus]' history
    adds_up 500us
    adds_up 1m
    adds_up 7us --kernel nccl --rank 7
    shows "$(query '.rows[0].total_ns' summary --kernel nccl)" '[.rows[].total_ns] | add' history --kernel nccl
}
