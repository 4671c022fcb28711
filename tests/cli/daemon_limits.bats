#!/usr/bin/env bats
# What one user, or one peer that stops half-way, can cost kstatd and the others.

load protocol

teardown() {
    end_peers
    common_teardown
}

# idle NAME SOCKET CONNECTIONS FILE [MISSING]: peers that never read. What befalls them is in NAME.
idle() {
    "$KSTAT_BUILD/tests/tools/idle_peer" "run/$2.sock" "${@:3}" >"$1" 3>&- &
    PEERS+=($!)
    wait_until grep -q sent "$1"
}

end_peers() {
    local pid
    for pid in "${PEERS[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    PEERS=()
}

# hung_up NAME COUNT: on at least so many.
hung_up() {
    (($(grep -c 'hung up' "$1") >= $2))
}

# long_names COUNT: a trace of kernels with names of 60,000 bytes.
long_names() {
    local name i
    name=$(head -c 60000 /dev/zero | tr '\0' n)
    echo 'kernel_name,start_ns,duration_ns'
    for ((i = 1; i <= $1; i++)); do
        echo "$name$i,$i,$i"
    done
}

# From now on, a question about any stored launch runs until it is cancelled.
make_queries_endless() {
    sqlite3 -cmd '.timeout 5000' kstat.db "ALTER TABLE gpus RENAME TO former_gpus;
        CREATE VIEW gpus AS SELECT '' AS uuid, max(n) AS id FROM
        (WITH RECURSIVE counting(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting)
         SELECT n FROM counting)"
}

as_nobody() {
    chmod 755 .
    cp "$NNG_ASK" ask
    setpriv --reuid 65534 --regid 65534 --clear-groups ./ask run/query.sock "$1"
}

connected_to_query() {
    same "$(grep -c "$WORK/run/query.sock" /proc/net/unix)" "$(($1 + 1))"
}

is_answered() {
    kstatctl kernels --job none --timeout 5s >/dev/null 2>&1
}

# Replaces the file "page" with the last page of its answer.
turn_to_last_page() {
    local cursor
    while cursor=$(head -c 4096 page | field next) && [[ $cursor ]]; do
        request "{\"op\": \"next\", \"cursor\": $cursor}" >page
    done
}

wal_is_small() {
    (($(stat -c %s kstat.db-wal) < 256 * 1024))
}

@test "a connection too many is told why, logged once, and taken after a reload" {
    echo 'user-connections = 3' >kstatd.conf
    start_daemon --config kstatd.conf
    echo '{"op": "status"}' >status
    wait_until connected_to_query 0
    idle askers query 3 status
    run -1 kstatctl status
    contains "$output" "as many connections to kstatd as one user may (3)"
    ((EUID != 0)) || same "$(as_nobody status | jq '.rows | length')" 1

    batch 1 0 "$(process j)" >first.bin
    idle producers ingest 5 first.bin
    wait_until hung_up producers 2
    same "$(grep -c "uid $EUID has as many connections" kstatd.log)" 1

    echo 'user-connections = 4' >kstatd.conf
    kill -HUP "$DAEMON_PID"
    wait_until shows 3 '.rows[0].clients' status
}

@test "one user's endless queries starve neither status nor another user, and end with their asker" {
    start_daemon --user-queries 4
    store 1 "$(gpu 1 sm_90)" "$(kernel 1 k)" "$(launch 1 1000 10 1)"
    make_queries_endless
    echo '{"op": "kernels"}' >kernels
    idle askers query 6 kernels
    wait_until grep -q 'as many queries' kstatd.log

    run -1 kstatctl kernels
    contains "$output" "as many queries under way as one user may (4)"
    same "$(request '{"op": "gpus"}' | jq -r .error.code)" busy
    same "$(grep -c 'as many queries' kstatd.log)" 1
    shows 1 '.rows[0].stored_launches' status
    ((EUID != 0)) || same "$(as_nobody kernels | jq -c .rows)" '[]'

    end_peers
    wait_until is_answered
}

@test "peers that stop half-way stall no ingest, pin no WAL and are let go" {
    start_daemon --stall-timeout 1s
    long_names 20 >long.csv
    kstatctl import long.csv
    echo '{"op": "export"}' >export.json
    idle readers query 3 export.json
    idle askers query 3 export.json 1
    idle producers ingest 3 export.json 1
    cursor=$(request '{"op": "kernels"}' | jq -e .next)

    sed 's/^n/m/' long.csv >more.csv
    kstatctl import more.csv
    wait_until wal_is_small
    for peers in readers askers producers; do
        wait_until hung_up "$peers" 3
    done

    # Cursors are looked at once a second, so two more timeouts are past the next look.
    for peers in second third; do
        idle "$peers" query 1 export.json 1
        wait_until hung_up "$peers" 1
    done
    same "$(request "{\"op\": \"next\", \"cursor\": $cursor}" | jq -r .error.code)" expired
    shows 40 '.rows[0].launches' summary
}

