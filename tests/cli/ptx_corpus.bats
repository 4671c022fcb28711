#!/usr/bin/env bats
# A small corpus of correct PTX, against ptxas. docs/testing.md has the commands for the whole one.

load common

setup() {
    common_setup
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
    type nvcc ptxas &>/dev/null || skip "there is no CUDA toolkit"
    SCRIPTS=$BATS_TEST_DIRNAME/../ptx
}

# agrees KERNELS: check-corpus passes, and at least that many of the kernels have shared memory.
agrees() {
    "$SCRIPTS/check-corpus" --kstatctl "$KSTAT_BUILD/kstatctl" corpus | tee counts
    ((PIPESTATUS[0] == 0))
    (($(awk '/equal to ptxas, with shared memory/ { print $1 }' counts) >= $1))
}

@test "compiled kernels have ptxas's shared memory and no critical finding" {
    "$SCRIPTS/make-corpus" corpus plain
    agrees 10
}

@test "random shared variables are laid out as by ptxas" {
    "$SCRIPTS/make-layouts" corpus 40
    agrees 80
}

@test "the check of a corpus fails for a file that is cut off or cannot launch" {
    mkdir corpus
    printf '.version 8.0\n.target sm_80\n.entry k() {' >corpus/cut.ptx
    run -1 "$SCRIPTS/check-corpus" --kstatctl "$KSTAT_BUILD/kstatctl" corpus
    [[ $output == *"cut.ptx:3"* ]]

    printf '.shared .u8 tile[50000]; }' >>corpus/cut.ptx
    run -1 "$SCRIPTS/check-corpus" --kstatctl "$KSTAT_BUILD/kstatctl" corpus
    [[ $output == *" 1 findings: critical shared_memory"* ]]
}
