# Shared by the tests of the injection: the stand-in for libcupti (tests/standin/libcupti.h has its
# settings) lies beside the one for libcuda, so the loader finds it first.

load cuda

INJECTION=$KSTAT_BUILD/.libs/libkstat-inject.so
# shellcheck disable=SC2034 # for the tests
PROFILED=$KSTAT_BUILD/tests/tools/cuda_profiled

# standin_cupti MAJOR: the path of the stand-in with the soname of CUPTI 11 or 12.
standin_cupti() {
    echo "$KSTAT_BUILD/tests/standin/cupti/$1/.libs/libcupti.so.$1"
}

inject_setup() {
    cuda_setup
    unset KSTAT_{CUPTI,GRAPHS,DUTY} STANDIN_CUPTI{,_FAIL,_DUMPS,_SLOW}
    export CUDA_INJECTION64_PATH=$INJECTION STANDIN_CUPTI_LOG=$WORK/cupti.log
}

setup() {
    inject_setup
}

# eventually VALUE JQ_FILTER COMMAND [OPTION...]
eventually() {
    wait_until shows "$@" 2>/dev/null || shows "$@"
}

CAUSES='[.coverage.holes[].cause]'
# shellcheck disable=SC2034 # for the tests
COUNTS='[.rows[0].launches, .coverage.dropped]'

# kernels_are enable|disable: what CUPTI was last told about kernels.
kernels_are() {
    [[ $(grep ' 10$' "$STANDIN_CUPTI_LOG" | tail -n 1) == "$1 10" ]]
}

# hole CAUSE KEY: first_ns or last_ns of that cause's holes, exactly.
hole() {
    kstatctl --format json summary | grep -o "\"cause\": \"$1\"[^}]*" | field "$2"
}

# not_captured WORDS: the one process has a gap, and a note with those words.
not_captured() {
    eventually '["not_capturing"]' "$CAUSES" summary
    contains "$(query '.rows[0].note' processes)" "$1"
}
