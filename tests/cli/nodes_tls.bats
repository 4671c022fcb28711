#!/usr/bin/env bats
# Who gets in by the TLS port, and what they may ask.

load users
load nodes

# refused_as STEM WORDS
refused_as() {
    run -1 holding "$1" kstatctl status --nodes "$NODES"
    contains "$output" "$NODES: $2"
}

# stock REQUEST [STEM]: asks node a with nng's own TLS transport.
stock() {
    echo "$1" >request
    cat "${2:-$PKI/admin-ops}".{crt,key} >identity.pem
    NNG_CA=$PKI/ca.crt NNG_IDENTITY=identity.pem \
        "$KSTAT_BUILD/tests/tools/nng_ask" "tls+tcp://localhost:${PORT[a]}" request
}

@test "no port is open until one is configured, and none without all three files" {
    start_daemon
    local inodes
    inodes=$(readlink "/proc/$DAEMON_PID"/fd/* | sed -nE 's/^socket:\[(.*)\]/ \1 /p')
    run -1 grep -sF "$inodes" /proc/net/tcp /proc/net/tcp6

    for mode in --check-config "--db=other.db"; do
        run -1 kstatd --config /dev/null --socket-dir other --remote-listen 127.0.0.1:1 "$mode" \
            --tls-cert "$NODE_CERT" --tls-key "$NODE_KEY"
        contains "$output" "remote-listen needs tls-ca, since there is no plain-text mode"
    done
}

@test "bad files and addresses are named" {
    checked() {
        run -1 kstatd --config /dev/null --check-config --remote-listen 127.0.0.1:1 \
            --tls-cert "$NODE_CERT" --tls-key "$NODE_KEY" --tls-ca "$PKI/ca.crt" "${@:2}"
        contains "$output" "$1"
    }
    checked "gone.crt as the TLS certificate: No such file" --tls-cert gone.crt
    checked "it is not a PEM certificate" --tls-cert "$NODE_KEY"
    checked "it belongs to another certificate" --tls-key "$KSTAT_TLS_KEY"
    checked "it is not a PEM key" --tls-key "$NODE_CERT"
    checked "it is not a PEM file of certificates" --tls-ca "$NODE_KEY"
    for key in remote-listen metrics-listen; do
        echo "$key = 15783" >bad.conf
        run -1 kstatd --check-config --config bad.conf
        contains "$output" "bad.conf:1: $key must be like 0.0.0.0:1578"
    done
    openssl pkey -in "$NODE_KEY" -aes128 -passout pass:secret -out locked.key
    checked "it needs a password" --tls-key locked.key

    start_node a
    run -1 kstatd --config /dev/null --socket-dir b --db b.db --remote-listen "$NODES" \
        --tls-cert "$NODE_CERT" --tls-key "$NODE_KEY" --tls-ca "$PKI/ca.crt"
    contains "$output" "remote-listen: cannot listen on $NODES: Address already in use"
}

@test "kstatctl needs all three files, and only with --nodes" {
    KSTAT_TLS_KEY='' run -2 kstatctl kernels --nodes localhost:1
    contains "$output" "--nodes needs --tls-key or \$KSTAT_TLS_KEY"
    run -2 kstatctl kernels --tls-ca "$KSTAT_TLS_CA"
    run -2 kstatctl kernels --nodes localhost:1 --db x.db
    for name in pause resume "purge --job x" "import x" "backup x"; do
        # shellcheck disable=SC2086
        run -2 kstatctl $name --nodes localhost:1
        contains "$output" "--nodes does not apply"
    done
}

@test "a stock nng socket can ask, but cannot change anything or send launches" {
    start_node a
    on a make_job train --ranks 1 --steps 1
    same "$(stock '{"op": "kernels", "filter": {"kernel": "adam"}}' | jq -c '[.node, .rows[0].stats.launches]')" '["a",1]'
    for op in '"pause"' '"resume"' '"backup"' '"purge", "confirm": true, "filter": {"job": "train"}'; do
        same "$(stock "{\"op\": $op}" | jq -r .error.code)" refused
    done
    same "$(stock KSTB | jq -r .error.code)" bad_request
    on a shows '[19,0]' '.rows[0] | [.stored_launches, .pauses]' status
}

@test "without a certificate, or without TLS, there is no greeting" {
    start_node a
    for version in -tls1_2 -tls1_3; do
        run timeout 20 openssl s_client -quiet -connect "$NODES" "$version" </dev/null
        contains "$output" alert
        [[ $output != *SP* ]]
    done
    wait_until grep -q "no remote queries for 127.0.0.1: it has no certificate" a.log

    exec 4<>"/dev/tcp/127.0.0.1/${PORT[a]}"
    printf '\0SP\0\0\x30\0\0' >&4
    run -1 grep -ac SP <&4
    same "$(grep -c "no remote queries" a.log)" 1
}

@test "an expired, a foreign and a node's own certificate cannot ask" {
    start_node a
    sign expired /CN=ops -1 clientAuth
    refused_as expired "it refused our certificate, which has expired"

    "$CERTS" foreign ca
    "$CERTS" foreign admin ops
    refused_as foreign/admin-ops "it refused our certificate, which is not from its CA"
    refused_as "$PKI/node-localhost" "it refused our certificate, which is not for that use"
    run -0 kstatctl status --nodes "$NODES"
}

@test "a node with an expired, a foreign, a misnamed or an asker's certificate is not believed" {
    sign expired /CN=node -1 serverAuth
    sign asker /CN=uid:7 1 clientAuth
    "$CERTS" foreign ca
    "$CERTS" foreign node 127.0.0.1
    "$CERTS" "$PKI" node gpu017
    start_node good
    for stem in expired foreign/node-127.0.0.1 "$PKI/node-gpu017" asker; do
        start_node "${stem##*/}" --tls-cert "$stem.crt" --tls-key "$stem.key"
    done
    run -3 kstatctl status --nodes "$NODES" --format json
    same "$(jq -r '.coverage.missing_nodes[] | "\(.cause): \(.reason)"' <<<"$output")" "\
untrusted: its certificate has expired
untrusted: its certificate is not from our CA
untrusted: its certificate is for another name
untrusted: its certificate is not for serving"
    on expired shows '["certificate"]' '[.rows[0].faults[].name]' status

    run -1 kstatctl status --nodes "localhost:${PORT[node-gpu017]}"
    contains "$output" "its certificate is for another name"
    run -0 kstatctl status --nodes "localhost:${PORT[good]}"
}

