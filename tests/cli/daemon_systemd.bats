#!/usr/bin/env bats
# What kstatd tells systemd, over a real datagram socket, and what it writes to the journal.

load trace

teardown() {
    [[ ! ${TRACER_PID:-} ]] || stop_tracing
    [[ ! ${LISTENER_PID:-} ]] || kill "$LISTENER_PID"
    common_teardown
}

# Each message becomes a line of the file "told", with "|" between its assignments.
listen() {
    grep -q '^#define HAVE_LIBSYSTEMD' "$KSTAT_BUILD/config.h" || skip "built without libsystemd"
    python3 -u -c '
import socket
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind("notify")
while True:
    print(manager.recv(4096).decode().replace("\n", "|"))' >told 3>&- &
    LISTENER_PID=$!
    wait_until test -S notify
    export NOTIFY_SOCKET=$WORK/notify
}

# told_at_least COUNT PATTERN
told_at_least() {
    (($(grep -c "$2" told) >= $1))
}

is_fed() {
    wait_until told_at_least $(($(grep -c WATCHDOG=1 told) + 4)) WATCHDOG=1
}

# Once this has come through, so has everything that was sent before.
mark() {
    python3 -c 'import socket, sys
socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(sys.argv[1].encode(), "notify")' "$1"
    wait_until grep -qx "$1" told
}

@test "systemd hears of the start, a good and a bad reload, and the stop" {
    listen
    : >kstatd.conf
    start_daemon --config kstatd.conf
    kill -HUP "$DAEMON_PID"
    wait_until told_at_least 2 ^READY=1
    echo nonsense >kstatd.conf
    kill -HUP "$DAEMON_PID"
    wait_until told_at_least 3 ^READY=1
    stop_daemon
    wait_until told_at_least 1 ^STOPPING=1
    same "$(grep -v ^EXTEND told | sed -E 's/=[0-9]{2,}$/=N/; s/version [^ ]+ //; s/:1: .*//')" \
        "STATUS=Opening the database
READY=1|STATUS=serves $WORK/kstat.db on $WORK/run
RELOADING=1|MONOTONIC_USEC=N
READY=1|STATUS=serves $WORK/kstat.db on $WORK/run
RELOADING=1|MONOTONIC_USEC=N
READY=1|STATUS=the old settings stay: kstatd.conf
STOPPING=1|STATUS=Stopping"
}

@test "a slow start asks for more time, and one that fails says why and is never ready" {
    start_daemon
    listen
    run -1 kstatd --config /dev/null --socket-dir other --db kstat.db
    wait_until told_at_least 1 '^STATUS=.*in use by another kstatd'
    told_at_least 2 '^EXTEND_TIMEOUT_USEC=120000000$'
    run ! grep -q READY told
}

@test "the watchdog is fed while writes fail, and not while the writer is stuck" {
    listen
    WATCHDOG_USEC=400000 start_daemon
    is_fed
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >one

    prlimit --pid "$DAEMON_PID" --fsize=4096:
    same "$(ingest one)" "$(ack 2 0)"
    wait_until told_at_least 1 '^STATUS=cannot write'
    is_fed
    prlimit --pid "$DAEMON_PID" --fsize=unlimited:

    start_tracing writer -e trace=pwrite64 -e inject=pwrite64:delay_enter=100s
    : >kstatd.log
    ingest one >/dev/null 3>&- &
    local sender=$!
    wait_until grep -q 'the writer is stuck' kstatd.log
    mark stuck
    sleep 0.4 # one period of the watchdog, in which nothing may come
    mark still
    same "$(sed -n '/^stuck$/,/^still$/p' told | grep -c WATCHDOG)" 0
    stop_tracing
    wait "$sender"
    is_fed
}

# children_with ARGUMENT: their folders in /proc.
children_with() {
    local stat
    grep -ls "^[0-9]* ([^)]*) . $DAEMON_PID " /proc/[0-9]*/stat | while read -r stat; do
        ! grep -qz -e "$1" "${stat%/*}/cmdline" || echo "${stat%/*}"
    done | grep .
}

@test "neither a child nor a private daemon can speak for the service" {
    listen
    kstatctl run --db private.db -- true
    mark end
    same "$(cat told)" end

    LD_LIBRARY_PATH=$KSTAT_BUILD/tests/standin/.libs STANDIN_INIT=hang WATCHDOG_USEC=9000000 \
        start_daemon
    store 1 "$(kernel 1 _Z3addPfi)"
    for kind in probe demangle; do
        [[ $kind == probe ]] || ((EUID == 0)) ||
            skip "only root can read the environment of the demangler, which is not dumpable"
        wait_until children_with $kind
        same "$(grep -zoE '^(NOTIFY|WATCHDOG|STANDIN_INIT)' "$(children_with $kind)/environ" |
            tr -d '\0')" STANDIN_INIT
    done
}

@test "lines carry their priority only if standard error is the journal" {
    touch journal
    JOURNAL_STREAM=$(stat -c %d:%i journal)
    export JOURNAL_STREAM
    kstatd --config missing 2>>journal || true
    same "$(cat journal)" "<3>cannot read missing: No such file or directory"
    run -1 kstatd --config missing
    same "$output" "kstatd: cannot read missing: No such file or directory"
}
