# The way to ClickHouse: HTTPS, credentials, wrong answers, and the size of what is sent.
# shellcheck disable=SC2154 # run sets $stderr

load users
load clickhouse

@test "no answer but ClickHouse's own acknowledgement settles anything" {
    start_relay late_error
    start_sender "$RELAY" 'clickhouse-timeout = 300ms'
    produce j record=10
    while read -r mode words; do
        relay "$mode"
        wait_until fault_says "$words"
        books 10 0 0
    done <<'END'
late_error the error code 241
header_error the error code 252
stranger is not ClickHouse's
gateway the status 502
page is not ClickHouse's
redirect it redirects (status 307)
silent does not answer within clickhouse-timeout
END
    holds 0
    contains "$(<kstatd.log)" 'ClickHouse says: Code: 241. DB::Exception: Memory limit exceeded'
    reconfigure "$SERVER"
    holds_all
}

@test "a server that never answers delays neither ingest, a reload nor a stop" {
    start_relay silent
    start_sender "$RELAY"
    run_job j record=10
    wait_until relayed 1 silent
    run_job j record=100000
    reconfigure "$RELAY"
    wait_until relayed 2 silent
    stop_daemon
}

@test "HTTPS checks the CA and the name, and the environment names no proxy" {
    local ca="clickhouse-ca = $BATS_FILE_TMPDIR/certs/ca.crt"
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" foreign ca
    start_relay gateway
    http_proxy=$RELAY https_proxy=$RELAY all_proxy=$RELAY no_proxy='' NO_PROXY='' \
        start_sender "https://localhost:$TLS_PORT"
    produce j record=10
    wait_until fault_says 'SSL certificate problem'
    reconfigure "https://127.0.0.1:$TLS_PORT" "$ca"
    wait_until fault_says 'subject name'
    reconfigure "https://localhost:$TLS_PORT" "clickhouse-ca = $WORK/foreign/ca.crt"
    wait_until fault_says 'SSL certificate problem'
    reconfigure "https://localhost:$TLS_PORT" 'clickhouse-ca = nowhere.crt'
    wait_until fault_says nowhere.crt
    holds 0

    reconfigure "https://localhost:$TLS_PORT" "$ca"
    holds_all
    [[ ! -e relay.log && ! -s relay.errors ]]
}

@test "credentials come from a file, are read anew, and show nowhere" {
    start_relay pass
    start_sender "$RELAY" 'clickhouse-credentials = login'
    produce j record=10
    wait_until fault_says 'cannot read login'
    echo s3cr >login
    wait_until fault_says 'login must hold one line, USER:PASSWORD'
    echo sender:s3cr >login
    wait_until fault_says 'does not let this user in'
    kstatctl status >status.txt
    printf 'sender:%s\r\n' "$PASSWORD" >login
    holds_all
    run -1 grep -aE 's3cr|sender' kstatd.log status.txt relay.log "/proc/$DAEMON_PID/cmdline" kstat.db*
}

@test "a wrong setting is refused without being repeated" {
    while read -r url words; do
        run -1 --separate-stderr kstatd --config /dev/null --check-config --clickhouse-url "$url"
        contains "$stderr" "$words"
        [[ $stderr != *s3cr* ]]
    done <<'END'
http://me:s3cr@localhost name that in clickhouse-credentials
http://localhost/?password=s3cr name that in clickhouse-credentials
localhost:8123 must be like http://HOST:8123
file:///s3cr must be like
https://:8443 must be like
END
    configure "$SERVER" 'clickhouse-ca = ca.crt'
    run -1 kstatd --config kstatd.conf --check-config
    contains "$output" 'does not start with https://'
    run -1 kstatd --config /dev/null --check-config --clickhouse-url "$SERVER" --clickhouse-database 'a&b'
    contains "$output" 'only letters'
}

@test "rollups wait for a missing table, and those that are refused hold up no others" {
    ch 'RENAME TABLE rollups TO rollups_later'
    start_sender "$SERVER"
    produce good step=60000000000 record=20
    produce bad step=60000000000 record=2
    produce good step=60000000000 record=30
    wait_until fault_says 'apply schema.sql'
    wait_until books 52 0 0

    reconfigure ''
    ch 'RENAME TABLE rollups_later TO rollups'
    ch "ALTER TABLE rollups ADD COLUMN approved UInt8 MATERIALIZED throwIf(job = 'bad')"
    reconfigure "$SERVER"
    wait_until books 2 50 0
    has_faults '["clickhouse_refused"]'
    logged 1 'ClickHouse refuses some rollups'

    ch 'ALTER TABLE rollups DROP COLUMN approved'
    reconfigure "$SERVER"
    holds_all
    has_faults '[]'
}

@test "hostile names and far times arrive as kstatctl shows them, or are counted" {
    local name=$'\'"); DROP TABLE rollups; --\\\n\t}{\x01\x7f\xff\xf0\x9f\x9a\x80\xe2\x80\xa8'
    start_sender "$SERVER"
    produce "$name" name="$name" record=1 name="$(printf %060000d 0)" record=2 name=_Z3addPfi record=3 \
        start=5 record=4 duration=-1 name=untimed record=5
    holds_all
    same "$(ch 'SELECT name, raw_name FROM kernels FINAL FORMAT JSONEachRow' | jq -sc 'sort_by(.name)')" \
        "$(query '.rows | map({name, raw_name}) | sort_by(.name)' kernels)"
    same "$(ch 'SELECT DISTINCT job FROM rollups FORMAT JSONEachRow' | jq -c .job)" "$(query '.rows[0].job' jobs)"
    same "$(ch 'SELECT DISTINCT kernel = reinterpretAsUInt64(SHA256(raw_name)) FROM kernels')" 1
    same "$(ch 'SELECT launches, min_ns, bins, registers FROM rollups WHERE timed = 0')" $'5\t\\N\t[]\t\\N'

    produce future start=4291747140000000000 step=60000000000 record=3
    wait_until books 0 16 2
    same "$(ch 'SELECT max(minute) FROM rollups')" '2105-12-31 23:59:00'
}

@test "a large backlog goes in bounded inserts, with each name once" {
    start_relay pass
    start_sender ''
    produce_shapes 21000 "$(printf '\1%.0s' {1..250})" step=1
    produce days step=86400000000000 start=1700000000000000000 record=110
    wait_until books null null null
    reconfigure "$RELAY"
    holds_all

    same "$(awk '$2 == "kernels" {n += $3} END {print n}' relay.log)" 1
    same "$(awk '$2 == "rollups" {n += $3} END {print n}' relay.log)" 21110

    # The bound is on a batch: its names and its rollups together.
    same "$(awk '{n += $4} n >= 33554432 {print n < 33554432 + 4096} $2 == "rollups" {n = 0}' relay.log)" 1
    relayed 5 'pass rollups'
}

@test "a backlog gets past a proxy that takes only small inserts" {
    start_relay limit
    start_sender "$RELAY"
    produce j step=60000000000 record=40
    holds_all
    relayed 1 'too_large rollups'
}

@test "a user sees their own part of the books" {
    need_users
    start_sender "$SERVER"
    produce_as "$ALICE" hers name=k record=3
    produce ours record=10
    holds_all
    sees "$ALICE" 3 '.rows[0].clickhouse_sent' status
    same "$(ch "SELECT uid FROM rollups WHERE job = 'hers'")" "$ALICE"
}
