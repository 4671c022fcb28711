#!/usr/bin/env bats
# The injection as it is installed, how it finds CUPTI, and each way in which it cannot start.

load inject

# The program's launches all succeed, and nothing is printed.
runs_unchanged() {
    run -0 --separate-stderr play 'launch 3' sync
    # shellcheck disable=SC2154 # set by run
    same "$output$stderr" ""
}

# loaded_cupti [NAME=VALUE...]: the path of the CUPTI that such a program gets.
loaded_cupti() {
    start_puppet "$@"
    tell launch
    grep -o '/.*libcupti.*' "/proc/$PUPPET_PID/maps" | sort -u
    end_puppet
}

@test "it installs as lib/kstat/libkstat-inject.so, and records from there" {
    MAKEFLAGS='' make -s -C "$KSTAT_BUILD" DESTDIR="$WORK/root" libdir=/lib install-injectLTLIBRARIES
    start_daemon
    CUDA_INJECTION64_PATH=$WORK/root/lib/kstat/libkstat-inject.so runs_unchanged
    shows '[3,0]' "$COUNTS" summary
}

@test "it exports one function, needs only libc, and never unloads" {
    skip_if_sanitized "a sanitizer adds symbols and its own library"
    same "$(nm -D --defined-only "$INJECTION" | awk '{print $3}')" InitializeInjection
    run -0 readelf -d "$INJECTION"
    contains "$output" NODELETE
    same "$(awk -F'[][]' '/NEEDED/ && !/ld-linux/ {print $2}' <<<"$output")" libc.so.6
}

@test "starting it again changes nothing, and it keeps errno" {
    start_daemon
    PUPPET=$PROFILED CUDA_INJECTION64_PATH='' play "inject $INJECTION" "inject $INJECTION" 'launch 3' sync
    shows '[[3,null]]' '[.rows[] | [.launches, .note]]' processes
}

@test "with no daemon the program runs unchanged" {
    takes_under 2500 runs_unchanged
}

@test "a daemon that starts later gets what was launched before" {
    start_puppet
    tell launch 3
    start_daemon
    eventually '[3,0]' "$COUNTS" summary
}

@test "KSTAT_DISABLE leaves CUPTI unloaded and kstatd untold" {
    start_daemon
    KSTAT_DISABLE=1 runs_unchanged
    [[ ! -e $STANDIN_CUPTI_LOG ]]
    shows '[]' .rows processes
}

@test "the off file leaves CUPTI unloaded, and processes names it" {
    start_daemon
    touch "$KSTAT_SOCKET_DIR/off"
    runs_unchanged
    [[ ! -e $STANDIN_CUPTI_LOG ]]
    not_captured "switched off by the file $KSTAT_SOCKET_DIR/off"
}

@test "with the off file and no daemon, the exit waits for nothing" {
    mkdir "$KSTAT_SOCKET_DIR"
    touch "$KSTAT_SOCKET_DIR/off"
    takes_under 900 runs_unchanged
}

@test "no CUPTI: processes says so" {
    start_daemon
    KSTAT_CUPTI=$WORK/libcupti.so.13 runs_unchanged
    not_captured "KSTAT_CUPTI names no file"
}

@test "a CUPTI that does not load: processes says so" {
    start_daemon
    echo text >libcupti.so.13
    KSTAT_CUPTI=$WORK/libcupti.so.13 runs_unchanged
    not_captured "CUPTI cannot be loaded"
}

@test "CUPTI 11: processes says so" {
    start_daemon
    KSTAT_CUPTI=$(standin_cupti 11) runs_unchanged
    not_captured "kstat needs CUPTI 12 or 13"
}

@test "a CUPTI that is newer than the driver: processes says so" {
    start_daemon
    STANDIN_VERSION=12040 KSTAT_CUPTI=$STANDIN_DIR/libcupti.so.13 runs_unchanged
    not_captured "the driver supports CUDA 12, too old for CUPTI 13"
}

@test "a CUPTI that does not start: processes has its error" {
    start_daemon
    STANDIN_CUPTI_FAIL=cuptiSubscribe:15 runs_unchanged
    not_captured "CUPTI does not start (CUPTI_ERROR_NOT_INITIALIZED)"
}

@test "a CUPTI that refuses to trace: processes says so, and no kind stays on" {
    start_daemon
    STANDIN_CUPTI_FAIL=cuptiActivityEnable:14 runs_unchanged
    not_captured "CUPTI cannot trace kernels here"
    same "$(cat "$STANDIN_CUPTI_LOG")" $'loaded\nenable 8\ndisable 8'
}

@test "when nsys or ncu holds CUPTI, it is left alone" {
    start_daemon
    STANDIN_CUPTI_FAIL=cuptiSubscribe:39 runs_unchanged
    not_captured "another tool holds CUPTI"
    same "$(cat "$STANDIN_CUPTI_LOG")" loaded
}

@test "the program's own CUPTI outranks the setting" {
    start_daemon
    same "$(PUPPET=$PROFILED loaded_cupti KSTAT_CUPTI="$(standin_cupti 12)")" \
        "$(realpath "$STANDIN_DIR/libcupti.so.13")"
    shows '[]' "$CAUSES" summary
}

@test "a driver for CUDA 12 gets CUPTI 12, here from the toolkit that CUDA_HOME names" {
    mkdir -p 'cuda [12]/extras/CUPTI/lib64'
    cp "$(standin_cupti 12)" 'cuda [12]/extras/CUPTI/lib64'
    if PATH=$PATH:/sbin ldconfig -p | grep -q 'libcupti\.so\.12 '; then
        skip "this machine has a CUPTI 12 on the loader's path"
    fi
    start_daemon
    same "$(loaded_cupti STANDIN_VERSION=12040 CUDA_HOME="$WORK/cuda [12]")" \
        "$WORK/cuda [12]/extras/CUPTI/lib64/libcupti.so.12"
}

@test "an active Python environment's CUPTI comes first, since a later import gets the same one" {
    local variable folder=$WORK/env/lib/python3.12/site-packages/nvidia/cu13/lib
    mkdir -p "$folder"
    cp "$STANDIN_DIR/libcupti.so.13" "$folder"
    start_daemon
    for variable in VIRTUAL_ENV CONDA_PREFIX; do
        same "$(loaded_cupti "$variable=$WORK/env")" "$folder/libcupti.so.13"
    done
}

@test "a program with pip's CUDA 12 runtime gets the CUPTI beside it" {
    skip_if_sanitized "a sanitizer's library must be the first that is loaded" 'a|t'
    mkdir -p nvidia/{cuda_runtime,cuda_cupti}/lib
    cc -shared -xc /dev/null -o nvidia/cuda_runtime/lib/libcudart.so.12
    cp "$(standin_cupti 12)" nvidia/cuda_cupti/lib
    start_daemon
    same "$(loaded_cupti LD_PRELOAD="$WORK/nvidia/cuda_runtime/lib/libcudart.so.12")" \
        "$WORK/nvidia/cuda_cupti/lib/libcupti.so.12"
}
