#!/usr/bin/env bats
# `stragglers`, from the store to the words. tests/unit/stragglers_test.c has the statistics.
# shellcheck disable=SC2154 # run sets $stderr

load ctl

NAMED='[.rows[] | select(.straggler or .cause) | [.rank, .straggler, .cause]]'
ALL_REDUCE=ncclDevKernel_AllReduce_Sum_f32_RING_LL

setup() {
    common_setup
    start_daemon --probe-timeout 0
}

# edit_trace FILE JQ_FILTER: changes its array of events.
edit_trace() {
    jq -c ".traceEvents |= ($2)" "$1" >edited
    mv edited "$1"
}

write_job() {
    python3 "$BATS_TEST_DIRNAME/../tools/make_job.py" "$@"
}

# meet RANK START LATE_NS COUNT [KEY=VALUE...]: all-reduces a millisecond apart, at uneven times that
# are the same in every process.
meet() {
    produce live "$1" gpu=0 name="$ALL_REDUCE" step=1000000 jitter=300000 start=$(($2 + $3)) \
        duration=$((600000 - $3)) record="$4" "${@:5}"
}

# says TEXT OPTION...
says() {
    contains "$(COLUMNS=1000 kstatctl stragglers "${@:2}" | tr '\n' ' ')" "$1"
}

@test "of the eight DLRM ranks, 7 comes first although it has the least kernel time" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto/dlrm-8-ranks" >/dev/null
    shows '[[7,true,"slow_host"]]' "$NAMED" stragglers --job dlrm-8-ranks
    shows '[7,4505000,0.625,8]' \
        '.rows[0] | [.rank, .delay_caused_ns, .late_share, .matched_collectives]' stragglers
    shows 1 '.rows | max_by(.waited_ns).rank' stragglers
}

@test "DLRM's rank 7 comes first also with clocks that are seconds apart" {
    need_corpus
    mkdir shifted
    for rank in {0..7}; do
        # These traces have no base, and times since the epoch.
        gzip -dc "$KSTAT_CORPUS/kineto/dlrm-8-ranks/rank-$rank.json.gz" |
            jq -c ".traceEvents |= map(select(.cat == \"kernel\") | .ts += ($rank * 5 % 8 - 3) * 1700003)" \
                >"shifted/rank-$rank.json"
    done
    kstatctl import shifted >/dev/null
    shows '[7,true,4505000]' '.rows[0] | [.rank, .straggler, .delay_caused_ns]' stragglers
}

@test "two ranks of 128 whose exchanges end apart, with other embedding tables, name nobody" {
    need_corpus
    kstatctl import "$KSTAT_CORPUS/kineto/two-of-128-ranks" >/dev/null
    shows '[false,[[0,null,null,null],[1,null,null,null]]]' \
        '[.verdict.matched, [.rows[] | [.rank, .straggler, .delay_caused_ns, .cause]]]' stragglers
    says "Collectives cannot be matched for ranks 0-1"
}

@test "a healthy job names nobody" {
    make_job healthy --ranks 8 --jitter 8 --clock 3=4.2 --clock 5=-90
    shows '[true,null,8,[false]]' \
        '[.verdict.matched, .verdict.why_not, (.rows | length), ([.rows[].straggler] | unique)]' stragglers
    shows '[]' "$NAMED" stragglers
    says "No rank holds the job back. Examined: 40 of 40 collectives"
}

@test "a slow GPU and a slow host are told apart, whatever the clocks say" {
    make_job both --ranks 6 --slow-gpu 1=30 --slow-host 4=50 --clock 1=-3.3 --clock 2=3600
    shows '[[1,true,"slow_gpu"],[4,true,"slow_host"]]' "$NAMED" stragglers
    # 17 kernels in each of 20 steps wait 50 us, but for the last optimizer.
    shows '[true,true,true]' '[(.rows[0].kernel_slowdown - 0.3 | fabs < 0.02),
        (.rows[1].delay_caused_ns - 16950000 | fabs < 1000000), .rows[1].kernel_slowdown < 0.02]' stragglers
    says "Rank 1 holds the job back: it came last to "
    says "Its host is slow: its GPU runs no kernel for "

    run -0 --separate-stderr kstatctl stragglers --format csv
    contains "${lines[0]}" rank,straggler,delay_caused_ns,
    same "${#lines[@]}" 7
    contains "$(grep "Its GPU is slow" <<<"$stderr")" "kstatctl: Rank "
}

