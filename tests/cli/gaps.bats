#!/usr/bin/env bats
# kstatctl gaps: what is idle, what is only unknown, and that the parts add up.
# shellcheck disable=SC2154 # run sets $stderr

load ctl

TIMES='.rows[0] | [.span_ns, .busy_ns, .idle_ns, .unknown_ns]'
SIDES='[.longest[] | [.length_ns, .before_name, .after_name]]'

at() {
    echo "@${1:0:10}.${1:10}"
}

# agrees_with_gpus [OPTION...]
agrees_with_gpus() {
    local figures='[.rows[] | [.gpu_uuid // .uuid, .span_ns, .busy_ns, .launches]] | sort'
    shows "$(query "$figures" gpus "$@")" "$figures" gaps "$@"
    shows true '.rows != [] and all(.rows[]; .busy_ns + .gap_ns == .span_ns) and
        ([.lengths[].gap_ns] | add) == ([.rows[].idle_ns] | add)' gaps "$@"
}

# In microseconds, a: 0-10 and b: 5-20 in one process, c: 25-30 in another, d: 1030-1040 in the first.
produce_overlaps() {
    produce one 0 gpu=0 stream=1 name=a start="$T0" duration=10000 record=1 \
        stream=2 name=b start=$((T0 + 5000)) duration=15000 record=1 \
        name=d start=$((T0 + 1030000)) duration=10000 record=1
    produce two 0 gpu=0 name=c start=$((T0 + 25000)) duration=5000 record=1
}

@test "gaps are what a union over streams and processes leaves" {
    start_daemon --probe-timeout 0
    produce_overlaps
    shows '[1040000,35000,1005000,0]' "$TIMES" gaps
    shows '[[1000000,"c","d"],[5000,"b","c"]]' "$SIDES" gaps
    shows '[[1000,1],[10000,0],[100000,0],[1000000,1]]' '[.rows[] | [.from_ns, .gaps]]' gaps --by length
    shows '[[1010000,"b","d"]]' "$SIDES" gaps --job one
    contains "$(kstatctl gaps --job one)" "Only the selected processes count"
    agrees_with_gpus

    # A launch from before the window covers its part, and an edge of the window is no kernel.
    local window=(--since "$(at $((T0 + 15000)))" --until "$(at $((T0 + 50000)))")
    shows '[[20000,"c",null],[5000,"b","c"]]' "$SIDES" gaps "${window[@]}"
    agrees_with_gpus "${window[@]}"

    run -0 --separate-stderr kstatctl gaps --by gap --limit 1 --format csv
    same "${#lines[@]}" 2
    contains "$stderr" "Copies and memsets are not recorded"
    contains "$(kstatctl gaps --job nope)" "Searched for: job 'nope'"
}

@test "--kernel selects the gaps beside a kernel, and makes none of the others" {
    start_daemon
    produce_overlaps
    shows '[[5000,"b","c"]]' "$SIDES" gaps --kernel b
    shows '[[1000000,"c","d"]]' "$SIDES" gaps --kernel d
    shows '[35000,1005000,5000]' '.rows[0] | [.busy_ns, .idle_ns, .gap_ns]' gaps --kernel b
}

@test "a slow host leaves gaps after the optimizer, and a healthy job has none to speak of" {
    start_daemon --probe-timeout 0
    make_job fine
    make_job starved --rest 4000
    shows true 'all(.rows[]; .idle_share < 0.05 and .longest_ns < 1e6)' gaps --job fine
    shows true 'all(.rows[]; .idle_share > 0.4)' gaps --job starved
    shows '[76,[["fused_adam_kernel","layer_norm_kernel"]]]' \
        '[.lengths[-1].gaps, ([.longest[] | [.before_name, .after_name]] | unique)]' gaps --job starved
    agrees_with_gpus --job starved
}

@test "a pause, a drop, a vanished process and untimed launches are not idle time" {
    start_daemon
    produce paused 0 gpu=0 name=k duration=100 step=0 record=1 pause=1 pause=0 record=1
    shows true '.rows[0].unknown_ns > 0 and all(.longest[]; .after_name == null)' gaps --job paused

    KSTAT_BUFFER_SIZE=64K produce dropped 0 gpu=0 name=k start="$T0" step=1000 duration=1000 \
        flood=50000 pause=0 start=$((T0 + 50000000)) flood=200000
    ((PRODUCER_DROPPED > 0))
    local until
    until=$(at $((T0 + 250000000)))
    shows "[0,$((PRODUCER_DROPPED * 1000))]" '.rows[0] | [.idle_ns, .unknown_ns]' \
        gaps --job dropped --until "$until"

    produce gone 0 gpu=0 name=k start="$T0" step=1000000000 duration=0 record=9 vanish=1
    wait_until shows '[8000000000,0,3000000000,5000000000]' "$TIMES" gaps --job gone

    # What has no duration may run until the next launch on its own stream.
    produce untimed 0 gpu=0 name=k start="$T0" step=100 stream=1 record=1 \
        duration=10 stream=2 record=2 stream=1 record=2
    shows '[410,40,90,280]' "$TIMES" gaps --job untimed
    contains "$(kstatctl gaps --job untimed)" "280 ns of GPU time is unknown"
}

