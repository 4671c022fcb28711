#!/usr/bin/env bats
# kstatctl top through the troubles of its daemon and its terminal.

load top

holdings() {
    local held=("/proc/$TOP_PID"/{fd,task}/*)
    echo "${#held[@]}"
}

holds_at_most() {
    (($(holdings) <= $1))
}

@test "marks its figures as stale while the daemon is gone, and finds the next one" {
    start_daemon
    produce_recent
    start_top
    see gemm
    kill_daemon
    see STALE
    see 'Trying again: no daemon at'
    on_screen gemm

    start_daemon
    produce after 0 name=restarted duration=1000 record=1
    see restarted
    see_no STALE
}

@test "takes keys while the daemon is stopped, and quits without it" {
    start_daemon
    produce_recent
    start_top
    see gemm
    kill -STOP "$DAEMON_PID"
    see STALE
    press 2 / s c a Enter
    see ASKING
    see 'Kernels, last 1m with "sca"'
    kill -CONT "$DAEMON_PID"
    see 'Kernels, last 5m with "sca"'

    kill -STOP "$DAEMON_PID"
    press 3
    see ASKING
    press q
    see '[0]>'
}

@test "follows a job that is running, and holds still when asked to" {
    start_daemon
    "$KSTAT_BUILD/examples/simulate" 3 300 3>&- &
    export LIVE_PID=$!
    start_top
    see_line ' simulated-training +3 .* running'
    press Space
    see HELD
    produce other 0 name=meanwhile duration=1000 record=1
    see_line 'HELD, [1-9][0-9]* s old'
    off_screen meanwhile
    press Space
    see meanwhile
}

@test "restores the terminal when it quits or is signalled" {
    start_daemon
    note_modes
    start_top
    press q
    is_restored

    local signal
    for signal in INT TERM HUP; do
        start_top
        kill "-$signal" "$TOP_PID"
        see "[$((128 + $(kill -l "$signal")))]>"
        is_restored
    done
}

@test "gives the terminal back on Ctrl-Z, leaves it alone in the background, and comes back" {
    start_daemon
    produce_recent
    note_modes
    start_top
    press C-z
    see Stopped
    is_restored
    enter bg
    is_restored
    resize 100 30
    enter fg
    see gemm
    see_line '^─.{99}$'
    press Enter
    see Shapes

    press C-z
    see_no Shapes
    enter 'kill %1'
    wait_until has_ended "$TOP_PID"
    is_restored
}

@test "ends with its terminal even if it ignores SIGHUP, and so does its private daemon" {
    start_daemon
    produce_recent
    stop_daemon
    mkdir tmp
    TOP_ENV="--ignore-signal=HUP TMPDIR=$WORK/tmp" start_top --db kstat.db
    see gemm
    compgen -G 'tmp/kstat.*'
    term kill-server
    wait_until has_ended "$TOP_PID"
    wait_until rmdir tmp
}

@test "keeps no descriptor or thread for a daemon that has gone" {
    start_daemon
    produce_recent
    start_top
    see gemm
    local before
    before=$(holdings)
    for _ in 1 2 3; do
        kill_daemon
        see STALE
        start_daemon
        see_no STALE
    done
    wait_until holds_at_most "$before"
}
