#!/usr/bin/env bats
# What /metrics says about launches.

load metrics

SECOND=1000000000
START=1750000000000000000

# hole NUMBER CAUSE LAST_NS DROPPED
hole() {
    record 6 0 "$(le 4 "$1" "$2")$(le 8 1000 "$3" "$4")"
}

@test "launches, time, busy time and occupancy are by GPU and job, with dcgm-exporter's labels" {
    start_metered
    # Occupancy is 0.5 for 3 s and 1 for 1 s. The two jobs overlap for 1 s.
    KSTAT_JOB=a "$PRODUCER" gpu=0 name=k start=$START step=$SECOND duration=$SECOND block=256 \
        shared=0 registers=64 record=3 registers=32 achieved=0.25 start=$START record=1
    KSTAT_JOB=b "$PRODUCER" gpu=0 name=k start=$((START + 2 * SECOND)) duration=$((2 * SECOND)) \
        record=1 gpu=1 duration=-1 record=2

    comes_to 7 kstat_launches_total
    local gpu='gpu="0",UUID="GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0",model_name="NVIDIA H100"'
    same "$(samples kstat_job_launches_total '"a"')" \
        "kstat_job_launches_total{$gpu,hpc_job=\"a\",uid=\"$UID\"} 4"
    same "$(sum kstat_gpu_launches_total A100) $(sum kstat_gpu_busy_seconds_total A100)" "2 0"
    same "$(sum kstat_time_seconds_total) $(sum kstat_gpu_busy_seconds_total)" "6 4"
    same "$(sum kstat_job_busy_seconds_total '"a"') $(sum kstat_job_busy_seconds_total '"b"')" "3 2"
    for scope in job kernel; do
        same "$(for part in {theoretical,achieved}_occupancy_{weighted,known}; do
            sum "kstat_${scope}_${part}_seconds_total" '"a"'
        done | xargs)" "2.5 4 0.25 1"
    done
    run -1 samples 'kstat_.*occupancy.*' '"b"'
    run -1 grep -E '[{,](job|instance)=' page
}

@test "a batch counts once however it is resent, and an import or a refused batch never" {
    start_metered
    local first
    first=$(process j)$(kernel 1 k)$(launch 1 1000 10)
    batch 1 0 "$first" "$(hole 0 1 2000 5)" >one
    batch 1 0 "$first" "$(launch 1 2000 10)" "$(hole 0 1 3000 8)" "$(hole 1 2 3000 1)" >longer
    batch 1 2 "$(launch 1 3000 10)" "$(hole 2 1 3000 100)" "$(launch 9 3000 10)" >undefined
    ingest one one longer longer undefined >/dev/null
    make_job imported --steps 1

    batch 1 6 >after-a-restore
    ingest after-a-restore after-a-restore >/dev/null
    comes_to 4 kstat_dropped_launches_total rolled_back
    same "$(sum kstat_launches_total)" 2
    same "$(sum kstat_dropped_launches_total buffer_full)" 8
    same "$(sum kstat_dropped_launches_total source_drop)" 1
    run -1 grep imported page
}

@test "a write that fails counts when it succeeds, and /healthz tells of it meanwhile" {
    start_metered
    same "$(health)" "ok 200"
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >one
    prlimit --pid "$DAEMON_PID" --fsize=4096:
    same "$(ingest one)" "$(ack 2 0)"
    wait_until health_has "cannot write to $WORK/kstat.db: "
    health_has 503
    comes_to 1 kstat_fault '"write"'
    same "$(sum kstat_healthy) $(sum kstat_launches_total) $(sum kstat_deferred_batches_total)" "0 0 1"

    prlimit --pid "$DAEMON_PID" --fsize=unlimited:
    ingest one >/dev/null
    comes_to 1 kstat_commit_latency_seconds_count
    same "$(sum kstat_launches_total) $(sum kstat_fault)" "1 0"
    wait_until health_has "ok 200"
}

@test "both pages answer while the writer is stuck, and say so" {
    start_metered --health-timeout 200ms
    start_tracing writer -e trace=pwrite64 -e inject=pwrite64:delay_enter=100s
    batch 1 0 "$(process j)" "$(kernel 1 k)" "$(launch 1 1000 10)" >one
    ingest one >/dev/null 3>&- &
    local sender=$!
    wait_until health_has "the writer is stuck"
    health_has 503
    comes_to 1 kstat_queued_batches
    same "$(sum kstat_queued_bytes) $(sum kstat_clients)" "$(wc -c <one) 1"
    stop_tracing
    wait "$sender"
    wait_until health_has "ok 200"
    comes_to 0 kstat_queued_batches
}