@test "the time since a live process's last kernel is unknown, since one may be running" {
    start_daemon
    "$KSTAT_BUILD/tests/tools/scripted_producer" gpu=0 name=k duration=1000 \
        start=$(((EPOCHSECONDS - 30) * 1000000000)) record=1 hold=1 >held 3>&- &
    wait_until test -s held
    run query '.rows[0] | [.unknown_ns >= 30e9, .idle_ns <= 30e9, .busy_ns]' gaps --window 1m
    kill "$!"
    same "$output" '[true,true,1000]'
}

@test "the time around a job is idle but said to be vacant, and that around a trace is unknown" {
    start_daemon --probe-timeout 0
    produce_overlaps
    shows '[1005000,0]' '.rows[0] | [.idle_ns, .vacant_ns]' gaps
    shows '[1012000,7000]' '.rows[0] | [.idle_ns, .vacant_ns]' gaps --since "$(at $((T0 - 7000)))"
    contains "$(kstatctl gaps --since "$(at $((T0 - 7000)))")" "7.00 us of the idle time is before"

    # Two traces of one GPU, each with a gap of 90 ns.
    for start in 1000 5000; do
        printf 'kernel_name,start_ns,duration_ns,gpu_index,gpu_uuid\n' >"$start.csv"
        printf 'k,%d,10,0,GPU-b0b0b0b0-b0b0-b0b0-b0b0-b0b0b0b0b0b0\n' \
            $((T0 + start)) $((T0 + start + 100)) >>"$start.csv"
        kstatctl import --job traced "$start.csv"
    done
    shows '[4110,40,180,3890]' "$TIMES" gaps --job traced
    shows '[9000,40,180,8780]' "$TIMES" gaps --job traced --since "$(at "$T0")" \
        --until "$(at $((T0 + 9000)))"
}

@test "start times that an import made up are said to mean nothing" {
    start_daemon
    printf 'kernel_name,elapsed_ms\na,1\nb,2\n' >bare.csv
    kstatctl import bare.csv
    produce_overlaps
    for name in gaps history; do
        contains "$(kstatctl "$name" --job bare)" "as an import with no start times does"
        [[ $(kstatctl "$name" --job one) != *"no start times"* ]]
    done
}

@test "shed chunks are unknown, apart from the busy time that is kept of them" {
    start_daemon --max-size 1M --probe-timeout 0
    produce j 0 gpu=0 name=k start="$T0" step=1000000 jitter=900000 duration=700 record=500000
    shows '[true,true,true,true]' '[.coverage.only_totals_left] + (.rows[0] |
        [.unknown_ns > 100e9, .longest_ns < 2e6, .busy_ns + .idle_ns + .unknown_ns == .span_ns])' gaps
    shows 350000000 '.rows[0].busy_ns' gaps
}

@test "a damaged chunk is unknown" {
    start_daemon
    produce j 0 gpu=0 name=k start="$T0" step=30000000000 duration=10 record=6
    stop_daemon
    sqlite3 kstat.db "UPDATE chunks SET data = x'00' WHERE first_ns = $((T0 + 60000000000))"
    shows '[30000000010,1,false]' '[.rows[0].unknown_ns, .coverage.damaged_chunks, .coverage.complete]' \
        gaps --db kstat.db
}

@test "more launches than one page reads give the same sums" {
    start_daemon --probe-timeout 0
    produce j 0 gpu=0 name=k start="$T0" step=2000 duration=500 record=1100000
    shows '[1099999,1500]' '.rows[0] | [.gaps, .longest_ns]' gaps
    agrees_with_gpus
    printf '{"op": "gaps"}' >request
    same "$("$KSTAT_BUILD/tests/tools/nng_ask" run/query.sock request | jq -c '[.rows, .next != null]')" \
        '[[],true]'
}

@test "real recordings agree with gpus, and with a plain sweep over their launches" {
    need_corpus
    start_daemon --probe-timeout 0
    for trace in a100-nccl.json.gz v100-resnet50-2021.json.gz two-of-128-ranks; do
        kstatctl import "$KSTAT_CORPUS/kineto/$trace" >/dev/null
    done
    agrees_with_gpus
    agrees_with_gpus --job two-of-128-ranks --since @1682725898.4 --until @1682725898.9

    shows "$(kstatctl launches --job a100-nccl --format json | python3 -c '
import json, sys
gaps, end = [], None
for launch in json.load(sys.stdin)["rows"]:
    if end and launch["start_ns"] > end:
        gaps.append(launch["start_ns"] - end)
    end = max(end or 0, launch["start_ns"] + launch["duration_ns"])
print(json.dumps([len(gaps), sorted(gaps)[::-1][:10]], separators=(",", ":")))')" \
        '[.rows[0].gaps, [.longest[].length_ns]]' gaps --job a100-nccl
}
