#!/usr/bin/env bats
# scripts/demo and the examples.

load cuda

DEMO=$BATS_TEST_DIRNAME/../../scripts/demo

setup() {
    cuda_setup
    mkdir tmp
    export TMPDIR=$WORK/tmp
}

# write_trace FILE KERNEL: a profiler trace with two launches.
write_trace() {
    jq -n --arg name "$2" '{traceEvents: [1000, 2000] | map({
        ph: "X", cat: "kernel", name: $name, pid: 0, tid: 7, ts: (1700000000000000 + .), dur: 5,
        args: {device: 0, stream: 7, grid: [1, 1, 1], block: [32, 1, 1]}})}' >"$1"
}

kernels_in() {
    jq '[.traceEvents[] | select(.ph == "X" and .cat == "kernel")] | length' "$1"
}

# The demo's daemon has the temporary folder among its arguments.
nothing_is_left() {
    same "$(ls -A tmp)" ""
    same "$(grep -las "$TMPDIR/kstat-dem[o]" /proc/[0-9]*/cmdline)" ""
}

@test "on a GPU the demo runs the Driver API example" {
    run -0 "$DEMO" --no-build -o out.json
    contains "$output" "600 launches on NVIDIA Stand-in gave the right result"
    [[ ${output,,} != *simulated* ]]
    same "$(kernels_in out.json)" 1200
    nothing_is_left
}

@test "without traces or a GPU the demo runs a job that says it is simulated" {
    STANDIN_DEVICES=0 run -0 "$DEMO" --no-build -o out.json
    contains "$output" "SIMULATED"
    contains "$output" CUDA_ERROR_NO_DEVICE
    contains "$output" "rank 3: 3600 simulated launches stored, 0 dropped"
    contains "$output" "simulated-training"
    contains "$output" "gemm"
    same "$(kernels_in out.json)" 14400
    grep -q "Simulated GPU" out.json
    nothing_is_left
}

@test "the demo imports every trace that it is given, and simulates nothing" {
    for i in {1..10}; do
        write_trace "trace $i.json" "kernel_$i"
    done
    run -0 "$DEMO" --no-build -o out.json trace*.json
    contains "$output" "kernel_10"
    [[ ${output,,} != *simulated* ]]
    same "$(kernels_in out.json)" 20
    nothing_is_left
}

@test "a trace that cannot be read fails the demo, which still cleans up" {
    write_trace good.json kernel
    head -c 100 good.json >cut.json
    run -1 "$DEMO" --no-build -o out.json good.json cut.json
    contains "$output" "cut.json"
    [[ ! -e out.json ]]
    nothing_is_left
}

@test "wrong arguments stop the demo before it starts anything" {
    run -1 "$DEMO" --no-build absent.json
    contains "$output" "absent.json: no such file"
    run -2 "$DEMO" --fast
    contains "$output" "no option --fast"
    nothing_is_left
}

@test "an interrupted demo ends its daemon and its clients" {
    # The import waits for a writer that never comes. A background job would ignore SIGINT.
    mkfifo tmp-trace
    for signal in INT TERM; do
        env --default-signal "$DEMO" --no-build -o out.json "$WORK/tmp-trace" >demo.log 2>&1 3>&- &
        demo=$!
        wait_until compgen -G "tmp/*/client-0.log"
        kill -"$signal" "$demo"
        ended=0
        wait "$demo" || ended=$?
        same "$(kill -l "$ended")" "$signal"
        same "$(grep -las "$WORK/tmp-trac[e]" /proc/[0-9]*/cmdline)" ""
        nothing_is_left
    done
}

@test "where there is no apt the demo lists the missing packages" {
    mkdir bin
    for program in bash dirname nproc realpath cc; do
        ln -s "$(command -v "$program")" bin/
    done
    PATH=$WORK/bin run -1 "$DEMO"
    contains "$output" "install these first"
    contains "$output" " make autoconf automake "
    [[ $output != *gcc* && $output != *bats* ]]
}

@test "the scripts build in the source tree once it has been configured" {
    mkdir -p tree/scripts
    cp "${DEMO%/*}"/{demo,setup.bash} tree/scripts/
    run -1 env -u KSTAT_BUILD tree/scripts/demo --no-build
    contains "$output" "/tree/build: run it"
    touch tree/config.status
    run -1 env -u KSTAT_BUILD tree/scripts/demo --no-build
    contains "$output" "/tree: run it"
}

@test "the minimal example stores its launch" {
    start_daemon
    run -0 "$KSTAT_BUILD/examples/record"
    same "$(kstatctl kernels --job example --format json | jq -c '.rows | map([.name, .total_ns])')" \
        '[["vector_add",1500]]'
}
