# Shared by the tests of libkstat: a puppet (tests/tools/puppet) that records as it is told.

load common

PUPPET=$KSTAT_BUILD/tests/tools/client_puppet

client_setup() {
    common_setup
    unset TORCHELASTIC_RUN_ID OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK
    export TSAN_OPTIONS="${TSAN_OPTIONS:-} die_after_fork=0 atexit_sleep_ms=0"
    PUPPET_PID=
}

setup() {
    client_setup
}

teardown() {
    local status=0
    [[ ! $DAEMON_PID ]] || kill -CONT "$DAEMON_PID"
    [[ ! $PUPPET_PID ]] || end_puppet || status=$?
    common_teardown && return "$status"
}

# start_puppet [NAME=VALUE...]
start_puppet() {
    rm -f commands answers
    mkfifo commands answers
    env "$@" "$PUPPET" <commands >answers 2>puppet.log 3>&- &
    PUPPET_PID=$!
    exec {COMMANDS}>commands {ANSWERS}<answers
}

# await_puppet: fails unless it exits with status 0, and neither it nor a sanitizer printed a word.
await_puppet() {
    local pid=$PUPPET_PID status=0
    PUPPET_PID=
    wait_until has_ended "$pid" || kill -KILL "$pid"
    wait "$pid" || status=$?
    exec {COMMANDS}>&- {ANSWERS}<&-
    same "$(cat "$WORK/puppet.log")" "" && same "$status" 0
}

# Exits without closing the client.
end_puppet() {
    (echo exit >&"$COMMANDS") || true
    await_puppet
}

# ask COMMAND [NUMBER...]: prints the answer.
ask() {
    local answer
    echo "$*" >&"$COMMANDS"
    read -r -t 100 -u "$ANSWERS" answer && echo "$answer"
}

# answers ANSWER COMMAND [NUMBER...]
answers() {
    same "$(ask "${@:2}")" "$1"
}

# tell COMMAND [NUMBER...]: for a command that answers 0.
tell() {
    answers 0 "$@"
}

# open_puppet [NAME=VALUE...]
open_puppet() {
    start_puppet "$@"
    tell open
}

# After a flush, kstatd has exactly what the puppet saw accepted and dropped.
all_is_accounted_for() {
    tell flush 60000
    shows "[$(ask accepted),$(ask accepted-ns),$(ask turned-away)]" \
        '[.rows[0].launches, .rows[0].total_ns, .coverage.dropped]' summary
    answers "$(ask accepted)" stored
    answers "$(ask turned-away)" dropped
}

# takes_under MILLISECONDS COMMAND...
takes_under() {
    local start=${EPOCHREALTIME/[.,]/} took
    "${@:2}"
    took=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
    echo "took $took ms: ${*:2}"
    ((took < $1))
}
