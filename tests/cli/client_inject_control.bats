#!/usr/bin/env bats
# What limits the injection: graph-level mode, the duty cycle, a pause, and a profiler.

load inject

# A program with a profiler inside, once five of its launches are stored and the injection has
# tried whether CUPTI answers questions.
start_profiled() {
    start_daemon
    PUPPET=$PROFILED start_puppet "$@"
    tell launch 5
    eventually '[5,0]' "$COUNTS" summary
    wait_until grep -qx questioned "$STANDIN_CUPTI_LOG"
}

@test "by default a graph's kernels are launches, with its id" {
    start_daemon
    KSTAT_GRAPHS=kernels play 'graph 3 2' launch sync
    shows '[[1,6],[null,1]]' '[.rows | group_by(-(.graph_id // 0))[] | [.[0].graph_id, length]]' launches
    shows true .coverage.complete summary
}

@test "in graph-level mode a graph launch is one launch, and coverage says so" {
    start_daemon
    local release
    for release in 12.1 13.0; do
        KSTAT_JOB=$release STANDIN_CUPTI=$release KSTAT_GRAPHS=whole play 'graph 3 2' launch sync
        shows '[["(CUDA graph)",2],["work",1]]' '[.rows[] | [.name, .launches]] | sort' \
            kernels --job "$release"
    done
    shows '[[1,null,null,null,0,true]]' '[.rows[] | [.graph_id, .grid_dim, .block_dim,
        .register_count, .gpu_index, .duration_ns >= 3000]] | unique' launches --kernel graph
    shows '["graph_level"]' "$CAUSES" summary
}

@test "a bad setting is noted, and everything is recorded" {
    start_daemon
    KSTAT_GRAPHS=some KSTAT_DUTY=60s/10s play 'graph 3' sync
    shows '[3,true]' '[.rows[0].launches, .coverage.complete]' summary
    local note
    note=$(query '.rows[0].note' processes)
    contains "$note" "KSTAT_GRAPHS is ignored: it must be kernels or whole, not some"
    contains "$note" "KSTAT_DUTY is ignored"
}

# Sets $off to a moment at which tracing was off, which may be so for only an instant.
catch_tracing_off() {
    local log
    log=$(<"$STANDIN_CUPTI_LOG")
    kernels_are disable && off=$(ask now) && [[ $(<"$STANDIN_CUPTI_LOG") == "$log" ]]
}

launch_and_find_some_stored() {
    tell launch && shows true '.rows[0].launches > 0' summary 2>/dev/null
}

@test "a duty cycle turns tracing off and on, and its gap covers the time between" {
    start_daemon
    start_puppet KSTAT_DUTY=700ms/1500ms
    tell sync
    local off
    wait_until catch_tracing_off
    wait_until launch_and_find_some_stored
    tell sync
    end_puppet
    shows 0 .coverage.dropped summary
    shows '["duty_cycle"]' "$CAUSES" summary
    shows '"duty cycle 700ms/1500ms"' '.rows[0].note' processes
    (($(hole duty_cycle first_ns) <= off && $(hole duty_cycle last_ns) >= off))
}

@test "a short program is recorded whole, wherever in the duty cycle it starts" {
    start_daemon
    KSTAT_DUTY=30s/1000d play 'sleep 400' 'launch 10' sync
    shows '[10,true]' '[.rows[0].launches, .coverage.complete]' summary
}

@test "a pause turns CUPTI's tracing off, and resume returns once it is on again" {
    start_daemon
    start_puppet KSTAT_JOB=train
    tell launch 3
    eventually '[3,0]' "$COUNTS" summary
    kstatctl pause --job train
    wait_until kernels_are disable
    local paused
    paused=$(ask now)
    tell launch 50
    tell sync
    kstatctl resume --job train
    kernels_are enable
    tell launch 4
    tell sync
    end_puppet
    shows '[7,0]' "$COUNTS" summary
    shows '["pause"]' "$CAUSES" summary
    (($(hole pause first_ns) <= paused && $(hole pause last_ns) >= paused))
}

