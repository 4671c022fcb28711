#!/usr/bin/env bats
# When what kstatd acknowledges reaches the disk.

load trace

CALLS=trace=pwrite64,fsync,fdatasync,write,writev,sendmsg

# Stores a launch, and prints what the thread that wrote it last did to the WAL before the
# acknowledgement went out: "pwrite64" or "sync".
before_acknowledgement() {
    batch "$1" 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 "${EPOCHSECONDS}000000000" 10)" >one
    same "$(ingest one)" "$(ack 0 1)"
    wait_until grep -q KSTA trace
    awk '/KSTA/ { print last[writer]; exit }
        /pwrite64\(.*-wal>/ { writer = $1; last[$1] = "pwrite64" }
        /sync\(.*-wal>/ { last[$1] = "sync" }' trace
}

# commits_end_with CALL PRODUCER. Rolling up the launch before would be another commit.
commits_end_with() {
    wait_until shows 0 '.rows[0].pending_launches' status
    start_tracing '.*' -e "$CALLS"
    same "$(before_acknowledgement "$2")" "$1"
    stop_tracing
}

# reload_to MODE
reload_to() {
    echo "sync = $1" >kstatd.conf
    : >kstatd.log
    kill -HUP "$DAEMON_PID"
    wait_until grep -q 'changed: sync' kstatd.log
}

@test "with sync = full the WAL is synced before the acknowledgement, also after a reload" {
    echo 'sync = full' >kstatd.conf
    start_daemon --config kstatd.conf
    commits_end_with sync 1
    reload_to normal
    commits_end_with pwrite64 2
    reload_to full
    commits_end_with sync 3
}

@test "a trickle that causes no checkpoint is synced all the same, and a failure to is a fault" {
    start_daemon
    start_tracing sync -e trace=fdatasync -e inject=fdatasync:error=EIO
    store 2 "$(kernel 1 k)" "$(launch 1 1000 10)"
    wait_until shows '["sync"]' '[.rows[0].faults[].name]' status
    stop_tracing
    grep -q 'fdatasync(.*kstat.db-wal>' trace
    wait_until shows '[]' '.rows[0].faults' status
    same "$(grep -c 'cannot sync.*Input/output error' kstatd.log)" 1
}