@test "more launches or larger shapes are more work, and no slow GPU" {
    write_job twice --slow-gpu 2=100
    edit_trace twice/rank-2.json 'map(if .args.stream == 7 then .dur /= 2 | ., (.ts += .dur) else . end)'
    write_job larger --slow-gpu 2=50
    edit_trace larger/rank-2.json 'map(if .args.stream == 7 then .args.grid[0] += 1 else . end)'
    write_job shapeless --slow-gpu 2=50
    edit_trace shapeless/rank-2.json 'map(del(.args.grid))'
    kstatctl import twice larger shapeless >/dev/null

    shows '[[2,true,"more_work"]]' "$NAMED" stragglers --job twice
    shows '[[2,true,"more_work"]]' "$NAMED" stragglers --job larger
    shows '[[2,true,"slow_gpu_or_more_work"]]' "$NAMED" stragglers --job shapeless
}

@test "a window that cuts ranks at different collectives is lined up, or declared unmatched" {
    make_job skewed --steps 100 --slow-gpu 3=20 --clock 1=0.05 --clock 2=-0.08 --clock 0=5
    local window=(--since @1750000000.1 --until @1750000000.4)
    shows '[[3,true,"slow_gpu"]]' "$NAMED" stragglers "${window[@]}"
    says "Nothing is selected of rank 0, and a rank that is not seen may be the late one." "${window[@]}"

    write_job apart --steps 60 --slow-host 1=80 --ranks 2
    edit_trace apart/rank-0.json '.[:500]'
    edit_trace apart/rank-1.json '.[600:]'
    kstatctl import apart >/dev/null
    shows '[null,null]' '[.rows[].straggler]' stragglers --job apart
    says "Collectives cannot be matched for ranks 0-1" --job apart
}

