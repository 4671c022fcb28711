#!/usr/bin/env bats
# The port of /metrics, which anyone may reach.

load metrics

# be_rude KIND COUNT
be_rude() {
    python3 "$BATS_TEST_DIRNAME/../tools/rude_http.py" "${ADDRESS#*:}" "$@" >"$1" 3>&- &
    STAYING+=($!)
    wait_until test -s "$1"
}

descriptors() {
    find "/proc/$DAEMON_PID/fd" -mindepth 1 -lname 'socket:*' 2>/dev/null | wc -l
}

descriptors_are() {
    test "$(descriptors)" "$@"
}

@test "there is no port unless it is asked for, and one that cannot be had is told" {
    start_daemon
    run -1 grep -qx metrics "/proc/$DAEMON_PID"/task/*/comm
    run -1 grep -q libmicrohttpd "/proc/$DAEMON_PID/maps"
    stop_daemon

    start_metered
    grep -qx metrics "/proc/$DAEMON_PID"/task/*/comm
    run -1 kstatd --config /dev/null --socket-dir other --db other.db --metrics-listen "$ADDRESS"
    contains "$output" "metrics-listen: cannot listen on $ADDRESS: Address already in use"
    : | kstatd --private --socket-dir other --db other.db --metrics-listen "$ADDRESS"
    run ! kstatd --config /dev/null --socket-dir other --db other.db --metrics-listen 127.0.0.1:99999
    contains "$output" "metrics-listen"
}

@test "a libmicrohttpd that cannot be loaded is named, and matters only with the port" {
    : >libmicrohttpd.so.12
    LD_LIBRARY_PATH=$WORK run -0 kstatd --version
    LD_LIBRARY_PATH=$WORK run -1 kstatd --config /dev/null --socket-dir run --db kstat.db --metrics-listen "$ADDRESS"
    contains "$output" "install libmicrohttpd for metrics-listen"
}

@test "it speaks HTTP, and refuses what is not one of its two pages" {
    start_metered
    contains "$(get /metrics -I)" "Content-Type: text/plain; version=0.0.4"
    contains "$(get '/metrics?x=1' --http1.0)" 'kstat_build_info{version="'
    same "$(get / -w '%{http_code}')" $'kstatd answers GET /metrics and GET /healthz\n404'
    same "$(get /metrics -o /dev/null -w '%{http_code}' -X POST -H 'Content-Length: 9999999999')" 405
    same "$(get /metrics -o /dev/null -w '%{http_code}' -H "X: $(printf %020000d 0)")" 431
    stop_daemon

    start_metered --read-only
    same "$(health)" "ok 200"
    comes_to 0 kstat_clients
}

@test "silent, slow and deaf connections are few and short, and hold up neither scrapes nor ingest" {
    start_metered --metrics-kernels 2000
    local before pid padding script=()
    printf -v padding %0200d 0
    before=$(descriptors)
    for i in {1..1000}; do
        script+=("name=$i$padding" record=1)
    done
    prlimit --pid "$DAEMON_PID" --nofile=100
    be_rude silent 200
    wait_until descriptors_are -ge $((before + 30))
    "$PRODUCER" "${script[@]}"
    comes_to 1000 kstat_launches_total
    be_rude slow 4
    be_rude deaf 40
    same "$(health)" "ok 200"
    descriptors_are -le $((before + 33))

    wait_until descriptors_are -le "$before"
    for pid in "${STAYING[@]}"; do
        wait "$pid"
    done
}

@test "many scrapes at once are all answered, and open connections do not delay a stop" {
    start_metered
    same "$(get '/healthz?[1-100]' --parallel --parallel-immediate --parallel-max 100 2>/dev/null | grep -cx ok)" 100
    be_rude silent 10
    local began=$SECONDS
    stop_daemon
    ((SECONDS - began < 8))
}
