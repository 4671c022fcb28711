#!/usr/bin/env bats
# <kstat/cuda.h> through the life of a process: pauses, the end of contexts, fork and exit.

load cuda_wrapped

pollers() {
    grep -lx kstat:source /proc/"$PUPPET_PID"/task/*/comm
}

pollers_are() {
    same "$(pollers | wc -l)" "$1"
}

@test "with KSTAT_DISABLE the wrappers only forward" {
    start_wrapped KSTAT_DISABLE=1
    tell launch 5
    tell flush
    answers 5 calls cuLaunchKernel
    answers 0 calls cuEventRecord
    pollers_are 0
    shows '[]' .rows processes
}

@test "a pause records no events, and keeps the launch that began before it" {
    start_wrapped
    tell launch
    tell flush
    tell launch 1 "$HOUR"
    kstatctl pause --pid "$PUPPET_PID"
    local asked
    asked=$(ask calls cuStreamIsCapturing)
    tell stream
    tell launch 5
    answers "$asked" calls cuStreamIsCapturing
    kstatctl resume --pid "$PUPPET_PID"
    tell launch 2
    wait_until tally_is 3 0 0
    kstatctl pause --pid "$PUPPET_PID"
    end_puppet
    tally_is 3 1 0
}

@test "the launches of a destroyed context are stored untimed, and its thread ends" {
    start_wrapped
    tell create
    tell launch 3 "$HOUR"
    tell destroy
    tell flush
    tally_is 0 3 0
    wait_until pollers_are 0
}

@test "a primary context that is reset gets new events" {
    start_wrapped
    tell launch 2
    tell flush
    tell launch 1 "$HOUR"
    tell reset
    tell device 0
    tell launch 4
    tell flush
    tally_is 6 1 0
}

@test "contexts that come and go leave no threads behind" {
    start_wrapped
    for _ in {1..70}; do
        printf '%s\n' create launch flush unload destroy
    done >script
    local command
    while read -r command; do
        tell "$command"
    done <script
    tally_is 70 0 0
    wait_until pollers_are 1
}

@test "a poller that cannot start is not tried again" {
    start_wrapped STANDIN_FAIL=cuThreadExchangeStreamCaptureMode:999
    tell launch
    tell flush
    tell launch 20
    tell flush
    answers 1 calls cuThreadExchangeStreamCaptureMode
    (($(ask calls cuEventCreate) <= 2))
    tally_is 0 21 0
}

@test "after a flush nothing of kstat calls the driver" {
    start_wrapped
    tell launch 3
    tell flush
    local asked
    asked=$(ask calls cuCtxGetId)
    tell sleep 100
    answers "$asked" calls cuCtxGetId
}

@test "the poller blocks the program's signals" {
    start_wrapped
    tell launch
    local blocked
    blocked=$(sed -n 's/^SigBlk:\s*//p' "$(dirname "$(pollers)")/status")
    (((0x$blocked & 0x4007) == 0x4007)) # HUP, INT, QUIT and TERM
}

@test "a forked child gets the driver's error, and stores nothing of its parent's" {
    start_wrapped
    tell launch 2 100000000
    answers 3 fork 1
    tell fork
    tell flush
    tally_is 2 0 0
    shows 1 '.rows | length' processes
}

@test "an exit stores what is pending, and what is launched after the driver's end fails" {
    start_wrapped
    tell launch 2
    tell flush
    tell launch 3 "$HOUR"
    tell late 1
    answers 4 exit
    await_puppet
    tally_is 2 3 0
    shows true .coverage.complete summary
}

@test "a launch from an exit handler that runs after kstat's is still stored" {
    start_daemon
    play "at-exit 2" launch flush
    tally_is 1 2 0
}

@test "an exit times what has finished, with no flush" {
    start_daemon
    play "launch 20" sync
    tally_is 20 0 0
}

@test "an exit waits about a second in all for a busy GPU and a stopped daemon" {
    start_wrapped
    tell launch 1 "$HOUR"
    kill -STOP "$DAEMON_PID"
    takes_under 2000 end_puppet
}

@test "the process ends when the program's last thread does" {
    skip_if_sanitized "ThreadSanitizer's own thread keeps such a process alive" t
    start_wrapped
    tell launch 2
    tell flush
    echo end-main >&"$COMMANDS"
    await_puppet
    tally_is 2 0 0
}

@test "while the injection captures, the wrappers only forward" {
    start_wrapped CUDA_INJECTION64_PATH="$KSTAT_BUILD/.libs/libkstat-inject.so"
    tell launch 5
    tell sync
    answers 0 calls cuEventRecord
    end_puppet
    launches_are '["cupti","cupti","cupti","cupti","cupti"]' 'map(.source)'
}

@test "where the injection has stood down, the wrappers record" {
    start_wrapped CUDA_INJECTION64_PATH="$KSTAT_BUILD/.libs/libkstat-inject.so" \
        STANDIN_CUPTI_FAIL=cuptiSubscribe:39
    tell launch 2
    flushed_are '["driver","driver"]' 'map(.source)'
}
