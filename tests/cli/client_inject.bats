#!/usr/bin/env bats
# The injection records a program that knows nothing of kstat.

load inject

@test "a launch is stored with all that CUPTI says, from the records of each release" {
    start_daemon
    local release
    for release in 12.1 12.2 12.9 13.0 13.1 13.2; do
        KSTAT_JOB=$release STANDIN_CUPTI=$release STANDIN_DEVICES=2 play 'launch 300' 'device 1' \
            'load _Z5scalePf' 'shape 8 6 4 32 2 3 512' 'cluster 2 3 1' 'launch 1 7000' sync
        shows '[301,0]' "$COUNTS" summary --job "$release"
        shows '["scale(float*)","_Z5scalePf",7000,[8,6,4],[32,2,3],[2,3,1],40,2048,512,16,301,null]' \
            '.rows[] | [.kernel_name, .raw_name, .duration_ns, .grid_dim, .block_dim, .cluster_dim,
                .register_count, .static_shared_bytes, .dynamic_shared_bytes, .local_memory_bytes,
                .correlation_id, .graph_id]' launches --job "$release" --kernel scale
        shows '["GPU-57a4d100-0000-0000-0000-000000000001",1,"NVIDIA Stand-in","sm_90",132,"cupti"]' \
            '.rows[] | [.gpu_uuid, .gpu_index, .gpu_name, .gpu_arch, .gpu_sm_count, .source]' \
            launches --job "$release" --kernel scale
    done
    shows '[[null,"exited"]]' '[.rows[] | [.note, .state]] | unique' processes
    shows true .coverage.complete summary
}

@test "a GPU has its limits from CUPTI, and a MIG instance its own UUID" {
    STANDIN_DEVICES=0 start_daemon
    STANDIN_MIG=1 STANDIN_DEVICES=2 play 'launch 2' sync 'device 1' 'launch 3' sync
    shows '[["00",2],["01",3]]' '[.rows[] | [(.uuid | ltrimstr("GPU-57a4d100-0000-0000-0000-0000000000")),
        .launches]] | sort' gpus
    shows '[32,2048,32,65536,65536,233472]' '.rows[0] | [.warp_size, .threads_per_sm, .blocks_per_sm,
        .registers_per_sm, .registers_per_block, .shared_bytes_per_sm]' gpus
}

@test "launches keep their own start, stream and name, in whatever order CUPTI writes them" {
    start_daemon
    start_puppet
    local before name
    before=$(ask now)
    for name in first second third; do
        tell unload
        tell load "$name"
        tell stream new
        tell launch 20
        tell sync
    done
    end_puppet
    shows '[["first",20],["second",20],["third",20]]' \
        '[.rows | group_by(.stream)[] | [(map(.kernel_name) | unique[]), length]]' launches
    shows true '.rows | sort_by(.start_ns) | map(.correlation_id) == [range(1; 61)]' launches
    (($(kstatctl --format json summary | field first_ns) >= before))
}

@test "the launches of many threads are each stored once" {
    start_daemon
    local release
    for release in 12.1 13.0; do
        KSTAT_JOB=$release STANDIN_CUPTI=$release play 'threads 8 1000' sync
        shows '[8000,0]' "$COUNTS" summary --job "$release"
        shows 8000 '[.rows[].correlation_id] | unique | length' launches --job "$release"
    done
}

@test "the launch of a program that has gone quiet is queryable within two seconds" {
    start_daemon
    start_puppet
    tell launch 1
    takes_under 2000 eventually '[1,0]' "$COUNTS" summary
}

@test "with the GPU never idle, a launch does not wait for the kernel behind it" {
    start_daemon
    start_puppet STANDIN_CUPTI_DUMPS=1
    tell sleep 300
    tell launch 1 400000000
    tell sleep 100
    tell launch 1 3600000000000
    takes_under 2400 eventually '[1,0]' "$COUNTS" summary
}

@test "a long kernel keeps its duration, and the buffer that it holds back is not taken for lost" {
    start_daemon
    STANDIN_CUPTI=12.1 play 'launch 1500' 'launch 1 2000000000' sync
    shows '[1501,2000000000,true]' '[.rows[0].launches, .rows[0].max_ns, .coverage.complete]' summary
}

@test "what CUPTI drops or cannot time is counted, at about the time of its launch" {
    start_daemon
    start_puppet
    eventually 1 '.rows | length' processes
    tell sleep 1000
    local before first fate
    before=$(ask now)
    for fate in dropped untimed backwards astray nameless work; do
        tell load "$fate"
        tell launch 3
        first=${first:-$(ask now)}
    done
    tell sync
    end_puppet
    shows '[6,12]' "$COUNTS" summary
    shows '["source_drop"]' "$CAUSES" summary
    shows '["(unnamed kernel)","work"]' '[.rows[].name] | sort' kernels
    (($(hole source_drop first_ns) <= first && $(hole source_drop last_ns) >= before))
    (($(hole source_drop first_ns) > $(kstatctl --format json processes | field connected_ns)))
}

@test "a record that CUPTI cannot read makes the answer incomplete" {
    start_daemon
    play 'load unreadable' launch sync
    shows '[0,1]' "$COUNTS" summary
}

@test "at exit the pending records are stored, and a kernel that still runs is a drop" {
    start_daemon
    takes_under 1500 play 'launch 500' sync 'launch 1 60000000000'
    shows '[500,1]' "$COUNTS" summary
    shows '"exited"' '.rows[0].state' processes
}

@test "a CUPTI that hangs delays the exit by a second, and leaves a gap" {
    start_daemon
    STANDIN_CUPTI_FAIL=cuptiActivityFlushAll:-1 takes_under 2500 play 'launch 5' sync
    not_captured "did not deliver the last launches"
}

@test "a forked child leaves CUPTI and its parent's launches alone" {
    start_daemon
    takes_under 2500 play 'launch 10' fork fork fork 'launch 10' sync
    shows '[[20,0,"exited"]]' '[.rows[] | [.launches, .dropped, .state]]' processes
}

@test "a program whose main thread calls pthread_exit still ends, with its launches stored" {
    skip_if_sanitized "ThreadSanitizer's own thread keeps such a process alive" t
    start_daemon
    printf '%s\n' 'launch 10' sync end-main | timeout 20 "$PUPPET"
    shows '[[10,"exited"]]' '[.rows[] | [.launches, .state]]' processes
}

@test "so does one in which the wrappers have a client of their own" {
    skip_if_sanitized "ThreadSanitizer's own thread keeps such a process alive" t
    start_daemon
    printf '%s\n' 'launch 10' sync end-main |
        STANDIN_CUPTI_FAIL=cuptiSubscribe:39 timeout 20 "$KSTAT_BUILD/tests/tools/cuda_wrapped"
    shows '[["cupti",0,"exited"],["driver",10,"exited"]]' \
        '[.rows[] | [.source, .launches, .state]] | sort' processes
}

@test "the injection's threads block every signal" {
    skip_if_sanitized "ThreadSanitizer keeps the real mask to itself" t
    start_daemon
    start_puppet
    tell launch
    eventually '[1,0]' "$COUNTS" summary
    local masks
    masks=$(grep -l '^Name:.kstat' /proc/"$PUPPET_PID"/task/*/status | xargs sed -n 's/^SigBlk:.//p')
    # All but SIGKILL, SIGSTOP and libc's own two.
    same "$masks" $'fffffffe7ffbfeff\nfffffffe7ffbfeff'
}