@test "retention, batches stored in parts and a purge take nothing from a counter" {
    start_metered --max-size 1M
    KSTAT_JOB=j "$PRODUCER" gpu=0 name=k start=$START step=100000 jitter=50000 duration=1000 record=400000
    comes_to 400000 kstat_kernel_launches_total
    comes_to 0.4 kstat_gpu_busy_seconds_total
    shows true '.rows[0].stored_launches < 400000' status
    same "$(sum kstat_database_limit_bytes)" 1048576
    (($(sum kstat_database_bytes) > 0))

    kstatctl purge --job j --yes
    KSTAT_JOB=j "$PRODUCER" gpu=0 name=k start=$START duration=1000 record=1
    comes_to 400001 kstat_kernel_launches_total 'kernel="k"'
    same "$(sum kstat_job_launches_total) $(sum kstat_gpu_unplaced_seconds_total)" "400001 1e-06"
}

@test "a process holds the GPUs that it has used, also after a restart, until it is gone" {
    start_metered --metrics-expire 1s
    KSTAT_JOB=idle stay gpu=1 gpu=0 name=k record=3 hold=1
    KSTAT_JOB=paused stay gpu=2 name=k record=1 pause=1 hold=1
    KSTAT_JOB=resumed stay gpu=2 name=k record=1 pause=1 pause=0 hold=1
    for launches in 5 0; do
        comes_to 3 kstat_job_processes
        comes_to 1 kstat_job_unobserved_processes paused
        same "$(sum kstat_job_unobserved_processes) $(sum kstat_launches_total)" "1 $launches"
        same "$(sum kstat_job_processes 'gpu="0".*idle')" 1
        ((launches == 0)) || { kill_daemon && start_metered --metrics-expire 1s; }
    done

    kill -KILL "${STAYING[0]}"
    comes_to "" kstat_job_processes idle
    run -1 grep -e idle -e H100 page
    same "$(sum kstat_job_processes)" 2
}

@test "under the injection, GPUs have the driver's numbers, and a duty cycle is never watched whole" {
    export LD_LIBRARY_PATH=$KSTAT_BUILD/tests/standin/.libs STANDIN_DEVICES=3
    start_metered
    comes_to 0 kstat_gpu_busy_seconds_total 'gpu="2",UUID="GPU-57a4d100.*2",model_name="NVIDIA Stand-in"'

    mkfifo commands
    KSTAT_DUTY=700ms/1s CUDA_INJECTION64_PATH=$KSTAT_BUILD/.libs/libkstat-inject.so \
        STANDIN_CUPTI_LOG=$WORK/cupti.log "$KSTAT_BUILD/tests/tools/cuda_program" <commands >/dev/null 3>&- &
    STAYING+=($!)
    exec {commands}>commands
    printf '%s\n' 'device 1' 'launch 4' sync >&"$commands"
    comes_to 1 kstat_job_unobserved_processes 'gpu="1"'
    same "$(sum kstat_job_processes)" 1
    echo exit >&"$commands"
    comes_to 0 kstat_job_unobserved_processes
}

# A question about its status would meet the damage.
start_unasked() {
    kstatd --config /dev/null --socket-dir run --db kstat.db --metrics-listen "$ADDRESS" 2>kstatd.log 3>&- &
    DAEMON_PID=$!
}

@test "counters go on when a damaged database is replaced" {
    start_metered
    "$PRODUCER" name=first record=1
    stop_daemon
    local page
    page=$(sqlite3 kstat.db "SELECT rootpage FROM sqlite_schema WHERE name = 'holes'")
    head -c 4096 /dev/zero | tr '\0' '\252' | dd of=kstat.db bs=4096 seek=$((page - 1)) conv=notrunc status=none
    start_unasked

    stay name=before record=2 hold=1
    comes_to 2 kstat_launches_total
    kstatctl summary >/dev/null 2>&1 || true
    comes_to 1 kstat_fault damaged_database
    "$PRODUCER" name=after record=3
    comes_to 3 kstat_kernel_launches_total after
    same "$(sum kstat_kernel_launches_total before) $(sum kstat_launches_total)" "2 5"
    wait_until health_has "ok 200"
}

