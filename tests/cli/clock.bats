#!/usr/bin/env bats
# The wall clock stepping under the daemon, a client and kstatctl, and launches with wrong times.

load protocol
load client

PRODUCER=$KSTAT_BUILD/tests/tools/scripted_producer
FAULTS='[.rows[0].faults[] | [.name, .count]]'

setup() {
    client_setup
    # For env: the program obeys set_clock. A sanitized library suits only our own programs.
    MOVED=("LD_PRELOAD=$KSTAT_BUILD/tests/standin/.libs/libclock.so" "STANDIN_CLOCK=$WORK/clock"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
}

start_moved_daemon() {
    env "${MOVED[@]}" kstatd --config /dev/null --socket-dir run --db kstat.db 2>>kstatd.log 3>&- &
    # shellcheck disable=SC2034 # for the teardown
    DAEMON_PID=$!
    wait_until daemon_answers
}

# set_clock WALL [BOOT]: so many seconds from the truth.
set_clock() {
    ln -s -- "$*" clock.new && mv -T clock.new clock
}

# logged COUNT PART
logged() {
    same "$(grep -c "$2" kstatd.log)" "$1"
}

# in_seconds N: that long from now, in nanoseconds.
in_seconds() {
    echo $(((EPOCHSECONDS + $1) * 1000000000))
}

@test "a step either way is logged once, and is a fault for an hour" {
    start_moved_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 "$(in_seconds 0)" 10)"
    set_clock 31536000
    wait_until shows '[["clock_forward",1]]' "$FAULTS" status
    set_clock -7200
    wait_until shows '[["clock_forward",1],["clock_back",1]]' "$FAULTS" status
    set_clock -7201
    wait_until shows '[["clock_forward",1],["clock_back",2]]' "$FAULTS" status
    logged 1 'stepped forward by 31536000.0 s'
    logged 1 'stepped back'

    # To the clocks, an hour asleep. That is no step.
    set_clock -3600 3601
    wait_until shows '[]' "$FAULTS" status
    logged 2 stepped
    shows '[1,10,true]' '[.rows[0].launches, .rows[0].total_ns, .coverage.complete]' summary
}

@test "after a step back a process stays in rolling windows, and so does its pause" {
    start_moved_daemon
    open_puppet "${MOVED[@]}"
    tell disable
    tell flush 60000
    local paused=$EPOCHSECONDS causes='[.coverage.holes[].cause]'
    set_clock -7200
    shows 1 '.rows | length' processes --window 1m
    wait_until shows '["pause"]' "$causes" summary --window 1m

    tell enable
    tell flush 60000
    shows '["pause"]' "$causes" summary --window 1m
    shows '["pause"]' "$causes" summary --since "@$paused"
    shows '[]' "$causes" summary --since "@$((paused + 600))"
}

@test "a process that vanishes after a step back leaves a hole that runs forwards" {
    start_moved_daemon
    set_clock 7200
    batch 1 0 "$(process j)" >first
    ingest first
    wait_until shows '["no_goodbye"]' '[.rows[].state]' processes
    set_clock 0
    ingest first
    wait_until shows '["no_goodbye"]' '[.rows[].state]' processes
    shows '[true]' '[.coverage.holes[] | .first_ns < .last_ns]' summary --window 1m
}

@test "a run finds its processes though the clock stepped back before they began" {
    start_moved_daemon
    run -0 env "${MOVED[@]}" kstatctl run --job j -- \
        env -u LD_PRELOAD sh -c "ln -s -- -7200 clock && '$PRODUCER' gpu=0 name=stepper record=3"
    contains "$output" stepper
}

@test "launches from the far past and future are stored, counted once and logged once" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 "$(in_seconds -80000)" 1)" "$(launch 1 "$(in_seconds 3000)" 2)"
    echo '{"traceEvents": [{"ph": "X", "cat": "kernel", "name": "old", "ts": 5, "dur": 0.004}]}' >old.json
    kstatctl import old.json
    shows '[3,0]' '.rows[0] | [.stored_launches, .misdated_launches]' status
    logged 0 'from the far'

    for _ in once again; do
        store 2 "$(kernel 1 k)" "$(launch 1 0 8)" "$(launch 1 "$(in_seconds 0)" 16)" \
            "$(launch 1 9223372036854775000 32)"
    done
    store 3 "$(kernel 1 k)" "$(launch 1 "$(in_seconds 4000)" 64)"
    logged 1 'from the far'
    stop_daemon
    start_daemon
    shows '[7,3]' '.rows[0] | [.stored_launches, .misdated_launches]' status
    shows '[7,127]' '.rows[0] | [.launches, .total_ns]' summary
    shows '[1,16]' '.rows[0] | [.launches, .total_ns]' summary --window 15m
}
