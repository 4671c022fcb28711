# Shared by the tests that watch, or tamper with, the daemon's system calls.

load protocol

teardown() {
    [[ ! ${TRACER_PID:-} ]] || stop_tracing
    common_teardown
}

# is_traced_or_refused THREAD_FOLDER...
is_traced_or_refused() {
    has_ended "$TRACER_PID" || ! grep -qs '^TracerPid:.0$' "${@/%//status}"
}

# start_tracing THREADS OPTION...: those whose names match, into the file "trace".
start_tracing() {
    local threads
    command -v strace >/dev/null || skip "strace is not installed"
    mapfile -t threads < <(grep -lx "$1" "/proc/$DAEMON_PID"/task/*/comm | sed 's|/comm$||')
    strace -qq -y -o trace -p "${threads[*]##*/}" "${@:2}" 2>strace.log 3>&- &
    TRACER_PID=$!
    wait_until is_traced_or_refused "${threads[@]}"
    if has_ended "$TRACER_PID"; then
        TRACER_PID=
        grep -q 'not permitted' strace.log
        skip "this user may not trace the daemon"
    fi
}

stop_tracing() {
    kill "$TRACER_PID"
    wait "$TRACER_PID" || true
    TRACER_PID=
}
