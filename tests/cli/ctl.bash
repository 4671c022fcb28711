# Shared by the tests of kstatctl: launches whose answers are known, and ways to read the answers.

load common

# 2025-06-30T03:12:00Z
T0=1751253120000000000

# produce JOB RANK KEY=VALUE...: see tests/tools/scripted_producer.c. The rank may be empty.
# Sets PRODUCER_PID and PRODUCER_DROPPED.
produce() {
    local result
    result=$(KSTAT_JOB=$1 RANK=$2 "$KSTAT_BUILD/tests/tools/scripted_producer" "${@:3}")
    export PRODUCER_PID=${result% *} PRODUCER_DROPPED=${result#* }
}

# Sets RANK0_PID. A millisecond apart:
#
#   job    rank  GPU  kernel           launches
#   train  0     0    scale(float*)    3 of 1 us with a grid of 4, then 1 of 5 us with one of 8
#   train  0     0    gemm             2 of 20 us, 10 us apart
#   train  1     1    gemm             1 of 30 us
#   serve  none  none tick             5, not timed
produce_sample() {
    produce train 0 gpu=0 block=256 registers=32 shared=0 \
        name=_Z5scalePf start=$((T0 + 1)) duration=1000 grid=4 record=3 duration=5000 grid=8 record=1 \
        name=gemm start=$((T0 + 1000000)) duration=20000 registers=128 achieved=0.2 record=2
    export RANK0_PID=$PRODUCER_PID
    produce train 1 gpu=1 block=256 registers=128 shared=0 grid=8 \
        name=gemm start=$((T0 + 2000000)) duration=30000 record=1
    produce serve '' name=tick start=$((T0 + 3000000)) record=5
}

# ask FILTER ARGUMENT...: kstatctl's JSON through jq.
ask() {
    local json
    json=$(kstatctl --format json "${@:2}") || return
    jq -c "$1" <<<"$json"
}

# on_terminal COMMAND: what it writes to a terminal.
on_terminal() {
    TERM=xterm SHELL=$BASH script --quiet --return --command "$1" /dev/null </dev/null | tr -d '\r'
}
