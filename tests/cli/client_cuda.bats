#!/usr/bin/env bats
# <kstat/cuda.h>: what a wrapped launch stores, and what the program sees of it.

load cuda_wrapped

@test "a launch is stored with its function's resources, its GPU and its duration" {
    start_wrapped STANDIN_DEVICES=2
    tell device 1
    tell shape 7 2 3 32 4 2 512
    tell launch 1 123456
    flushed_are '["work",[7,2,3],[32,4,2],null,40,2048,512,16,123456,"driver"]' '.[] | [.kernel_name,
        .grid_dim, .block_dim, .cluster_dim, .register_count, .static_shared_bytes,
        .dynamic_shared_bytes, .local_memory_bytes, .duration_ns, .source]'
    launches_are '[1,"GPU-57a4d100-0000-0000-0000-000000000001","NVIDIA Stand-in","sm_90",132,0.75]' \
        '.[] | [.gpu_index, .gpu_uuid, .gpu_name, .gpu_arch, .gpu_sm_count, .theoretical_occupancy]'
}

@test "a cluster comes from the launch, or else from the function" {
    start_wrapped
    tell cluster 2 2 1
    tell launch
    tell cluster
    tell launch
    tell load clustered
    tell launch
    flushed_are '[[2,2,1],null,[2,1,1]]' 'map(.cluster_dim)'
    answers 3 calls cuLaunchKernelEx
}

@test "the NULL stream is the one that the caller was compiled for, in both calls" {
    start_wrapped
    local expected=() kind
    for _ in plain extended; do
        for kind in legacy per-thread new; do
            tell stream "$kind"
            tell launch 1 2000
            tell flush
            expected+=("[$(ask stream-id),2000]")
        done
        tell cluster
    done
    [[ ${expected[0]} != "${expected[1]}" ]]
    launches_are "[$(IFS=, && echo "${expected[*]}")]" 'map([.stream, .duration_ns])'
}

@test "a CUkernel is described, and runs in its stream's context with none current" {
    start_wrapped
    tell kernel from_library
    tell stream
    tell detach
    tell launch
    answers -1 context-id
    flushed_are '["from_library",40,2048,1000,0]' \
        '.[] | [.kernel_name, .register_count, .static_shared_bytes, .duration_ns, .gpu_index]'
}

@test "the program keeps its context and errno, and is never synchronised" {
    start_wrapped
    local context
    context=$(ask context-id)
    tell launch 1 "$HOUR"
    tell errno
    answers "$context" context-id
    answers -110 flush 50
    answers 0 calls cuCtxSynchronize
}

@test "a failed launch returns the driver's error and is not recorded" {
    start_wrapped
    tell shape 1 1 1 2048 1 1
    answers 1 launch
    tell shape 1 1 1 32 1 1
    tell fail cuLaunchKernel 701
    answers 701 launch
    tell fail cuLaunchKernel 0
    tell launch
    tell flush
    tally_is 1 0 0
}

@test "a captured launch gets no events, and earlier ones finish during the capture" {
    start_wrapped
    tell stream
    tell launch 1 200000000
    tell capture
    tell launch 5
    tell flush
    tell stream legacy
    answers 906 launch
    tell end-capture
    tell replay
    tell flush
    tally_is 1 0 0
}

@test "a stream that is held up does not hold up the launches of another" {
    start_wrapped
    tell launch 3 "$HOUR"
    tell stream
    tell launch 2
    wait_until shows 2 '.rows[0].launches' summary
    tally_is 2 0 0
}

@test "a function that gets an unloaded one's address has its own name" {
    start_wrapped
    tell launch 1 50000000
    tell unload
    tell load other
    tell launch
    tell unload
    flushed_are '["work","other"]' 'map(.kernel_name)'
}

@test "events are used again, and past the pool launches are stored untimed" {
    start_wrapped
    for _ in {1..5}; do
        tell launch 10
        tell flush
    done
    (($(ask calls cuEventCreate) <= 22))
    tell launch 1 "$HOUR"
    tell launch 5000
    wait_until tally_is 50 905 0
    (($(ask calls cuEventCreate) <= 2 * 4096 + 2))
    end_puppet
    tally_is 50 5001 0
}

@test "whichever call fails, the launch succeeds and is stored or counted" {
    start_daemon
    local call
    for call in cu{Event{Create,Record,Query,ElapsedTime},Stream{Create,GetCtx},Ctx{GetId,PushCurrent}} \
        cuThreadExchangeStreamCaptureMode; do
        STANDIN_FAIL=$call:999 play "launch 3" flush
    done
    tally_is 0 27 0
    for call in cuFuncGet{Name,Attribute} cuStreamGetId cuCtxGetDevice cuDeviceGet{Name,Uuid}; do
        STANDIN_FAIL=$call:999 play "launch 3" flush
    done
    tally_is 18 27 0
    STANDIN_FAIL=cuStreamIsCapturing:999 play "launch 3" flush
    tally_is 18 27 3
}

@test "an older driver gives what it can, and the process says what is missing" {
    start_daemon
    STANDIN_VERSION=11040 play launch flush
    STANDIN_VERSION=12020 play launch flush
    launches_are '[["(unnamed kernel)",40,null],["(unnamed kernel)",40,1000]]' \
        'map([.kernel_name, .register_count, .duration_ns])'
    shows '[true,true]' '[.rows[].note | contains("CUDA 12.3")]' processes
    same "$(printf 'cluster\nlaunch\n' | STANDIN_VERSION=11040 "$PUPPET" | tail -n 1)" 801
}

@test "a queued launch starts when the one before it ends" {
    start_wrapped
    local before after
    before=$(ask now)
    tell launch 2 300000000
    after=$(ask now)
    flushed_are '[true,true]' "[.[0].start_ns >= $before and .[0].start_ns < $after + 1e8,
        (.[1].start_ns - .[0].start_ns | . > 2e8 and . < 3e8 + $after - $before + 1e8)]"
}

@test "start times follow the host's clock when the GPU's has moved away" {
    start_wrapped
    tell launch
    tell flush
    tell skew "$HOUR"
    tell sleep 2100 # the anchor's life, or longer
    tell launch
    tell flush
    local now
    now=$(ask now)
    launches_are '[true,true]' "map(.start_ns < $now + 1e9 and .duration_ns == 1000)"
}

@test "start times stay true when the program rests while the clocks are being compared" {
    start_wrapped STANDIN_LAG=5
    tell launch
    tell flush
    tell sleep 1700
    local latest=()
    for _ in {1..7}; do
        tell sleep 400
        tell launch
        latest+=("$(ask now)")
        tell flush
    done
    launches_are true "[.[1:], [$(IFS=, && echo "${latest[*]}")]] | transpose |
        all(.[0].start_ns < .[1] + 1e8)"
}

@test "threads that launch at once lose nothing" {
    start_wrapped
    tell threads 8 500
    flushed_are '[500,500,500,500,500,500,500,500]' 'group_by(.stream) | map(length)'
    tally_is 4000 0 0
}
