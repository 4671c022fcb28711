#!/usr/bin/env bats
# monitoring/ against a real Prometheus, which scrapes four nodes:
#   a, b  run the job "train", whose GPU 4 is slow, and on a also an idle and a paused job
#   c     has dropped launches, and cannot write
#   d     is down

load metrics

MONITORING=$BATS_TEST_DIRNAME/../../monitoring

ask() {
    python3 "$BATS_TEST_DIRNAME/../tools/ask_prometheus.py" "$PROMETHEUS_PORT" "$@"
}

# finds LINES EXPR LABEL...
finds() {
    [[ $(ask query "${@:2}" 2>/dev/null) == "$1" ]]
}

# start_node NAME: from here on it is the daemon of the helpers.
start_node() {
    export KSTAT_SOCKET_DIR=$WORK/$1
    ADDRESS=127.0.0.1:$(free_port)
    start_metered --db "$1.db" --config "$1.conf"
    echo "$DAEMON_PID" >>daemons
    echo "{targets: ['$ADDRESS'], labels: {instance: $1}}," >>targets
}

# train GPU COMPUTE_MS: the ranks that are fast wait for the slow one, so all are equally busy.
train() {
    KSTAT_JOB=train stay "gpu=$1" block=256 registers=64 shared=0 achieved=0.4 \
        name=gemm "duration=${2}000000" record=20 \
        name=ncclDevKernel_AllReduce_Sum_bf16_RING_LL "duration=$((14 - $2))000000" record=20 repeat=50
}

# The example as it is, but for its targets, and fast.
start_prometheus() {
    {
        echo 'global: {evaluation_interval: 200ms}'
        sed -e "s|- rules.yml|- $MONITORING/rules.yml|; s/30s/200ms/; /- targets:/d; /gpu00/d" \
            -e "s/static_configs:/& [$(tr -d '\n' <targets)]/" "$MONITORING/prometheus.yml"
    } >prometheus.yml
    PROMETHEUS_PORT=$(free_port)
    prometheus --config.file prometheus.yml --storage.tsdb.path tsdb \
        --web.listen-address "127.0.0.1:$PROMETHEUS_PORT" 2>prometheus.log 3>&- &
    STAYING+=($!)
    disown
}

# bats cannot skip from here, so each test does.
setup_file() {
    hash prometheus promtool 2>/dev/null || return 0
    common_setup
    STAYING=()
    touch {b,c}.conf
    echo 'metrics-expire = 1s' >a.conf
    start_node a
    train 1 10
    train 2 10
    KSTAT_JOB=idle stay gpu=5 name=k record=1 hold=1
    KSTAT_JOB=paused stay gpu=6 name=k record=1 pause=1 hold=1
    start_node b
    train 3 10
    train 4 13
    start_node c
    echo "{targets: ['127.0.0.1:$(free_port)'], labels: {instance: d}}" >>targets
    start_prometheus
    export WORK PROMETHEUS_PORT
    wait_until finds $'a\nb\nc' 'kstat_healthy == 1' instance

    KSTAT_BUFFER_SIZE=64K "$PRODUCER" name=k flood=200000
    echo 'no-such-key = 1' >c.conf
    kill -HUP "$DAEMON_PID"
    prlimit --pid "$DAEMON_PID" --fsize=4096:
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >one
    same "$(ingest one)" "$(ack 2 0)"
}

teardown_file() {
    [[ ${WORK:-} ]] || return 0
    local status=0
    ((${#STAYING[@]} == 0)) || kill -KILL "${STAYING[@]}"
    while read -r DAEMON_PID; do
        stop_daemon || status=$?
    done <"$WORK/daemons"
    common_teardown && return "$status"
}

setup() {
    need_prometheus
    cd "$WORK" || return
}

teardown() {
    :
}

@test "promtool accepts the example, and the rules pass their cases" {
    promtool check config "$MONITORING/prometheus.yml"
    promtool test rules "$MONITORING/rules_test.yml"
}

@test "every rule returns data, and the alerts are about the right nodes, GPUs and jobs" {
    wait_until ask rules >/dev/null 2>&1 || ask rules
    same "$(ask rules)" "$(grep -c ' expr:' "$MONITORING/rules.yml")"
    finds 'NVIDIA A100' 'kstat_gpu_launches_total{gpu="4"}' modelName
    local alerts=(ALERTS alertname instance gpu hpc_job cause fault) expected
    expected=$(printf '%s\n' 'KstatDown d    ' 'KstatDropsLaunches c   buffer_full ' 'KstatFault c    config' \
        'KstatGpuHeldButIdle a 5 idle  ' 'KstatGpuSlowerThanPeers b 4 train  ' 'KstatNotRecording c    ')
    wait_until finds "$expected" "${alerts[@]}" || same "$(ask query "${alerts[@]}")" "$expected"
}

@test "the launches of jobs that have expired stay in the sum, and add nothing to its rate" {
    local retired='kstat_kernel_launches_total{instance="a",kernel_id="retired"}' launches
    for launches in 3 6; do
        KSTAT_SOCKET_DIR=$WORK/a KSTAT_JOB=brief$launches "$PRODUCER" gpu=1 name=k record=3
        wait_until finds a "$retired == $launches and count_over_time(${retired}[1m]) > 1" instance
    done
    finds a "sum by (instance) (rate(${retired}[1m])) == 0" instance
}

@test "every query of the dashboard returns data, for all and for one node and job" {
    local queries
    queries=$(grep -cE '"expr"|label_values' "$MONITORING/dashboard.json")
    for choice in '.* .*' 'b train'; do
        read -r node job <<<"$choice"
        wait_until ask dashboard "$MONITORING/dashboard.json" "$node" "$job" >/dev/null 2>&1 || true
        same "$(ask dashboard "$MONITORING/dashboard.json" "$node" "$job")" "$queries"
    done
}