@test "a node whose certificate could also ask is warned of" {
    sign both /CN=node 30 serverAuth,clientAuth
    start_node a --tls-cert both.crt --tls-key both.key
    start_node b
    grep -q "both.crt is not for serving only" a.log
    run -1 grep "serving only" b.log
}

@test "uid:N sees that user's processes, and is no administrator even as root" {
    start_node a --admin-group 0
    on a make_job mine --ranks 1 --steps 1
    "$CERTS" "$PKI" user "$EUID" "$ALICE"
    same "$(holding "$PKI/uid-$EUID" across '[.rows[].job]' jobs)" '["mine"]'
    same "$(holding "$PKI/uid-$EUID" across '.rows[0].clients' status)" null
    same "$(holding "$PKI/uid-$ALICE" across '.rows' jobs --user "$EUID")" '[]'
    same "$(holding "$PKI/uid-$ALICE" across '.rows[0].stored_launches' status)" 0
    run -0 holding "$PKI/uid-$ALICE" kstatctl export --format csv --nodes "$NODES"
    [[ $output != *mine* && $output != *adam* ]]
    run -1 holding "$PKI/uid-$EUID" kstatctl sql "SELECT 1" --nodes "$NODES"

    need_users
    on a produce_as "$ALICE" hers name=k record=3
    same "$(holding "$PKI/uid-$EUID" across '[.rows[].job]' jobs)" '["mine"]'
    same "$(holding "$PKI/uid-$ALICE" across '[.rows[].job]' jobs)" '["hers"]'
    same "$(across '[.rows[].job] | sort' jobs)" '["hers","mine"]'
}

@test "a name that is nearly uid:N is refused, and not made an administrator" {
    start_node a
    for subject in uid: uid:alice "uid: 7" UID:7 uid=7 uid:-1 uid:4294967296 uid:7/CN=uid:8; do
        sign near "/CN=$subject" 1 clientAuth
        refused_as near "it says: the common name of your certificate is nearly uid:N"
    done
    sign both /CN=ops/CN=uid:7 1 clientAuth
    same "$(holding both across '.rows[0].clients' status)" null
    sign other /CN=uidaho 1 clientAuth
    same "$(holding other across '.rows[0].clients' status)" 0
}

@test "a cursor of a local user is of no use from elsewhere" {
    start_node a
    on a make_job train --ranks 2 --steps 100
    "$CERTS" "$PKI" user "$EUID"
    echo '{"op": "launches"}' >first
    cursor=$("$KSTAT_BUILD/tests/tools/nng_ask" a/query.sock first | sed -n 1p | jq -e .next)
    same "$(stock "{\"op\": \"next\", \"cursor\": $cursor}" "$PKI/uid-$EUID" | jq -r .error.code)" expired
}

