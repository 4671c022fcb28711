#!/usr/bin/env bats
# kstatctl pause and resume, on running processes.

load client

# records COUNT: of ten launches, the puppet keeps so many.
records() {
    local before
    before=$(ask recorded)
    answers 10 record 10
    answers $((before + $1)) recorded
}

start_recording() {
    open_puppet "$@"
    wait_until shows 1 '.rows[0].clients' status
    wait_until shows '"running"' '[.rows[].state] | max' processes
}

# The binaries are copied, since the build folder may be closed to other users.
become_two_users() {
    ((EUID == 0)) || skip "only root can become another user"
    chmod 755 .
    cp "$KSTAT_BUILD/kstatctl" "$PUPPET" .
    for program in kstatctl client_puppet; do
        printf '#!/bin/sh\nexec setpriv --reuid 65534 --regid 65534 --clear-groups ./%s "$@"\n' \
            "$program" >"other-$program"
        chmod 755 "other-$program"
    done
}

@test "a quiet process is paused and resumed by the time that the command returns" {
    start_daemon
    start_recording
    records 10
    shows "[[$(ask pid),true]]" '[.rows[] | [.pid, .paused]]' pause --pid "$(ask pid)"
    records 0
    shows '[false,0,"pause",null]' '.coverage | [.complete, .dropped, (.holes[] | .cause, .last_ns)]' summary
    shows true '.rows[0].paused' processes

    shows '[false]' '[.rows[].paused]' resume --pid "$(ask pid)"
    records 10
    tell flush 60000
    shows '[20,false]' '[.rows[0].launches, .coverage.complete]' summary
    shows true .coverage.complete summary --since "@${EPOCHREALTIME/,/.}"
    shows 0 '.rows[0].pauses' status
}

@test "a job's pause holds for its later processes, after a restart, and for no other job" {
    start_daemon
    run -0 kstatctl pause --job night
    contains "$output" "will be paused"
    stop_daemon
    start_daemon

    start_recording KSTAT_JOB=day
    answers 10 record 10
    tell flush 60000
    records 10
    end_puppet

    start_recording KSTAT_JOB=night
    wait_until shows true '.rows[0].paused' processes --job night
    records 0
    kstatctl resume --job night
    records 10
}

@test "a later order makes an exception to the node's pause" {
    start_daemon
    start_recording KSTAT_JOB=a RANK=3
    kstatctl pause
    records 0
    kstatctl resume --job a --rank 2
    shows '[true]' '[.rows[].paused]' processes
    kstatctl resume --job a --rank 3
    records 10
    kstatctl pause --job a
    records 0
    kstatctl resume
    records 10
    same "$(sqlite3 kstat.db 'SELECT count(*) FROM orders')" 0
}

@test "a process's pause is no longer in force once it has ended, however it did" {
    start_daemon
    start_recording
    kstatctl pause --pid "$(ask pid)"
    shows 1 '.rows[0].pauses' status
    end_puppet
    wait_until shows 0 '.rows[0].pauses' status

    start_recording
    pid=$(ask pid)
    kstatctl pause --pid "$pid"
    kill -KILL "$pid"
    end_puppet || true
    wait_until shows '["no_goodbye"]' '[.rows[].state]' processes --pid "$pid"
    shows 0 '.rows[0].pauses' status
    kstatctl resume --job other
    same "$(sqlite3 kstat.db 'SELECT count(*) FROM orders')" 0
}

@test "a process's pause outlasts a restart that it lives through" {
    start_daemon
    start_recording
    kstatctl pause --pid "$(ask pid)"
    stop_daemon
    start_daemon
    wait_until shows '["running"]' '[.rows[].state]' processes
    shows 1 '.rows[0].pauses' status
    records 0
}

@test "the commands that need the running daemon neither offer nor take --db" {
    for name in pause resume doctor; do
        run -0 kstatctl help "$name"
        contains "$output" --socket-dir
        [[ $output != *--db* ]]
        run -2 kstatctl "$name" --db kstat.db
        contains "$output" "--db does not apply to $name"
    done
}

@test "a resume is kept only as an exception to a pause that it overlaps" {
    start_daemon
    kstatctl pause --job long --rank 1
    for job in a b c; do
        kstatctl pause --job "$job"
        kstatctl resume --job "$job"
    done
    kstatctl resume --rank 2
    same "$(sqlite3 kstat.db 'SELECT job FROM orders')" long
}

@test "an import is not paused" {
    start_daemon
    kstatctl pause
    echo '[{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1}]' >trace.json
    kstatctl import trace.json
    shows '[1,true]' '[.rows[0].launches, .coverage.complete]' summary
}

@test "an order that can reach nobody is refused" {
    start_daemon
    run -1 kstatctl pause --pid 1
    contains "$output" "no process with pid 1 is recording"
    run -2 kstatctl pause --kernel gemm
    shows 0 '.rows[0].pauses' status
}

@test "with no daemon, the advice is not a --db that would be refused" {
    for name in pause resume; do
        run -1 kstatctl "$name"
        same "$output" "kstatctl: no daemon at $KSTAT_SOCKET_DIR: start it with 'systemctl start kstatd', or name its folder with --socket-dir"
    done
}

@test "a user pauses only their own processes" {
    become_two_users
    start_daemon
    start_recording
    run -1 ./other-kstatctl pause --pid "$(ask pid)"
    run -1 ./other-kstatctl pause --user root
    contains "$output" "only an administrator"
    ./other-kstatctl pause
    answers 10 record 10
    tell flush 60000
    records 10
}

@test "a user cannot lift an administrator's pause, and an administrator can lift theirs" {
    become_two_users
    start_daemon
    PUPPET=./other-client_puppet start_recording
    kstatctl pause
    run -1 ./other-kstatctl resume
    contains "$output" "an administrator's order overrules this"
    records 0

    kstatctl resume
    ./other-kstatctl pause
    records 0
    kstatctl resume --pid "$(ask pid)"
    records 10
}
