#!/usr/bin/env bats
# The ingest socket, as any nng binding sees it.

load protocol

@test "a stock libnng REQ socket can be a producer" {
    start_daemon
    batch 1 0 "$(process stock)" "$(kernel 1 _Z3addPfi)" "$(launch 1 1000 10)" >first
    batch 1 1 "$(launch 1 2000 30)" "$(goodbye)" >second
    same "$(ingest first first second)" "$(ack 0 1)$(ack 0 1)$(ack 0 2)"

    shows '["add(float*, int)","_Z3addPfi",2,40]' \
        '.rows[] | [.name, .raw_name, .launches, .total_ns]' kernels
    shows "[\"stock\",3,$EUID,\"closed\"]" '.rows[] | [.job, .rank, .uid, .state]' processes
    shows true .coverage.complete summary
}

@test "a producer that leaves without a goodbye makes the answer incomplete" {
    start_daemon
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >first
    ingest first
    wait_until shows '[false,0,"no_goodbye"]' '.coverage | [.complete, .dropped, .holes[].cause]' summary
}

@test "a producer that vanishes before it names a GPU may have used any" {
    start_daemon
    batch 1 0 "$(process early)" >first
    batch 2 0 "$(process elsewhere)" "$(gpu 2 sm_90)" >second
    ingest first second
    wait_until shows 2 '.coverage.holes[].processes' summary
    shows '[false,1]' '.coverage | [.complete, .holes[].processes]' summary --gpu 1
}

@test "a producer with a hole and no GPU may have used any, whatever the cause" {
    start_daemon
    store 100
    shows '[[],true]' '[.rows, .coverage.complete]' processes --gpu 1

    for cause in 1 2 3 4 7 8; do
        hole=$(record 6 0 "$(le 4 1 "$cause")$(le 8 1000 2000 0)")
        store "$cause" "$hole"
        store $((10 + cause)) "$(gpu 2 sm_90)" "$hole"
    done
    shows '[false,1,1,1,1,1,1]' '.coverage | [.complete, .holes[].processes]' summary --gpu 1
    shows 6 '.rows | length' processes --gpu 1
    shows true .coverage.complete summary --gpu 1 --since @1
}

@test "a batch of another version is answered, not punished" {
    start_daemon
    printf 'KSTB\x02\x00 and then who knows' >future
    same "$(ingest future)" "$(ack 3 0)"
    shows 0 '.rows[0].bad_messages' status
}

@test "a malformed or oversized message costs only its connection, and is counted" {
    start_daemon
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >good
    head -c -1 good >bad-cut
    batch 2 0 "$(process j)" "$(kernel 1 '')" >bad-name
    batch 2 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 $((2 ** 63 - 5)) 10)" >bad-time
    echo 'not a batch at all, though long enough for one' >bad-magic
    : >bad-empty
    head -c $((128 * 1024 + 1)) /dev/zero >bad-big
    head -c 5000000 /dev/zero >bad-huge

    for message in bad-*; do
        run -3 ingest "$message"
    done
    wait_until shows '[7,0]' '.rows[0] | [.bad_messages, .processes]' status
    same "$(ingest good)" "$(ack 0 1)"
    shows 7 '.rows[0].bad_messages' status
    same "$(grep -c 'malformed batch' kstatd.log)" 1
}

@test "a message of exactly the largest size is taken" {
    start_daemon
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >big
    padding=$((128 * 1024 - $(wc -c <big) - 8))
    { le 2 999 0 && le 4 "$padding"; } | unhex >>big
    head -c "$padding" /dev/zero >>big
    same "$(ingest big)" "$(ack 0 1)"
}

@test "names that are not UTF-8 stay apart and give valid JSON" {
    start_daemon
    store 1 "$(kernel 1 $'k\xff')" "$(kernel 2 $'k\xfe')" "$(launch 1 1000 2)" "$(launch 2 1000 1)"
    shows '["k\\xff","k\\xfe"]' '[.rows[].name]' kernels
    shows 1 '.rows[0].launches' summary --kernel $'\xfe'
}

@test "occupancy is computed for a known GPU, and the producer's is kept for any other" {
    start_daemon
    store 1 "$(gpu 1 sm_90)" "$(gpu 2 npu7)" "$(kernel 1 k)" "$(launch 1 1000 2 1)" "$(launch 1 1000 1 2)"
    shows '[[0.5,"registers",null],[0.25,null,null]]' \
        '[.rows[] | [.theoretical_occupancy, .occupancy_limiters, .achieved_occupancy]]' \
        kernels --by shape
    shows 0.375 '.rows[0].theoretical_occupancy' summary
}

@test "two processes on one GPU each have their busy time, and the GPU has the union" {
    start_daemon
    store 1 "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 1000 100 1)"
    store 2 "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 1060 100 1)" "$(launch 1 1300 100 1)"
    shows 300 '.rows[0].busy_ns' summary
    shows '[[2,260,0.65]]' '[.rows[] | [.processes, .busy_ns, .busy_share]]' gpus
}

@test "rolling windows hold the last 1, 5 and 15 minutes" {
    start_daemon
    now=$((EPOCHSECONDS * 1000000000))
    launches=()
    for seconds in -3600 5 200 600 1200; do
        launches+=("$(launch 1 $((now - seconds * 1000000000)) 10)")
    done
    store 1 "$(kernel 1 k)" "${launches[@]}"

    shows 1 '.rows[0].launches' kernels --window 1m
    shows 2 '.rows[0].launches' kernels --window 5m
    shows 3 '.rows[0].launches' kernels --window 15m
    shows 5 '.rows[0].launches' kernels
}
