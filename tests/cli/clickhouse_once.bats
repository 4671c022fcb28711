# Each launch is counted once in a real ClickHouse, whatever befalls it, kstatd or the database.
# shellcheck disable=SC2034 # faults.bash reads PRODUCERS

load clickhouse

# late POSITION: one more launch of one process in one minute. A reload hastens its rollup.
late() {
    (
        trap - DEBUG # Bats traces each command, which makes encoding slow.
        definitions=
        (($1)) || definitions=$(process j)$(kernel 1 k)
        batch 7 "$1" "$definitions" "$(launch 1 $((START + $1)) $((1000 + $1)))" "$(goodbye)" >late.bin
    )
    same "$(ingest late.bin)" "$(ack 0 $(($1 + 1)))"
    kill -HUP "$DAEMON_PID"
}

rolled_up() {
    kill -HUP "$DAEMON_PID"
    has pending_launches -eq 0
}

stored() {
    same "$(sqlite3 kstat.db "SELECT count(*) FROM $1")" "$2"
}

@test "lost replies, a killed kstatd, and late data that is joined meanwhile" {
    start_relay lose_reply
    start_sender "$RELAY"
    ch 'SYSTEM STOP MERGES rollups'
    late 0
    wait_until relayed 2 'lose_reply rollups'
    books 1 0 0
    for position in 1 2 3 4; do
        late "$position"
        wait_until rolled_up
    done
    stored segments 3

    relay keep_reply
    wait_until relayed 1 'keep_reply rollups'
    kill_daemon
    relay pass
    start_sender "$RELAY"
    holds_all
    late 5
    wait_until books 0 6 0
    holds 6
    (($(ch 'SELECT sum(launches) FROM rollups') > 12))
    has_faults '[]'
}

@test "ClickHouse is killed in the middle of a request, and ingest goes on" {
    start_relay stall
    start_sender "$RELAY"
    run_job first step=1000000000 record=3000
    wait_until relayed 1 'stall rollups'
    kill_server
    wait_until has_faults '["clickhouse"]'
    run_job second record=50000
    wait_until books 53000 0 0

    relay pass
    start_server
    holds_all
    has_faults '[]'
    logged 1 'ClickHouse takes rollups again'
}

@test "kstatd is killed again and again while it rolls up and sends" {
    start_sender "$SERVER"
    start_producers 16M
    for round in {1..4}; do
        produce "job$round" step=1000000000 record=4000
        wait_until has clickhouse_sent -gt $((4000 * (round - 1)))
        kill_daemon
        start_sender "$SERVER"
    done
    stop_producers
    holds_all
    holds $((16000 + $(books_total accepted)))
}

@test "age does not fold minutes that are unsent, and late data after a fold is added" {
    start_relay gateway
    start_sender "$RELAY" 'hourly-after = 0s'
    late 0
    wait_until books 1 0 0
    late 1
    wait_until books 2 0 0
    reconfigure "$RELAY" 'hourly-after = 0s'
    stored hours 0

    relay pass
    wait_until stored hours 1
    late 2
    wait_until books 0 3 0
    holds 3
}

@test "a backlog gives way to the cap, and the gap is logged and counted" {
    start_relay gateway
    start_sender "$RELAY"
    produce_shapes 12000 wide start=1700000040000000000 step=1
    wait_until books 12000 0 0
    wait_until has_faults '["clickhouse"]'
    has db_bytes -gt 1048576
    reconfigure "$RELAY" 'max-size = 1M'
    wait_until has db_bytes -le 1048576
    wait_until has_faults '["totals_cut","clickhouse","clickhouse_gap"]'
    logged 1 'a gap in ClickHouse: 12000 launches between 2023-11-14T22:14:00Z and 2023-11-14T22:15:00Z'

    kill_daemon
    start_sender "$SERVER"
    produce after record=5
    wait_until books 0 5 12000
    holds 5
    [[ $(kstatctl status) =~ Missing\ in\ ClickHouse\ +12,000 ]]
}

@test "sending is switched on for an old database, off, on again and to another server" {
    start_sender ''
    produce old record=100
    wait_until books null null null
    run ! grep -q libcurl "/proc/$DAEMON_PID/maps"
    reconfigure "$SERVER"
    wait_until books 0 100 0

    reconfigure '' 'hourly-after = 0s'
    produce folded record=30
    wait_until stored hours 2
    books null null null
    reconfigure ''
    produce kept record=4
    reconfigure "$SERVER"
    wait_until books 0 104 30
    wait_until logged 1 'a gap in ClickHouse: 30 launches'
    holds 104

    ch "CREATE DATABASE other"
    DATABASE=other
    create_tables
    reconfigure "$SERVER"
    produce new record=5
    wait_until books 0 109 30
    holds 5
    same "$(ch 'SELECT name FROM kernels')" k
}

@test "a backup with launches not yet rolled up is restored, and copied to another node" {
    start_sender '' 'node-name = first'
    produce early record=100
    start_producers 16M
    wait_until has pending_launches -gt 200
    kstatctl backup copy.db
    (($(sqlite3 copy.db 'SELECT sum(pending) FROM cells') > 0))
    launches_arrive
    stop_producers
    reconfigure "$SERVER" 'node-name = first'
    produce after record=20
    holds_all

    local total=$((120 + $(books_total accepted)))
    for node in first second; do
        stop_daemon
        rm kstat.db*
        cp copy.db kstat.db
        start_sender "$SERVER" "node-name = $node"
        produce after record=3
        wait_until books 0 '*' 0
        holds $((total += 3))
    done
    same "$(ch "SELECT sum(launches) FROM rollups FINAL WHERE node = 'second'")" 3
}

@test "a database that replaces a damaged one is sent beside it" {
    start_sender "$SERVER"
    produce j record=100
    holds_all
    stop_daemon
    smash_table losses
    start_sender "$SERVER"
    run -1 kstatctl summary
    wait_until books 0 0 0
    produce j record=7
    wait_until books 0 7 0
    holds 107
    same "$(ch 'SELECT uniqExact(database_id) FROM rollups')" 2
}

@test "an import counts once, after its purge and on another node" {
    local row='{"kernel_name": "%s", "start_ns": %s, "duration_ns": 5, "register_count": %s, "gpu_index": %s}'
    # shellcheck disable=SC2059
    printf "[$row,$row,$row,$row]" a "$START" 1 0 a "$START" 2 0 b "$START" 1 0 a "$START" 1 1 >trace.json
    start_sender "$SERVER"
    for sent in 4 8; do
        kstatctl import --job trace trace.json
        reload
        wait_until books 0 "$sent" 0
        holds 4
        kstatctl purge --yes --job trace
    done

    stop_daemon
    rm kstat.db*
    start_sender "$SERVER" 'node-name = second'
    kstatctl import --job trace trace.json
    kstatctl import --job another trace.json
    reload
    wait_until books 0 8 0
    holds 8
}

@test "a purge keeps back what is unsent, and does not reach what was sent" {
    start_sender "$SERVER"
    produce sent record=100
    holds_all
    reconfigure ''
    wait_until books null null null
    produce secret record=10
    kstatctl purge --yes --job sent
    kstatctl purge --yes --job secret
    reconfigure "$SERVER"
    wait_until books 0 100 0
    holds 100
}