@test "a reload takes a renewed certificate and a revocation, and keeps the old when it fails" {
    cp -r "$PKI" own
    "$CERTS" own admin leaver
    "$CERTS" --days 3 own node 127.0.0.1
    start_node a --tls-ca own/ca.crt --tls-cert own/node-127.0.0.1.crt --tls-key own/node-127.0.0.1.key
    faults_are() {
        on a shows "$1" '[.rows[0].faults[].name]' status
    }
    faults_are '["certificate"]'
    holding own/admin-leaver kstatctl status --nodes "$NODES"

    echo damaged >own/node-127.0.0.1.key
    kill -HUP "${PID[a]}"
    wait_until faults_are '["config","certificate"]'
    kstatctl status --nodes "$NODES"

    "$CERTS" own node 127.0.0.1
    "$CERTS" own revoke own/admin-leaver.crt
    kill -HUP "${PID[a]}"
    wait_until faults_are '[]'
    refused_as own/admin-leaver "it refused our certificate, which has been revoked"
    kstatctl status --nodes "$NODES" --tls-ca own/ca.crt
}

@test "connections that never speak keep nobody out, are bounded, and do not delay a stop" {
    start_node a
    threads_below() {
        (($(grep -lx kstat-remote "/proc/${PID[a]}"/task/*/comm | wc -l) < $1))
    }
    start_odd crowd crowd "${PORT[a]}" 200
    same "$(across '.rows[0].node' status --timeout 20s)" '"a"'
    wait_until threads_below 65
    run -1 threads_below 1

    local began=$SECONDS
    stop_node a
    ((SECONDS - began < 5))
}

@test "a user holds 16 connections, all users 48, and administrators still get their 16" {
    start_node a
    "$CERTS" "$PKI" user 1001 1002 1003 1004
    let_in() {
        holding "$PKI/$1" start_odd guests guests "${PORT[a]}" "$2"
        same "${PORT[guests]}" "$3"
    }
    let_in uid-1001 17 16
    refused_as "$PKI/uid-1001" "it says: it has as many remote connections as it takes"
    let_in uid-1002 16 16
    let_in uid-1003 16 16
    let_in uid-1004 1 0
    let_in admin-ops 17 16

    kill "${ODD_PIDS[0]}"
    ODD_PIDS=("${ODD_PIDS[@]:1}")
    wait_until holding "$PKI/uid-1004" kstatctl status --nodes "$NODES" 2>/dev/null
}

# plain STEM SUBJECT ISSUER [EXTENSION]: as an operator would make it with openssl alone.
plain() {
    openssl req -new -key rsa.key -subj "$2" |
        openssl x509 -req -CA "$3.crt" -CAkey "$3.key" -set_serial "$SRANDOM" -days 30 \
            -out "$1.crt" -extfile <(echo "${4:-}") 2>/dev/null
    ln -s rsa.key "$1.key"
}

@test "a site's own certificates do: RSA, with only a common name, from an intermediate CA" {
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=root -keyout root.key -out root.crt 2>/dev/null
    openssl genrsa -out rsa.key 2048
    plain middle /CN=middle root basicConstraints=CA:true
    plain node /O=site/CN=localhost middle
    plain user "/O=site/CN=uid:$ALICE" middle
    plain outsider /CN=ops root
    cat middle.crt >>node.crt
    start_node a --tls-cert node.crt --tls-key node.key --tls-ca middle.crt
    grep -q "node.crt is not for serving only" a.log

    NODES=localhost:${PORT[a]}
    for ca in root middle; do
        same "$(holding user across '.rows[0] | [.node, .clients]' status --tls-ca "$ca.crt")" '["a",null]'
    done
    KSTAT_TLS_CA=root.crt refused_as outsider "it refused our certificate, which is not from its CA"
    NODES=$(address_of a) KSTAT_TLS_CA=root.crt refused_as user "its certificate is for another name"
}

@test "a connection that never speaks is hung up on" {
    start_node a
    exec 4<>"/dev/tcp/127.0.0.1/${PORT[a]}"
    timeout 30 cat <&4
}

@test "the script keeps keys private, and refuses what would do harm" {
    same "$(stat -c %a "$PKI"/{private,admin-ops.key,admin-ops.crt,ca.crt} | xargs)" "700 600 644 644"
    run -1 "$CERTS" "$PKI" ca
    contains "$output" "has an authority already"
    run -1 "$CERTS" nowhere node a
    run -1 "$CERTS" "$PKI" user no-such-user
    run -1 "$CERTS" "$PKI" revoke /dev/null
    for bad in "admin uid:7" "admin ../x" "node gpu[1-4]" "node a/CN=b" "node ," "node" "sign x"; do
        # shellcheck disable=SC2086
        run -2 "$CERTS" "$PKI" $bad
    done
}
