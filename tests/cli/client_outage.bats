#!/usr/bin/env bats
# libkstat with a daemon that is absent, stopped, restarting or has lost its database.

load client

# The library gives up after 0.9 s; the rest is for a busy test machine.
SECOND=1800

@test "with no daemon, launches wait for one" {
    open_puppet
    tell flush 0
    answers 1000 record 1000
    answers ETIMEDOUT flush 50
    start_daemon
    all_is_accounted_for
}

@test "the default buffer holds 250,000 launches, also of 200 threads" {
    open_puppet
    answers 250000 threads 200 1250
    start_daemon
    all_is_accounted_for
}

@test "a full default buffer takes less than 16 MiB" {
    skip_if_sanitized "a sanitizer's own memory would be counted" 'a|t'
    start_puppet
    before=$(ask resident-kib)
    tell open
    (($(ask threads 200 5000) >= 250000))
    (($(ask dropped) > 0))
    (($(ask resident-kib) - before < 16384))
}

@test "KSTAT_BUFFER_SIZE sets the capacity, and nonsense leaves the default" {
    open_puppet KSTAT_BUFFER_SIZE=32M
    answers 650000 record 650000
    end_puppet
    open_puppet KSTAT_BUFFER_SIZE=plenty
    answers 282880 record 300000
}

@test "drops are counted exactly, in a hole from the first start to the last" {
    open_puppet KSTAT_BUFFER_SIZE=64K
    accepted=$(ask record 5000)
    start_daemon
    all_is_accounted_for
    shows '[false,["buffer_full"]]' '.coverage | [.complete, [.holes[].cause]]' summary
    hole=$(kstatctl --format json summary | tr -d '\n' | sed 's/.*"holes"//')
    same "$(field first_ns <<<"$hole")" $((1700000000000000000 + accepted))
    same "$(field last_ns <<<"$hole")" 1700000000000004999
}

@test "a stopped daemon blocks nothing and loses nothing uncounted" {
    start_daemon
    open_puppet KSTAT_BUFFER_SIZE=1M
    answers 10 record 10
    tell flush 30000
    kill -STOP "$DAEMON_PID"
    (($(ask threads 4 50000) < 200000))
    answers ETIMEDOUT flush 100
    kill -CONT "$DAEMON_PID"
    all_is_accounted_for
}

@test "close and exit wait at most a second for a daemon that is absent or stopped" {
    open_puppet
    answers 10 record 10
    takes_under "$SECOND" tell close
    tell open
    answers 10 record 10
    takes_under "$SECOND" end_puppet

    start_daemon
    kill -STOP "$DAEMON_PID"
    open_puppet
    tell switch
    tell open
    tell switch
    answers 10 record 10
    takes_under "$SECOND" tell close
    for _ in 1 2; do
        tell open
        answers 10 record 10
        tell switch
    done
    takes_under "$SECOND" end_puppet
}

@test "close and exit do not wait when there is no daemon and nothing to send" {
    open_puppet
    takes_under 700 tell close
    tell open
    takes_under 700 end_puppet
}

@test "a daemon that is killed again and again stores each launch once" {
    start_daemon
    open_puppet
    tell start-background 2
    for _ in {1..5}; do
        stored=$(ask stored)
        wait_until has_stored_more "$stored"
        kill_daemon
        start_daemon
    done
    tell stop-background
    all_is_accounted_for
    shows '[1,true]' '[(.rows | length), .coverage.complete or .coverage.dropped > 0]' processes
}

has_stored_more() {
    (($(ask stored) > $1))
}

@test "an idle client reports back to a restarted daemon" {
    start_daemon
    open_puppet
    answers 10 record 10
    tell flush 30000
    stop_daemon
    start_daemon
    wait_until shows '[true,"running"]' '[.coverage.complete, .rows[].state]' processes
    answers 2 connections
}

@test "with a replaced database, the client starts over and defines everything again" {
    start_daemon
    open_puppet KSTAT_JOB=lasting
    answers 1000 record 1000
    tell flush 30000
    stop_daemon
    rm kstat.db*
    answers 5000 record 5000
    start_daemon
    tell flush 30000
    shows '[["by_handle",2500],["by_name",2500]]' \
        '[.rows[] | [.name, .launches]] | sort' kernels --job lasting
}

@test "an import fails when the database is replaced under it" {
    start_daemon
    start_puppet
    tell open-import 1
    answers 100 record 100
    tell flush 30000
    stop_daemon
    rm kstat.db*
    answers 100 record 100
    start_daemon
    answers ESTALE flush 30000
    shows '[]' .rows processes
}