@test "the wrappers go on forwarding while the duty cycle has tracing off" {
    start_daemon
    PUPPET=$KSTAT_BUILD/tests/tools/cuda_wrapped start_puppet KSTAT_DUTY=100ms/1000d
    wait_until kernels_are disable
    tell launch 5
    answers 0 calls cuEventRecord
}

@test "a profiler that is linked to CUPTI gets all of its kernels, and kstat all before them" {
    start_profiled KSTAT_GRAPHS=whole
    tell launch 1000
    tell sync
    tell profile linked clock
    local started
    started=$(ask now)
    tell launch 7
    tell graph 3
    answers 10 end-profile
    answers 0 strangers
    eventually '["graph_level","not_capturing"]' "$CAUSES" summary
    shows '[1005,0]' "$COUNTS" summary
    contains "$(query '.rows[0].note' processes)" "a profiler in the program"
    (($(hole not_capturing first_ns) <= started))
}

@test "a profiler that starts before the first launch, with no clock of its own, is whole too" {
    start_daemon
    PUPPET=$PROFILED start_puppet
    tell profile linked
    tell launch 7
    answers 7 end-profile
    answers 0 strangers
    not_captured "a profiler in the program"
}

@test "the gap for a profiler starts when tracing stops, however long the last flush takes" {
    start_profiled STANDIN_CUPTI_SLOW=700
    tell launch 1 3600000000000
    tell profile linked
    local stopped=$(($(ask now) - 700000000))
    eventually true 'any(.coverage.holes[]; .cause == "not_capturing")' summary
    (($(hole not_capturing first_ns) <= stopped))
}

@test "a profiler's call that is bound to another library still goes there" {
    skip_if_sanitized "a sanitizer's library must be the first that is loaded" 'a|t'
    cc -shared -fPIC -xc - -o other.so <<<'int cuptiActivityRegisterCallbacks(void) { return 77; }'
    start_profiled LD_PRELOAD="$WORK/other.so"
    answers 77 profile linked
}

@test "a profiler that comes unseen is noticed by its clock" {
    start_profiled STANDIN_CUPTI_DUMPS=1
    tell profile dlsym clock
    not_captured "took CUPTI over"
}

@test "one with no clock is noticed by CUPTI's silence, and the gap reaches back" {
    start_profiled
    tell launch 1000
    tell profile dlsym
    local started
    started=$(ask now)
    tell launch 1000
    not_captured "took CUPTI over"
    (($(hole not_capturing first_ns) <= started))
}

# pause_under_profiler [NAME=VALUE...]
pause_under_profiler() {
    start_profiled "$@"
    tell profile dlsym
    kstatctl pause --pid "$PUPPET_PID"
    tell sleep 600
    tell launch 7
    answers 7 end-profile
}

@test "a pause does not turn off the tracing of a profiler that came unseen" {
    pause_under_profiler
}

@test "nor does it where CUPTI's silence proves nothing" {
    pause_under_profiler STANDIN_CUPTI_DUMPS=1
}

launch_and_find_tracing_off() {
    tell launch && kernels_are disable
}

@test "there, an idle program is not taken for a lost one, and a pause takes hold at its next launch" {
    start_profiled STANDIN_CUPTI_DUMPS=1
    tell sleep 1500
    kstatctl pause --pid "$PUPPET_PID"
    wait_until launch_and_find_tracing_off
    end_puppet
    shows '["pause"]' "$CAUSES" summary
    shows '[5,0]' "$COUNTS" summary
}

@test "resuming does not start tracing for a profiler that has come and gone" {
    start_profiled
    kstatctl pause --pid "$PUPPET_PID"
    wait_until grep -qx 'disable 8' "$STANDIN_CUPTI_LOG" # the last kind to go
    tell profile dlsym
    answers 0 end-profile
    takes_under 8000 kstatctl resume --pid "$PUPPET_PID"
    eventually '["pause","not_capturing"]' "$CAUSES" summary
    kernels_are disable
}
