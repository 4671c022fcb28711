#!/usr/bin/env bats
# A disk that is full or fails, and kills between any two writes. The books must still agree.

load faults

# While it cannot write, it answers, says so, and stores nothing more.
is_stalled() {
    wait_until has_faults '["write"]'
    kstatctl summary >/dev/null
}

recovers() {
    wait_until has_faults '[]'
    launches_arrive
}

unseen() {
    kill -STOP "$DAEMON_PID"
    "$@"
    kill -CONT "$DAEMON_PID"
}

# A floor that is broken by only a little is rightly repaired by shedding chunks. So the floor is far
# above all that kstatd has, and it never sees the disk half-way.
@test "on a full disk it keeps answering, and stores everything once there is room" {
    use_small_disk 24M
    start_daemon --min-free 8M
    start_producers 64M 64M
    launches_arrive
    unseen fill_small_disk
    is_stalled
    kstatctl backup copy.db
    is_whole copy.db

    unseen rm "$SMALL/ballast"
    recovers
    stop_producers
    store_equals_books
    logged 1 "cannot write"
    stop_daemon
    cp "$SMALL/kstat.db" . && is_whole kstat.db
}

@test "it starts on a full disk: with no database, after a stop, and after a kill" {
    use_small_disk 16M
    start_producers 64M
    stored=0
    for ending in stop_daemon kill_daemon :; do
        rm -f "$SMALL/kstat.db-shm"
        fill_small_disk
        : >kstatd.log
        start_daemon
        is_stalled
        has stored_launches -ge "$stored"

        rm "$SMALL/ballast"
        recovers
        logged 1 "cannot write"
        stored=$(status_of stored_launches)
        $ending
    done
    stop_producers
    store_equals_books
}

@test "writes and syncs that fail at any point lose nothing and double nothing" {
    use_failing_disk
    start_daemon --sync full
    start_producers 64M 64M
    launches_arrive

    disk write 1 EIO
    is_stalled
    disk
    recovers
    logged 1 "cannot write"

    for order in 'sync 1 EIO 1' 'sync 2 ENOSPC 2' 'write 2 EIO 1' 'write 7 ENOSPC 1' \
        'write 20 EIO 3'; do
        disk "$order"
        wait_until disk_has_struck
    done

    # A commit that was reported as failed can still be in the WAL, and come back.
    disk sync 1 EIO
    wait_until disk_has_struck
    kill_daemon
    disk
    start_daemon
    stop_producers
    store_equals_books
    stop_daemon
    is_whole kstat.db
}

is_settled() {
    has_ended "$DAEMON_PID" || shows true '.rows[0] | .pending_launches == 0 and
        .db_bytes <= 1048576' status 2>/dev/null
}

# But for the producers' last batches, every write is for merging, retention or a checkpoint.
@test "kills between the writes of merging and retention leave the totals exact" {
    start_daemon
    start_producers 64M 64M 64M 64M
    wait_until has chunk_bytes -gt 1200000
    kill_daemon
    kill -TERM "${PRODUCERS[@]}"
    (($(query '.rows[0].pending_launches' status --db kstat.db) > 0))

    use_failing_disk
    effects=(KILL TEAR)
    for ((kills = 0; ; kills++)); do
        disk write $((1 + kills * kills * 3)) "${effects[kills % 2]}"
        start_doomed_daemon --max-size 1M
        wait_until is_settled
        disk_has_struck || break
        reap_killed_daemon
    done
    ((kills >= 5))
    kill -KILL "$DAEMON_PID" 2>/dev/null || true
    reap_killed_daemon
    disk

    start_daemon --max-size 1M
    wait_for_producers
    has chunk_bytes -lt 1048576
    totals_equal_books

    # A kill can fall between a producer's last acknowledgement and its goodbye.
    shows '[0,[]]' '.coverage | [.damaged_chunks, (.holes | map(.cause)) - ["no_goodbye"]]' summary
    stop_daemon
    is_whole kstat.db
}
