# Shared by the tests of --nodes: an authority, and daemons on loopback that serve over TLS.

load common

CERTS=$BATS_TEST_DIRNAME/../../scripts/kstat-certs
ODD_NODE=$BATS_TEST_DIRNAME/../tools/odd_node.py

setup_file() {
    export PKI=$BATS_FILE_TMPDIR/pki
    "$CERTS" "$PKI" ca
    "$CERTS" "$PKI" node localhost,127.0.0.1
    "$CERTS" "$PKI" admin ops
    export NODE_CERT=$PKI/node-localhost.crt NODE_KEY=$PKI/node-localhost.key
    export KSTAT_TLS_CERT=$PKI/admin-ops.crt KSTAT_TLS_KEY=$PKI/admin-ops.key
    export KSTAT_TLS_CA=$PKI/ca.crt
}

setup() {
    common_setup
    declare -gA PORT=() PID=()
    ODD_PIDS=() NODE_ENV=()
    NODES=
}

teardown() {
    nodes_teardown
}

nodes_teardown() {
    local name status=0
    ((${#ODD_PIDS[@]} == 0)) || kill "${ODD_PIDS[@]}" || true
    for name in "${!PID[@]}"; do
        kill -CONT "${PID[$name]}"
        stop_node "$name" || status=$?
        cat "$name.log"
    done
    common_teardown && return "$status"
}

# on NODE COMMAND...: with that node's own sockets.
on() {
    KSTAT_SOCKET_DIR=$WORK/$1 "${@:2}"
}

is_up_or_ended() {
    has_ended "${PID[$1]}" || on "$1" daemon_answers
}

# start_node NAME [FLAG...]: adds it to $NODES. Another test may take a port first, so it tries more.
start_node() {
    local name=$1
    for _ in 1 2 3; do
        PORT[$name]=$(free_port)
        env "${NODE_ENV[@]}" kstatd --config /dev/null --socket-dir "$name" --db "$name.db" \
            --node-name "$name" --probe-timeout 0s --remote-listen "127.0.0.1:${PORT[$name]}" \
            --tls-cert "$NODE_CERT" --tls-key "$NODE_KEY" --tls-ca "$PKI/ca.crt" "${@:2}" \
            2>>"$name.log" 3>&- &
        PID[$name]=$!
        wait_until is_up_or_ended "$name"
        has_ended "${PID[$name]}" || break
    done
    NODES+=${NODES:+,}$(address_of "$name")
}

# start_node_by_clock NAME LINK: its clock is ahead by the seconds that the link points to.
start_node_by_clock() {
    local NODE_ENV=("LD_PRELOAD=$KSTAT_BUILD/tests/standin/.libs/libclock.so" "STANDIN_CLOCK=$WORK/$2"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
    start_node "$1"
}

# restart_node NAME: on the port that it had.
restart_node() {
    local port=${PORT[$1]} nodes=$NODES
    start_node "$1" --remote-listen "127.0.0.1:$port"
    PORT[$1]=$port NODES=$nodes
}

address_of() {
    echo "127.0.0.1:${PORT[$1]}"
}

stop_node() {
    local pid=${PID[$1]}
    unset "PID[$1]"
    DAEMON_PID=$pid stop_daemon
}

# forget_killed NAME
forget_killed() {
    wait "${PID[$1]}" || true
    unset "PID[$1]"
}

# start_odd NAME MODE [WORD...]: it is not added to $NODES.
start_odd() {
    rm -f "$1.port"
    python3 "$ODD_NODE" "${@:2}" >"$1.port" 2>"$1.log" 3>&- &
    ODD_PIDS+=($!)
    wait_until test -s "$1.port"
    PORT[$1]=$(<"$1.port")
}

# spread JOB FILE...: deals the files out to the nodes a, b and c, and gives all to the local daemon.
spread() {
    local file nodes=(a b c) n=0
    for file in "${@:2}"; do
        on "${nodes[n++ % 3]}" kstatctl import --job "$1" "$file" >/dev/null
    done
    [[ ! $DAEMON_PID ]] || kstatctl import --job "$1" "${@:2}" >/dev/null
}

# spread_job JOB [OPTION...]: the same for a made-up one.
spread_job() {
    python3 "$BATS_TEST_DIRNAME/../tools/make_job.py" "$@"
    spread "$1" "$1"/rank-*.json
}

start_three() {
    start_node a
    start_node b
    start_node c
}

# across JQ_FILTER COMMAND [OPTION...]
across() {
    query "$@" --nodes "$NODES"
}

# sign STEM SUBJECT DAYS USAGE: a certificate that the script would not make, from its authority.
sign() {
    openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "$2" \
        -keyout "$1.key" 2>/dev/null |
        openssl x509 -req -CA "$PKI/private/ca.crt" -CAkey "$PKI/private/ca.key" -days "$3" \
            -set_serial "$SRANDOM" -out "$1.crt" -extfile <(
                echo "extendedKeyUsage = $4"
                echo "subjectAltName = IP:127.0.0.1"
            ) 2>/dev/null
}

# holding STEM COMMAND...: with that certificate.
holding() {
    KSTAT_TLS_CERT=$1.crt KSTAT_TLS_KEY=$1.key "${@:2}"
}
