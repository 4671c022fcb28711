#!/usr/bin/env bats
# Programs that use <kstat/cuda.h>: how they compile, how they fare with no driver, and the example.

load cuda

SOURCE=$BATS_TEST_DIRNAME/../..
SAXPY=$KSTAT_BUILD/examples/saxpy

need_toolkit() {
    TOOLKIT=$(sed -n 's/^CUDA_HOME = //p' "$KSTAT_BUILD/Makefile")
    [[ -f $TOOLKIT/$1 ]] || skip "there is no CUDA toolkit with $1"
}

# build_user COMPILER [FLAG...]: links ./user with the static library.
build_user() {
    skip_if_sanitized "a sanitized library needs the sanitizer's own"
    "$@" -Wall -Wextra -Wconversion -pedantic -Werror -I"$SOURCE/client/include" -o user \
        "$SOURCE/tests/tools/cuda_user.c" -x none "$KSTAT_BUILD/libkstat.a" -pthread -ldl
}

# works_as_c_and_cxx [FLAG...]: before cuInit, both calls give CUDA_ERROR_NOT_INITIALIZED.
works_as_c_and_cxx() {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    local stream
    for stream in -{U,D}CUDA_API_PER_THREAD_DEFAULT_STREAM; do
        build_user cc -std=c99 "$stream" "$@"
        same "$(./user)" "3 3 0 kept"
        build_user c++ -std=c++11 "$stream" "$@" -x c++
        same "$(./user)" "3 3 0 kept"
    done
}

@test "the header needs no toolkit" {
    works_as_c_and_cxx
}

@test "after NVIDIA's header the wrappers have the types of the driver's calls" {
    need_toolkit include/cuda.h
    works_as_c_and_cxx -isystem "$TOOLKIT/include" -include cuda.h
}

@test "with no driver the wrappers return an error, in silence" {
    without_driver
    build_user cc
    run -0 ./user
    same "$output" "3 3 0 kept"
}

@test "the toolkit's stub is no driver" {
    need_toolkit lib64/stubs/libcuda.so
    build_user cc
    ln -s "$TOOLKIT/lib64/stubs/libcuda.so" libcuda.so.1
    LD_LIBRARY_PATH=$WORK run -0 ./user
    same "$output" "3 3 0 kept"
}

@test "the example stores every launch" {
    start_daemon
    run -0 "$SAXPY"
    shows '[["saxpy",200],["saxpy",200],["saxpy",200]]' '[.rows[] | [.name, .launches]]' \
        kernels --by shape
}

@test "the example notices a wrong result" {
    STANDIN_IDLE=1 run -1 "$SAXPY"
    same "$output" "saxpy: y[1] is 1, not 1201"
}

@test "the example says that there is no driver" {
    without_driver
    run -1 "$SAXPY"
    contains "$output" "no CUDA driver"
}

@test "NVIDIA's assembler accepts the example's PTX" {
    need_toolkit bin/ptxas
    printf '%b' "$(sed -n '/^static const char ptx/,/;$/s/^ *"\(.*\)";\?$/\1/p' \
        "$SOURCE/examples/saxpy.c" | tr -d '\n')" >saxpy.ptx
    run -0 "$TOOLKIT/bin/ptxas" --warning-as-error -v -arch sm_75 saxpy.ptx
    contains "$output" "Compiling entry function 'saxpy'"
}
