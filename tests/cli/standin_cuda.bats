#!/usr/bin/env bats
# The stand-in for libcuda refuses what the driver's documentation forbids. Without that, the tests
# that rely on it would prove less than they say.

load cuda

# breaks RULE COMMAND...
breaks() {
    ulimit -c 0
    ASAN_OPTIONS=handle_abort=0 STANDIN_VIOLATIONS=$WORK/expected run "$CUDA_PROGRAM" \
        < <(printf '%s\n' "${@:2}")
    same "$status" 134
    contains "$(tail -n 1 expected)" "$1"
}

@test "events that keep the rules work" {
    play "event new" "event query" launch "event record" sync "event query" "graph 2 3"
}

@test "an event must stay out of a graph capture" {
    breaks "joins a graph capture" "event new" capture "event record"
    breaks "joins a graph capture" "event new" capture "stream legacy" "event record"
    breaks "not in relaxed mode" "event new" "event record" capture "event query"
}

@test "an event belongs to its context" {
    breaks "different contexts" "event new" create "event record"
    breaks "destroyed context" create "event new" destroy "event query"
    breaks "destroyed context" "event new" reset "device 0" "event record"
}
