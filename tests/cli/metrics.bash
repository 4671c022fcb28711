# Shared by the tests of /metrics and /healthz.

load trace

PRODUCER=$KSTAT_BUILD/tests/tools/scripted_producer

setup() {
    common_setup
    ADDRESS=127.0.0.1:$(free_port)
    STAYING=()
}

teardown() {
    [[ ! ${TRACER_PID:-} ]] || stop_tracing
    ((${#STAYING[@]} == 0)) || kill -KILL "${STAYING[@]}" 2>/dev/null || true
    common_teardown
}

start_metered() {
    start_daemon --metrics-listen "$ADDRESS" "$@"
}

# stay ARGUMENT...: a producer that keeps running once its launches are stored.
stay() {
    local said=$WORK/staying.${#STAYING[@]}
    "$PRODUCER" "$@" >"$said" 3>&- &
    STAYING+=($!)
    disown
    wait_until test -s "$said"
}

# get PATH [OPTION...]
get() {
    curl -sS --noproxy '*' --max-time 20 "${@:2}" "http://$ADDRESS$1"
}

# samples NAME [PATTERN]: those in the file "page".
samples() {
    grep -aE "^$1[ {]" page | grep -aE -e "${2:-}"
}

# sum NAME [PATTERN]: empty if there is no such sample.
sum() {
    samples "$@" | awk '{ sum += $NF } END { if (NR) printf "%.12g\n", sum }'
}

scraped_sum_is() {
    get /metrics -f >page && same "$(sum "${@:2}")" "$1"
}

# comes_to VALUE NAME [PATTERN]: scrapes into "page" until that is the sum.
comes_to() {
    wait_until scraped_sum_is "$@" 2>/dev/null || scraped_sum_is "$@"
}

health() {
    get /healthz -w '%{http_code}' | tr '\n' ' '
}

health_has() {
    [[ $(health) == *"$1"* ]]
}

need_prometheus() {
    hash prometheus promtool 2>/dev/null || skip "Prometheus is not installed"
}
