# Shared by the bats tests: the programs under test, a private daemon and the recordings.

bats_require_minimum_version 1.5.0

: "${KSTAT_BUILD:?set it to the build folder, or run scripts/test}"
PATH=$KSTAT_BUILD:$PATH

# Each test has its own folder. It is not under bats's own, since a socket's path must be short.
common_setup() {
    unset KSTAT_JOB KSTAT_DISABLE KSTAT_BUFFER_SIZE SLURM_JOB_ID SLURM_PROCID RANK NO_COLOR COLUMNS
    WORK=$(mktemp -d /tmp/kstat-test.XXXXXX)
    cd "$WORK" || return
    export KSTAT_SOCKET_DIR=$WORK/run
    DAEMON_PID=
}

common_teardown() {
    local status=0
    if [[ $DAEMON_PID ]]; then
        kill -CONT "$DAEMON_PID"
        stop_daemon || status=$?
    fi
    [[ ! -f $WORK/kstatd.log ]] || cat "$WORK/kstatd.log"
    cd / && rm -rf "$WORK"
    return "$status"
}

setup() {
    common_setup
}

teardown() {
    common_teardown
}

# wait_until COMMAND...: tries it for up to 30 seconds.
wait_until() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "timed out waiting for: $*" >&2
            return 1
        fi
        sleep 0.02
    done
}

daemon_answers() {
    kstatctl status >/dev/null 2>&1
}

# start_daemon [FLAG...]: serves $WORK/kstat.db on $KSTAT_SOCKET_DIR, logging to kstatd.log.
start_daemon() {
    kstatd --config /dev/null --socket-dir "$KSTAT_SOCKET_DIR" --db "$WORK/kstat.db" "$@" \
        2>>"$WORK/kstatd.log" 3>&- &
    DAEMON_PID=$!
    wait_until daemon_answers
}

# A main thread can be a zombie while others run on.
has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1"/task/*/status
}

# Fails unless the daemon exits with status 0, which is also how a sanitizer's report is noticed.
stop_daemon() {
    local pid=$DAEMON_PID
    DAEMON_PID=
    kill -TERM "$pid"
    wait_until has_ended "$pid" || kill -KILL "$pid"
    wait "$pid"
}

kill_daemon() {
    kill -KILL "$DAEMON_PID"
    wait "$DAEMON_PID" 2>/dev/null || true
    DAEMON_PID=
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] && return
    printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
    return 1
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\n              in: %s\n' "$2" "$1" >&2
    return 1
}

# query JQ_FILTER COMMAND [OPTION...]
query() {
    kstatctl --format json "${@:2}" | jq -c "$1"
}

# shows VALUE JQ_FILTER COMMAND [OPTION...]
shows() {
    same "$(query "${@:2}")" "$1"
}

# field KEY: the first value of that key in the JSON on standard input, as it is written there.
# jq would round a time in nanoseconds to a double.
field() {
    grep -oE "\"$1\": ?(\"([^\"\\\\]|\\\\.)*\"|[^],} ]+)" | sed -nE "1s/^\"$1\": ?//p"
}

# skip_if_sanitized REASON [KINDS]: KINDS is a pattern such as 'a|t'.
skip_if_sanitized() {
    if nm "$KSTAT_BUILD/kstatd" | grep -qE "__(${2:-a|t|ub})san_"; then
        skip "$1"
    fi
}

# A loopback port that nothing has now. It is below the range that the kernel hands out by itself.
free_port() {
    local port
    while port=$((10000 + SRANDOM % 20000)); grep -qsi "^ *[0-9]*: [0-9a-f]*:$(printf %04x $port) " /proc/net/tcp{,6}; do
        continue
    done
    echo "$port"
}

# make_job JOB [OPTION...]: imports a made-up training job, whose traces stay in the folder JOB.
make_job() {
    python3 "$BATS_TEST_DIRNAME/../tools/make_job.py" "$@"
    kstatctl import "$1" >/dev/null
}

need_corpus() {
    [[ -d ${KSTAT_CORPUS:-} ]] || skip "KSTAT_CORPUS does not name a folder of real recordings"
}
