#!/usr/bin/env bats
# A damaged database is set aside and a damaged chunk is skipped, and both are told.

load faults

# make_database: one launch, and no daemon.
make_database() {
    start_daemon
    store_launch 1000 10
    stop_daemon
}

set_aside() {
    find . -name 'kstat.db.damaged-*Z' | sort
}

is_replaced() {
    has_faults '["damaged_database"]'
}

@test "a database that is damaged at the start is set aside as it is, and a new one is used" {
    make_database
    mv kstat.db whole.db
    sums=()
    for harm in 'smash 0 16' 'smash 0 100' 'smash 100 3996' 'truncate -s 9000 kstat.db' \
        'truncate -s 80 kstat.db'; do
        rm -f kstat.db && cp whole.db kstat.db && $harm
        sums+=("$(cksum <kstat.db)")
        start_daemon
        is_replaced
        store_launch 2000 20
        shows '[1,20]' '.rows[0] | [.launches, .total_ns]' summary
        stop_daemon
    done
    logged 5 "is set aside as $WORK/kstat.db.damaged-"
    same "$(for file in $(set_aside); do cksum <"$file"; done | sort)" \
        "$(printf '%s\n' "${sums[@]}" | sort)"
}

@test "a database that is overwritten from end to end is still known as the service's" {
    make_database
    python3 -c 'import os; os.setxattr(".", "user.test", b"1")' ||
        skip "this file system has no extended attributes"
    echo garbage >kstat.db
    start_daemon
    is_replaced
    same "$(cat "$(set_aside)")" garbage
}

@test "status shows it while the file is there, and coverage beyond that" {
    make_database
    smash 0 100
    start_daemon
    stop_daemon
    start_daemon
    is_replaced
    contains "$(kstatctl status)" "$(set_aside | cut -c3-)"

    rm "$(set_aside)"
    wait_until has_faults '[]'
    shows '[false,true]' '.coverage | [.complete, .lost_until_ns > 0]' summary
    contains "$(kstatctl summary 2>&1)" "may be in a damaged database that was set aside"
    until_ns=$(kstatctl summary --format json | field lost_until_ns)
    shows true .coverage.complete summary --since "@${until_ns%?????????}"
}

@test "what is only read, or is not plainly ours, is never set aside" {
    make_database
    tar -cf archive.db kstat.db
    cp kstat.db newer.db
    sqlite3 newer.db 'PRAGMA user_version = 99'
    truncate -s 9000 kstat.db newer.db
    echo '[]' >empty.json
    before=$(cksum ./*.db)

    run -1 kstatctl summary --db kstat.db
    contains "$output" "it is damaged"
    run -1 kstatctl import --db kstat.db empty.json
    contains "$output" "it is damaged"
    for case in 'kstat.db --read-only|it is damaged' 'newer.db|newer kstat' \
        'archive.db|not a kstat database'; do
        # shellcheck disable=SC2086
        run -1 timeout 20 kstatd --config /dev/null --socket-dir run --db ${case%|*}
        contains "$output" "${case#*|}"
    done
    same "$(cksum ./*.db*)" "$before"
}

@test "damage that the writer meets loses nothing that was not acknowledged" {
    make_database
    smash_table shapes_by_hash
    start_daemon
    pid=$DAEMON_PID
    start_producers 64M 64M
    wait_until is_replaced
    launches_arrive
    stop_producers
    same "$(status_of pid) $(status_of stored_launches)" "$pid $(books_total accepted)"
    logged 1 "is set aside as"
}

@test "damage that a query meets sets the WAL aside too, and running producers carry on" {
    make_database
    smash_table losses
    start_daemon
    start_producers 64M
    launches_arrive
    run -1 kstatctl summary
    contains "$output" "is damaged"
    wait_until is_replaced
    launches_arrive
    stop_producers

    [[ -s $(set_aside)-wal ]]

    # Those whose acknowledgement was still on its way are in both.
    old=$(sqlite3 "$(set_aside)" 'SELECT sum(launches) - 1 FROM cells')
    new=$(status_of stored_launches)
    ((old > 0 && old + new >= $(books_total accepted) && new < $(books_total accepted)))
    logged 1 "is set aside as"
}

@test "a kill while it is being set aside does not part a database from its WAL" {
    start_daemon
    store_launch 1000 10
    kill_daemon
    smash 0 100
    mkdir left && mv kstat.db* left/
    use_failing_disk

    # Three renames and an unlink, and then the new database.
    for nth in 1 2 3 4 5; do
        rm -f kstat.db* && cp left/* .
        disk write "$nth" KILL
        start_doomed_daemon
        reap_killed_daemon
        disk
        start_daemon
        is_replaced
        shows false .coverage.complete summary
        cmp "$(set_aside)" left/kstat.db
        cmp "$(set_aside)-wal" left/kstat.db-wal
        kill_daemon
    done
}

@test "a disk that fails to read is not taken for damage" {
    make_database
    use_failing_disk
    start_daemon
    disk read 1 EIO
    run -1 kstatctl summary
    wait_until grep -q "seemed damaged, but stays in use" kstatd.log
    disk
    shows 1 '.rows[0].launches' summary
    same "$(set_aside)" ""
}

@test "what can be read of a damaged database is salvaged as the manual says" {
    make_database
    smash_table holes
    run -1 kstatctl export --db kstat.db
    sqlite3 kstat.db .dump | sed 's/^ROLLBACK;/COMMIT;/' | sqlite3 salvaged.db
    sqlite3 salvaged.db 'PRAGMA application_id = 0x6b737464; PRAGMA user_version = 1'
    shows '[10]' 'map(.duration_ns)' export --db salvaged.db
}

@test "a damaged chunk is skipped, counted in coverage, logged once and shown in status" {
    start_daemon
    store_launch 1000 10
    store_launch 2000 20
    wait_until has pending_launches -eq 0
    stop_daemon
    data=$(sqlite3 kstat.db 'SELECT hex(data) FROM chunks WHERE first_ns = 1000')
    sqlite3 kstat.db "UPDATE chunks SET data = x'${data::-8}00000000' WHERE first_ns = 1000"

    start_daemon
    for _ in 1 2; do
        shows '[[20],false,1]' '[(.rows | map(.duration_ns)), .coverage.complete,
            .coverage.damaged_chunks]' launches
    done
    has_faults '["damaged_chunk"]'
    logged 1 "fails its checksum"
}

@test "a read-only daemon notices that the one which writes has gone" {
    start_daemon
    start_producers 64M
    launches_arrive
    writer=$DAEMON_PID
    export KSTAT_SOCKET_DIR=$WORK/reader
    start_daemon --read-only
    shows '"running"' '.rows[0].state' processes
    kill -KILL "$writer"
    wait_until shows '"no_goodbye"' '.rows[0].state' processes
}