@test "pipeline stages that do different work are compared only within a stage" {
    write_job stages --ranks 6 --slow-gpu 3=40 --slow-gpu 4=40 --slow-gpu 5=90
    sed -i 's/AllReduce_Sum_bf16_RING_LL/SendRecv/g' stages/*
    for trace in stages/rank-[345].json; do
        edit_trace "$trace" 'map(if .args.stream == 7 then .args.grid[0] += 1 else . end)'
    done
    kstatctl import stages >/dev/null
    shows '[[5,true,"slow_gpu"]]' "$NAMED" stragglers
    says "The ranks fall into 2 groups"
}

@test "without collectives a slow GPU is still found, and not called a straggler" {
    write_job silent --slow-gpu 2=25
    for trace in silent/*; do
        edit_trace "$trace" 'map(select(.args.stream == 7))'
    done
    kstatctl import silent >/dev/null
    shows '[[2,null,"slow_gpu"]]' "$NAMED" stragglers
    shows '[2,"no_collectives"]' '.rows[0] | [.rank, .unmatched]' stragglers
    says "Whether others wait for it cannot be told."
}

@test "with nothing matched, the verdict still says what is known of the GPUs' speeds" {
    for rank in 0 1; do
        produce even "$rank" name=k grid=1 block=32 start="$T0" duration=1000 record=3
        produce three "$rank" name=k grid=1 block=32 start="$T0" duration=$((1000 << rank)) record=3
        produce two "$rank" name=k grid=1 block=32 start="$T0" duration=$((1000 << rank)) record=2
        produce unlike "$rank" name=k grid=$((1 + rank)) block=32 start="$T0" duration=1000 record=3
    done
    says "Of the GPUs that run the same shapes, none is slow." --job even
    shows '[[1,null,"slow_gpu"]]' "$NAMED" stragglers --job three
    says "longer, but too unsteadily, or over too few launches" --job two
    says "The GPUs' speeds cannot be compared" --job unlike
}

@test "a delay that does not count is explained, and is no all-clear" {
    meet 0 "$T0" 0 50
    meet 1 "$T0" 10000 50
    says "No rank holds the job back. One came last to 50 of 50 collectives, but its delay, 1.0% of"
    meet 2 "$T0" 0 2
    says "No matched rank holds the others back, but one that is not matched may."

    make_job stall --steps 3 --layers 1 --jitter 0 --from-step 2 --slow-host 1=1000
    says "No rank can be shown to hold the job back. The largest delay, 8.00 ms, is too" --job stall
}

@test "--kernel chooses the kernels whose speed is compared, and leaves the collectives" {
    write_job one
    edit_trace one/rank-1.json 'map(if .name == "gelu_kernel" then .dur *= 1.5 else . end)'
    kstatctl import one >/dev/null
    shows '[]' "$NAMED" stragglers
    shows '[[1,false,"slow_gpu"]]' "$NAMED" stragglers --kernel gelu
}

@test "a selection that is not the ranks of one job is explained" {
    produce loose '' name=k record=1
    says "No selected process has a rank"
    produce $'a\e[2J\nb' 0 name=k record=1
    says "Only rank 0 is selected"
    produce other 1 name=k record=1
    shows '[[],false]' '[.rows, .verdict.matched]' stragglers
    says "Ranks of 2 jobs are selected"
    says 'other (uid '
    [[ $(kstatctl stragglers) != *$'\e'* ]]
    says "No launches match. Searched for: job 'none'" --job none
}

@test "collectives with no duration, or too few, are not matched" {
    meet 0 "$T0" 0 2
    meet 1 "$T0" 0 2
    produce live 2 name="$ALL_REDUCE" record=50
    shows '["too_few","too_few","untimed"]' '[.rows[].unmatched]' stragglers
}

@test "of a restarted rank the last process counts, and of several GPUs the worst" {
    meet 1 $((T0 - 9000000000)) 400000 100
    meet 0 "$T0" 0 100
    meet 1 "$T0" 0 100
    meet 2 "$T0" 0 100
    produce live 2 gpu=1 name=loader start="$T0" duration=5 record=9
    shows '[[0,false],[1,false],[2,false]]' '[.rows[] | [.rank, .straggler]]' stragglers
    says "Only the last process counts for rank 1, which restarted"

    meet 2 "$T0" 300000 100
    shows "[3,2,true,$PRODUCER_PID,30000000]" \
        '[(.rows | length), (.rows[0] | .rank, .straggler, .pid, .delay_caused_ns)]' stragglers
    says "Several processes or GPUs share rank 2"
}

@test "time in which launches may be missing is neither busy nor idle" {
    local start=$(($(date +%s%N) - 1000000000))
    produce live 0 name="$ALL_REDUCE" start="$start" duration=1000 step=100000000000 record=3 \
        pause=1 pause=0
    produce live 1 name="$ALL_REDUCE" start="$start" duration=1000 step=100000000000 record=3 \
        name=k start=$((start + 5000)) duration=700 record=1 \
        start=$((start + 100000005000)) duration=-1 record=1
    echo '{"op": "collectives"}' >request.json
    same "$("$KSTAT_BUILD/tests/tools/nng_ask" run/query.sock request.json |
        jq -c '[.rows[].collectives | [.[8, 9, 13, 14]]]')" '[[-1,-1,0,99999999000],[700,99999998300,-1,-1]]'
}

@test "a late rank that dropped launches is judged on those that it kept" {
    meet 0 "$T0" 0 20000
    KSTAT_BUFFER_SIZE=64K meet 1 "$T0" 200000 0 flood=20000
    ((PRODUCER_DROPPED > 0))
    wait_until shows "[false,$PRODUCER_DROPPED,1,true,true]" '[.coverage.complete, .coverage.dropped,
        (.rows[0] | .rank, .straggler, .delay_caused_ns == 200000 * .matched_collectives)]' stragglers
}

@test "of a long job the last collectives are read, and it says so" {
    meet 0 "$T0" 0 70000
    meet 1 $((T0 + 7000000000)) 200000 70000
    shows '[1,true,70000,32768]' \
        '.rows[0] | [.rank, .straggler, .collectives, .matched_collectives]' stragglers
    says "Only the last are read: --until chooses earlier ones."
    shows '[1,true,true]' '.rows[0] | [.rank, .straggler, .matched_collectives < 26000]' \
        stragglers --until @1751253180
}

@test "where chunks have been shed, only the speed of the GPUs is left" {
    meet 0 "$T0" 0 50 name=k grid=1 block=32 duration=1000 record=50
    meet 1 "$T0" 200000 50 name=k grid=1 block=32 duration=1500 record=50
    wait_until shows 0 '.rows[0].pending_launches' status
    stop_daemon
    sqlite3 kstat.db 'DELETE FROM chunks;
        UPDATE cells SET stored = 0, chunks = 0, chunk_bytes = 0, shed_until_ns = last_ns'
    shows '[[1,null,"slow_gpu"]]' "$NAMED" stragglers --db kstat.db
    says "only totals are left of the collectives" --db kstat.db
}

@test "what retention has left of the chunks is still matched" {
    stop_daemon
    start_daemon --max-size 2M --probe-timeout 0
    meet 0 "$T0" 0 400000
    meet 1 "$T0" 200000 400000
    shows '["minute",1,true,400000]' \
        '[.coverage.resolution, (.rows[0] | .rank, .straggler, .collectives)]' stragglers
    shows '[false,"shed"]' '[.verdict.matched, .rows[0].unmatched]' stragglers --until @1751253130
}

@test "a request for collectives with a bad bound is refused" {
    for bound in '"limit": 0' '"limit": 32769' '"launches": 0' '"limit": "all"'; do
        echo "{\"op\": \"collectives\", $bound}" >request.json
        same "$("$KSTAT_BUILD/tests/tools/nng_ask" run/query.sock request.json | jq -r .error.code)" \
            bad_request
    done
}
