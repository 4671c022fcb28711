#!/usr/bin/env bats
# kstatctl backup.

load faults

start_with_a_launch() {
    start_daemon
    store_launch 1000 10
}

@test "a backup under ingest is whole and private, and can be read and restored" {
    start_daemon
    stop_daemon
    sqlite3 kstat.db 'CREATE TABLE ballast AS SELECT randomblob(12000000)'
    start_daemon
    start_producers 64M 64M
    launches_arrive
    before=$(status_of stored_launches)
    mkdir out
    umask 0
    run -0 kstatctl backup out/copy.db
    contains "$output" "MiB to out/copy.db"
    stop_producers
    stop_daemon

    same "$(ls -A out) $(stat -c %a out/copy.db)" "copy.db 600"
    copied=$(query '.rows[0].launches' summary --db out/copy.db)
    ((copied >= before))
    is_whole out/copy.db
    same "$(sqlite3 out/copy.db 'SELECT sum(position) FROM processes')" "$copied"

    cp out/copy.db kstat.db
    start_with_a_launch
    shows $((copied + 1)) '.rows[0].launches' summary
}

@test "programs are told the file and its size" {
    start_with_a_launch
    run -0 kstatctl --format json backup copy.db
    same "$(jq -c .rows <<<"$output")" "[{\"file\":\"copy.db\",\"bytes\":$(stat -c %s copy.db)}]"
}

@test "backups are whole while retention deletes and moves what they copy" {
    start_daemon
    start_producers 64M 64M 64M 64M
    stop_daemon
    sqlite3 kstat.db 'CREATE TABLE ballast AS SELECT randomblob(9000000)'
    start_daemon --max-size 12M
    while
        kstatctl backup --replace copy.db
        is_whole copy.db
        same "$(query '.rows[0].launches // 0' summary --db copy.db)" \
            "$(sqlite3 copy.db 'SELECT ifnull(sum(position), 0) FROM processes')"
        [[ $(sqlite3 copy.db 'SELECT sum(position) > (SELECT sum(launches) FROM chunks)
            FROM processes') != 1 ]]
    do ((SECONDS < 60)); done
}

@test "a file is backed up with --db, also with the WAL that a kill left" {
    start_with_a_launch
    kill_daemon
    kstatctl backup --db kstat.db copy.db
    shows 1 '.rows[0].launches' summary --db copy.db
    run -1 kstatctl backup --db copy.db --replace copy.db
    contains "$output" "in use"
}

@test "a backup replaces a file only when told to, and never the live database" {
    start_with_a_launch
    echo precious | tee old.db >stale.db-wal
    ln kstat.db alias.db
    while IFS='|' read -r arguments message; do
        # shellcheck disable=SC2086
        run -1 kstatctl backup $arguments
        contains "$output" "$message"
    done <<END
old.db|add --replace
--replace kstat.db|in use
--replace alias.db|in use
--replace kstat.db-wal|SQLite uses the name
--replace kstat.db-journal|SQLite uses the name
stale.db|belongs to another database
--replace run|a plain file
-|a plain file
missing/copy.db|No such file
END
    run -2 kstatctl backup one.db two.db
    same "$(cat old.db)" precious

    kstatctl backup --replace old.db
    shows 1 '.rows[0].launches' summary --db old.db
}

@test "a backup that cannot be written leaves the older one, and nothing else" {
    start_with_a_launch
    mkdir out && echo precious >out/copy.db
    run -1 prlimit --fsize=8192 kstatctl backup --replace out/copy.db
    contains "$output" "File too large"
    same "$(ls -A out) $(cat out/copy.db)" "copy.db precious"
}

@test "an ordinary user gets no backup" {
    ((EUID == 0)) || skip "only root can act as another user"
    start_with_a_launch
    chmod 755 "$WORK" && mkdir -m 777 out && cp "$KSTAT_BUILD/kstatctl" out/
    run -1 setpriv --reuid 54321 --regid 54321 --clear-groups out/kstatctl backup out/copy.db
    contains "$output" "only an administrator"
    same "$(ls -A out)" kstatctl
}
