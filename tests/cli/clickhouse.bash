# Shared by the tests of ClickHouse: one real server for a file, and a new database for each test.
# shellcheck disable=SC2034 # The tests read these.

load protocol
load faults

TOOLS=$BATS_TEST_DIRNAME/../tools
SQL=$BATS_TEST_DIRNAME/../../sql/clickhouse
PASSWORD='s3cr:et #1'
START=$(((EPOCHSECONDS / 60 - 90) * 60000000000))

has_clickhouse() {
    PATH=$PATH:/usr/sbin command -v clickhouse-server >/dev/null
}

# ch SQL
ch() {
    local reply status=0
    reply=$(curl -sS --noproxy '*' --fail-with-body --data-binary "$1" \
        "$SERVER/?database=${DATABASE:-default}") || status=$?
    echo "$reply" >&$((status ? 2 : 1))
    return "$status"
}

server_answers() {
    DATABASE='' ch 'SELECT 1' >/dev/null 2>&1
}

start_server() {
    local certs=$BATS_FILE_TMPDIR/certs
    "$TOOLS/clickhouse_server" "$BATS_FILE_TMPDIR/server" "$PORT" "$TLS_PORT" \
        "$certs"/node-localhost.{crt,key} >>"$BATS_FILE_TMPDIR/server.log" 2>&1 3>&- &
    echo $! >"$BATS_FILE_TMPDIR/server.pid"
    disown $!
    wait_until server_answers
}

kill_server() {
    local pid
    pid=$(<"$BATS_FILE_TMPDIR/server.pid")
    kill -KILL "$pid"
    wait_until has_ended "$pid"
}

setup_file() {
    has_clickhouse || return 0
    PORT=$(free_port)
    TLS_PORT=$(free_port)
    export PORT TLS_PORT SERVER=http://127.0.0.1:$PORT
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" "$BATS_FILE_TMPDIR/certs" ca
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" "$BATS_FILE_TMPDIR/certs" node localhost
    start_server
}

teardown_file() {
    ! has_clickhouse || kill_server
}

create_tables() {
    local statement
    while read -r -d ';' statement; do
        ch "$statement"
    done < <(sed 's/--.*//' "$SQL/schema.sql")
}

setup() {
    common_setup
    PRODUCERS=()
    HOLDER=
    has_clickhouse || skip "clickhouse-server is not installed"
    ch "CREATE DATABASE test$BATS_TEST_NUMBER"
    DATABASE=test$BATS_TEST_NUMBER
    create_tables
}

# configure URL [LINE...]
configure() {
    printf '%s\n' "clickhouse-url = $1" "clickhouse-database = $DATABASE" \
        'clickhouse-interval = 40ms' 'probe-timeout = 0s' "${@:2}" >kstatd.conf
}

# start_sender URL [LINE...]
start_sender() {
    configure "$@"
    start_daemon --config "$WORK/kstatd.conf"
}

reloads_exceed() {
    (($(grep -c reloaded kstatd.log) > $1))
}

# It also has what is due rolled up at once, and not within the next second.
reload() {
    local before
    before=$(grep -c reloaded kstatd.log) || true
    kill -HUP "$DAEMON_PID"
    wait_until reloads_exceed "$before"
}

# reconfigure URL [LINE...]
reconfigure() {
    configure "$@"
    reload
}

# start_relay MODE: tests/tools/clickhouse_relay.py, at $RELAY.
start_relay() {
    local port
    port=$(free_port)
    RELAY=http://127.0.0.1:$port
    relay "$1"
    python3 "$TOOLS/clickhouse_relay.py" "$port" "$PORT" 2>relay.errors 3>&- &
    HOLDER=$!
    disown "$HOLDER"
    wait_until grep -q ":$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
}

relay() {
    echo "$1" >relay.new
    mv relay.new relay.mode
}

# relayed TIMES TEXT: at least so often.
relayed() {
    [[ -f relay.log ]] && (($(grep -c "^$2" relay.log) >= $1))
}

# run_job JOB KEY=VALUE...
run_job() {
    KSTAT_JOB=$1 "$KSTAT_BUILD/tests/tools/scripted_producer" name=k gpu=0 duration=700 \
        start="$START" "${@:2}" >/dev/null
}

# produce JOB KEY=VALUE...: and hastens its rollup.
produce() {
    run_job "$@"
    reload
}

# produce_shapes COUNT JOB KEY=VALUE...: one launch of each.
produce_shapes() {
    seq "$1" | sed 's/.*/grid=& record=1/' | KSTAT_JOB=$2 xargs -x -s 1000000 \
        "$KSTAT_BUILD/tests/tools/scripted_producer" name=k gpu=0 duration=700 start="$START" "${@:3}" >/dev/null
    reload
}

# books BACKLOG SENT LOST: with everything rolled up. * stands for any number. This and fault_says
# are polled, so they do without jq, which is slow to start.
books() {
    local status pair
    status=$(kstatctl status --format json) || return
    for pair in pending_launches:0 "clickhouse_backlog:$1" "clickhouse_sent:$2" "clickhouse_lost:$3"; do
        pair=${pair/\*/[0-9]+}
        [[ $status =~ \"${pair/:/\": ?}[^0-9] ]] || return
    done
}

# holds LAUNCHES
holds() {
    same "$(ch 'SELECT sum(launches) FROM rollups FINAL')" "$1"
}

holds_all() {
    wait_until books 0 '*' 0
    same "$(ch 'SELECT sum(launches), sum(total_ns) FROM rollups FINAL FORMAT CSV')" \
        "$(query '.rows[0] | [.launches, .total_ns]' summary | tr -d '[]')"
}

# fault_says TEXT
fault_says() {
    [[ $(kstatctl status --format json) == *'"faults"'*'"message"'*"$1"* ]]
}