@test "series are capped, add up to the total, and a reload can take every name away" {
    printf '%s\n' "metrics-listen = $ADDRESS" 'metrics-kernels = 5' 'metrics-jobs = 2' >kstatd.conf
    start_daemon --config kstatd.conf
    local script=()
    for i in {1..300}; do
        script+=("name=cold$i" record=1)
    done
    KSTAT_JOB=a "$PRODUCER" gpu=0 duration=1000 "${script[@]}" name=hot duration=9000 record=10
    for job in b c d; do
        KSTAT_JOB=$job "$PRODUCER" gpu=0 name=k record=1
    done
    comes_to 313 kstat_kernel_launches_total
    same "$(samples kstat_kernel_launches_total | grep -cv -e '"other"' -e '"retired"')" 5
    same "$(sum kstat_kernel_launches_total '"hot"')" 10
    same "$(sum kstat_job_launches_total 'hpc_job="\(other jobs\)"')" 2

    sed -i 's/= 5/= 0/' kstatd.conf
    kill -HUP "$DAEMON_PID"
    comes_to "" kstat_kernel_launches_total hot
    same "$(sum kstat_kernel_launches_total)" 313
    run -1 grep -e '"cold' -e kstat_shape page
}

@test "shapes for comparing GPUs leave out collectives and graphs, and tell grids apart" {
    start_metered
    KSTAT_JOB=j "$PRODUCER" duration=1000 gpu=1 name=gemm record=2 grid=8 record=1 gpu=2 record=4 \
        name=ncclDevKernel_AllReduce_Sum_f32_RING_LL record=9 name=ncclDevKernel_SendRecv record=9 \
        'name=(CUDA graph)' grid=0 grid_yz=0 record=9
    comes_to 34 kstat_launches_total
    same "$(sum kstat_shape_launches_total) $(sum kstat_shape_time_seconds_total 'gpu="2"')" "7 4e-06"
    same "$(samples kstat_shape_launches_total | grep -o 'shape_id="[^"]*' | sort | uniq -c |
        awk '{ print $1 }' | sort | xargs)" "1 2"
}

@test "a ClickHouse that is down and a certificate near its end are in kstat's own health" {
    hash openssl 2>/dev/null || skip "openssl is not installed"
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" pki ca
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" --days 3 pki node n
    start_metered --clickhouse-url "http://127.0.0.1:$(free_port)" --clickhouse-interval 10ms \
        --remote-listen "127.0.0.1:$(free_port)" --tls-ca pki/ca.crt --tls-cert pki/node-n.crt --tls-key pki/node-n.key
    "$PRODUCER" name=k start=$START record=7
    comes_to 7 kstat_clickhouse_backlog_launches
    comes_to 2 kstat_fault '"(clickhouse|certificate)"'
    same "$(sum 'kstat_clickhouse_(sent|lost)_launches_total') $(sum kstat_healthy)" "0 1"
    ! hash promtool 2>/dev/null || promtool check metrics <page
}

# are_clean_and_distinct NAME...
are_clean_and_distinct() {
    local name script=()
    for name; do
        script+=("name=$name" record=1)
    done
    start_metered
    for job in "${@:1:3}"; do
        KSTAT_JOB=$job "$PRODUCER" gpu=0 duration=1000 block=32 registers=32 shared=0 achieved=0.5 "${script[@]}"
    done
    comes_to $((3 * $#)) kstat_kernel_launches_total
    same "$(samples kstat_kernel_launches_total ' 1$' | sort -u | wc -l)" $((3 * $#))
    same "$(sed 's/ [^ ]*$//' page | sort | uniq -d)" ""
    (($(wc -L <page) < 1000))
    run -1 grep -a '[[:cntrl:]]' page
    same "$(promtool check metrics <page 2>&1; echo "status $?")" "status 0"
}

@test "names that are long, not UTF-8, or alike once shortened or demangled are distinct series" {
    need_prometheus
    local long
    long=$(printf '核"%.0s' {1..1800})
    are_clean_and_distinct "${long:0:60}a" "${long:0:60}b" $'\xff\n\\' $'\xfe\n\\' "${long}a" "${long}b" \
        _Z3addPfi 'add(float*, int)' _ZN1AC1Ev _ZN1AC2Ev 'void ' '(retired series)' '} 1'
    same "$(samples kstat_kernel_launches_total 'kernel="add\(float\*, int\)"' | wc -l)" 6
}

@test "promtool is content with the awkward names" {
    need_prometheus
    need_corpus
    mapfile -d '' names < <(jq -j '.traceEvents[] | .name, "\u0000"' "$KSTAT_CORPUS/awkward/names.json")
    are_clean_and_distinct "${names[@]}"
}
