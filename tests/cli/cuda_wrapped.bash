# Shared by the tests of <kstat/cuda.h>: the Driver API program with its launches wrapped.
# shellcheck disable=SC2034 # the tests and client.bash read these

load cuda

PUPPET=$KSTAT_BUILD/tests/tools/cuda_wrapped
HOUR=3600000000000

# start_wrapped [NAME=VALUE...]
start_wrapped() {
    start_daemon
    start_puppet "$@"
}

# launches_are VALUE JQ_FILTER: the filter gets the stored launches, in order of start.
launches_are() {
    same "$(kstatctl export --format json | jq -c "sort_by(.start_ns) | $2")" "$1"
}

# flushed_are VALUE JQ_FILTER
flushed_are() {
    tell flush
    launches_are "$@"
}

# tally_is TIMED UNTIMED DROPPED
tally_is() {
    launches_are "[$1,$2]" '[map(select(.duration_ns)), map(select(.duration_ns | not)) | length]'
    shows "$3" .coverage.dropped summary
}
