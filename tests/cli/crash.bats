#!/usr/bin/env bats
# kstatd is killed again and again while producers record. Their books and the store must agree.

load faults

# crash TIMES: each time at some moment after new launches have arrived.
crash() {
    local round
    for ((round = 0; round < $1; round++)); do
        wait_until has stored_launches -gt "$(status_of stored_launches)"
        sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
        kill_daemon
        start_daemon
    done
}

# The last crashes fall on the producers' flush and on what kstatd has left to roll up.
finish_and_compare() {
    kill -TERM "${PRODUCERS[@]}"
    kill_daemon
    start_daemon
    wait_for_producers
    kill_daemon
    start_daemon
    store_equals_books

    wait_until has pending_launches -eq 0
    store_equals_books
    stop_daemon
    same "$(sqlite3 kstat.db 'PRAGMA integrity_check')" ok
}

@test "every accepted launch is stored once however often the daemon is killed" {
    start_daemon
    start_producers 64M 64M 64M 64M
    wait_until has processes -eq 4
    crash 20
    finish_and_compare
}

@test "every refused launch is counted once however often the daemon is killed" {
    start_daemon
    start_producers 256K 256K 1M 64M
    wait_until has processes -eq 4
    crash 5

    # A stopped daemon makes sure that the small buffers overflow, and dies with batches unread.
    kill -STOP "$DAEMON_PID"
    sleep 1
    kill_daemon
    start_daemon
    crash 5
    finish_and_compare
    (($(books_total refused) > 0))
}
