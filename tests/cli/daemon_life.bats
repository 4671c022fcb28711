#!/usr/bin/env bats
# Starting and stopping kstatd.

load protocol

# refused PART [FLAG...]: it exits 1 with a message that holds the part.
refused() {
    run -1 timeout 20 kstatd --config /dev/null --socket-dir other --db kstat.db "${@:2}"
    contains "$output" "$1"
}

# untouched FILE PART: it is refused as a database, and nothing in its folder changes.
untouched() {
    local before
    before=$(ls -A "${1%/*}" && cksum "$1")
    refused "$2" --db "$1"
    refused "$2" --db "$1" --read-only
    same "$(ls -A "${1%/*}" && cksum "$1")" "$before"
}

@test "wrong usage exits 2, and help lists every flag" {
    run -2 kstatd --sockets here
    contains "$output" "no option '--sockets'"
    run -2 kstatd --db
    contains "$output" "--db needs a value"
    run -2 kstatd --node-name $'a\nb'
    run -0 kstatd --help
    for flag in socket-dir db node-name config; do
        contains "$output" "--$flag "
    done
    run -0 kstatd --version
    [[ $output =~ ^kstatd\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "SIGTERM leaves one whole file and no sockets" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"
    stop_daemon
    same "$(echo kstat.db* run/*)" "kstat.db run/*"
    same "$(sqlite3 kstat.db 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
    start_daemon
    shows 1 '.rows[0].launches' summary
}

@test "a database has one daemon, under any name" {
    start_daemon
    ln -s kstat.db alias.db
    refused "in use by another kstatd"
    refused "in use by another kstatd" --db alias.db
    daemon_answers
}

@test "a live socket is not taken over, and a file in its place is not deleted" {
    start_daemon
    refused "another kstatd is listening" --socket-dir "$KSTAT_SOCKET_DIR" --db second.db
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"

    mkdir other && echo precious >other/query.sock
    refused "is not a socket" --db second.db
    same "$(cat other/query.sock)" precious
    refused "too long for a socket" --db second.db --socket-dir "$(printf %0120d 0)"
}

@test "a peer that hangs up before it is greeted does not end the listening" {
    start_daemon
    kill -STOP "$DAEMON_PID"

    # Each of these connects to see whether a socket is live, and hangs up at once.
    refused "another kstatd is listening" --socket-dir run --db second.db
    refused "another kstatd is listening" --socket-dir run --db second.db --read-only
    kill -CONT "$DAEMON_PID"

    wait_until daemon_answers
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"
    shows 1 '.rows[0].launches' summary
}

# start_rude_peers ROUNDS
start_rude_peers() {
    batch 1 0 "$(process j)" "$(kernel 1 _Z3addPfi)" "$(launch 1 1000 10)" >ingest.bin
    echo '{"op": "export"}' >query.bin
    rude=()
    for name in ingest query ingest query; do
        "$KSTAT_BUILD/tests/tools/rude_peer" "run/$name.sock" "$name.bin" "$1" 3>&- &
        rude+=($!)
    done
}

has_no_peers() {
    (($(find "/proc/$DAEMON_PID/fd" -lname 'socket:*' | wc -l) <= 3))
}

@test "peers that hang up at any byte leave nothing behind, and do not hold up a stop" {
    start_daemon
    start_rude_peers 1500
    wait "${rude[@]}"
    wait_until has_no_peers
    shows '[0,0,1]' '.rows[0] | [.clients, .bad_messages, .stored_launches]' status

    start_rude_peers 100000
    wait_until shows true '.rows[0].clients > 0' status
    stop_daemon
    wait "${rude[@]}"
}

@test "a foreign or newer database is refused untouched" {
    start_daemon
    stop_daemon
    mkdir files
    sqlite3 files/foreign.db 'PRAGMA journal_mode = WAL; CREATE TABLE t (x)'
    echo '{"traceEvents": []}' >files/trace.json
    cp kstat.db files/newer.db
    sqlite3 files/newer.db 'PRAGMA user_version = 99'

    untouched files/foreign.db "another program's SQLite database"
    untouched files/trace.json "not a kstat database"
    untouched files/newer.db "newer kstat (schema version 99"
    refused "Is a directory" --db files
}

@test "a database that a killed daemon left can be read as it is, and also beside a live one" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"
    shows 1 '.rows[0].launches' summary --db kstat.db
    kill_daemon
    before=$(cksum kstat.db kstat.db-wal)
    shows 1 '.rows[0].launches' summary --db kstat.db
    same "$(cksum kstat.db kstat.db-wal)" "$before"
}

@test "while writes fail nothing is acknowledged, queries go on, and it recovers unaided" {
    start_daemon
    store 1 "$(kernel 1 k)" "$(launch 1 1000 10)"
    wait_until shows 0 '.rows[0].pending_launches' status
    batch 2 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 2000 10)" "$(goodbye)" >second

    prlimit --pid "$DAEMON_PID" --fsize=4096:
    same "$(ingest second second)" "$(ack 2 0)$(ack 2 0)"
    shows '[1,true]' '.rows[0] | [.stored_launches, .store_error != null]' status

    prlimit --pid "$DAEMON_PID" --fsize=unlimited:
    same "$(ingest second)" "$(ack 0 1)"
    shows '[2,null]' '.rows[0] | [.stored_launches, .store_error]' status
    same "$(grep -c 'cannot write' kstatd.log) $(grep -c 'again' kstatd.log)" "1 1"
}