@test "stalled messages past the budget go long before the timeout, and ingest goes on" {
    start_daemon --user-queries 100
    long_names 7 >long.csv
    kstatctl import long.csv
    echo '{"op": "kernels", "filter": {"job": "long"}}' >kernels
    idle readers query 30 kernels
    head -c 128K /dev/zero >zeros
    idle producers ingest 200 zeros 1

    sed 's/^n/m/' long.csv >more.csv
    kstatctl import more.csv
    wait_until hung_up producers $((200 - 128))
    wait_until hung_up readers $((30 - 20))
    shows 14 '.rows[0].launches' summary
}

@test "an answer larger than its memory comes in parts that add up" {
    start_daemon
    long_names 160 >long.csv
    kstatctl import --job a long.csv
    kstatctl import --job b long.csv
    shows '[320,25760,160,"n160"]' \
        '.rows[0] | [.launches, .total_ns, .kernels, .hottest_kernel[-4:]]' summary
    shows '[true,false]' '.coverage | [.complete, .overtaken]' summary
    same "$(kstatctl --format csv kernels --by shape | wc -l)" 161
}

@test "such an answer says so if its rest is deleted, however much another process adds" {
    start_daemon
    long_names 160 >long.csv
    kstatctl import --job a long.csv
    one=$(launch 1 1000 10)
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$one" >first.bin
    batch 1 1 "$(printf "$one%.0s" {1..40})" >more.bin
    ingest first.bin
    request '{"op": "kernels"}' >page
    same "$(jq .coverage.overtaken page)" false

    kstatctl purge --job a --yes
    ingest more.bin
    turn_to_last_page
    same "$(jq -c '[.overtaken, .rows[-1].stats.launches]' page)" '[true,41]'
}

@test "such an answer counts the damage that only a later page meets" {
    start_daemon
    long_names 160 >long.csv
    kstatctl import long.csv
    wait_until shows 0 '.rows[0].pending_launches' status
    request '{"op": "kernels"}' >page
    same "$(jq .coverage.complete page)" true

    sqlite3 -cmd '.timeout 5000' kstat.db "BEGIN IMMEDIATE;
        UPDATE chunks SET data = zeroblob(length(data));
        UPDATE segments SET data = zeroblob(length(data));
        UPDATE hours SET data = zeroblob(length(data)); COMMIT"
    turn_to_last_page
    same "$(jq -c '[.damaged_chunks > 0, .overtaken]' page)" '[true,null]'
}

@test "processes whose shapes do not fit in memory together are each counted once" {
    start_daemon
    { echo 'kernel_name,start_ns,duration_ns,pid,grid_x,grid_y,grid_z' &&
        seq 90000 | awk '{print "k," $1 ",5," int(($1 + 29999) / 30000) "," $1 ",1,1"}'; } >shapes.csv
    kstatctl import shapes.csv
    shows '[90000,450000,true]' '[.rows[0].launches, .rows[0].total_ns, .coverage.complete]' summary
}

@test "kstatctl holds a few hundred bytes for each shape, and orders those that tie by their grid" {
    skip_if_sanitized 'a sanitizer needs more memory than the limit'
    start_daemon
    { echo 'kernel_name,start_ns,duration_ns,grid_x,grid_y,grid_z' &&
        seq 20000 -1 1 | sed 's/.*/k,&,5,&,1,1/'; } >shapes.csv
    kstatctl import shapes.csv
    mkfifo rows
    kstatctl kernels --by shape --format json >rows 3>&- &
    PEERS+=($!)
    {
        # It has sorted them all, and waits for the pipe.
        read -r _
        peak_kib=$(sed -n 's/^VmHWM:\s*\([0-9]*\).*/\1/p' "/proc/$!/status")
        same "$(grep -o '"grid_dim": *\[[0-9]*' | cut -d[ -f2)" "$(seq 20000)"
    } <rows
    ((peak_kib < 40 * 1024))
}

@test "processes and jobs past the first megabytes come later, each once" {
    start_daemon
    { echo 'kernel_name,start_ns,duration_ns,pid' && seq 24 | sed 's/.*/k,&,&,&/'; } >many.csv
    kstatctl import many.csv
    sqlite3 -cmd '.timeout 5000' kstat.db "UPDATE processes SET job = id || hex(zeroblob(250000))"
    for command in processes jobs; do
        shows '[24,300]' '[.rows[].total_ns] | [length, add]' "$command"
    done
}

@test "under a small cap, names fold with their time kept, and that is logged once" {
    start_daemon --max-size 4M
    long_names 40 >long.csv
    kstatctl import long.csv
    shows '[40,820]' '.rows[0] | [.launches, .total_ns]' summary
    shows '[[23,true]]' '[.rows[] | select(.name == "(other kernels)") | [.launches, .folded]]' \
        kernels --by shape
    same "$(grep -c 'limit on names and shapes' kstatd.log)" 1
}

@test "a batch of names that demangle to megabytes is stored under the smallest cap" {
    start_daemon --max-size 1M
    arguments=$(printf 'S_%.0s' {1..100})
    type=$(head -c 200 /dev/zero | tr '\0' t)
    # The limit is on one batch, and an import may be cut into several.
    store 1 "$(
        trap - DEBUG # bats's tracing of each command
        for i in {100..299}; do
            kernel $((i - 99)) "_Z4k${i}200$type$arguments" && launch $((i - 99)) "$i" 1
        done | tr -d '\n'
    )"
    shows '[200,3]' '[(.rows | length), ([.rows[] | select(.name != .raw_name)] | length)]' kernels
}
