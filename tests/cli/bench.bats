#!/usr/bin/env bats
# The benchmarks run and verify their counts. Their figures are not judged here.

load common

@test "a small ingest benchmark reports every figure and leaves no files" {
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 80000 ingest
    same "$(grep -cE ' [0-9]+\.[0-9]{2} ' <<<"$output")" 8
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 3
    same "$(ls -A)" ""
}

@test "a benchmark that cannot run says why and leaves no files" {
    mkdir bin
    printf '#!/bin/sh\necho "no room" >&2\nexit 1\n' >bin/kstatd
    chmod +x bin/kstatd
    TMPDIR=$WORK PATH=$WORK/bin:$PATH run -1 "$KSTAT_BUILD/bench/kstat-bench" --launches 8
    contains "$output" "no room"
    same "$(ls -A)" bin
}

@test "a small memory benchmark keeps its totals and its targets" {
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 80000 --distinct 3000 memory
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 6
    skip_if_sanitized "a sanitizer's own memory would be counted" 'a|t'
    same "$(grep -c holds <<<"$output")" 6
}

@test "a small benchmark of many nodes reports both of its peers" {
    TMPDIR=$WORK PATH=$BATS_TEST_DIRNAME/../../scripts:$PATH \
        run -0 "$KSTAT_BUILD/bench/kstat-bench" --nodes 3 nodes
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 2
    same "$(ls -A)" ""
}

@test "the top kernels of all time and of single seconds are those of GROUP BY" {
    command -v sqlite3 >/dev/null || skip "the peer needs the package sqlite3"
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --stored 16000 top
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 2
}

@test "a small benchmark of growth reports time and memory for each kind of load" {
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 8000 --distinct 1000 growth
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 8
}

@test "a small full database keeps its oldest hour over a start and a SIGKILL" {
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 16000 --cap 32 startup
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 6
}

@test "a short benchmark of CPU reports each load" {
    KSTAT_CORPUS='' TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --seconds 1 cpu
    same "$(grep -c '% of a core' <<<"$output")" 6
    same "$(grep -c 'bytes a launch' <<<"$output")" 2
}

@test "heavy questions are answered during ingest, and nothing is dropped" {
    KSTAT_CORPUS='' TMPDIR=$WORK \
        run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 80000 --seconds 1 contention
    same "$(grep -cE ' [1-9][0-9]*\.00 answers' <<<"$output")" 3
    contains "$output" " 0.00 launches (target: at most 0, holds)"
}

@test "each real recording of over 1,000 launches takes at most 5 bytes a launch" {
    need_corpus
    TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" traces
    same "$(grep -c holds <<<"$output")" 11
    same "$(grep -c MISSED <<<"$output")" 0
}

@test "a small benchmark of recording stores every call, and so does its peer" {
    KSTAT_CORPUS='' TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 8 record
    same "$(grep -cE 'kstat +[0-9.]+ ns a call' <<<"$output")" 4
    same "$(ls -A)" ""
    [[ $output != *"no peer"* ]] || skip "$(grep -o 'no peer.*' <<<"$output")"
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 4
}

@test "a small Kineto trace is imported whole, and Python reads the same events" {
    command -v python3 >/dev/null || skip "the peer needs the package python3"
    KSTAT_CORPUS='' TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 80000 import
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 2
}

@test "a small benchmark of export finds every launch in the trace" {
    KSTAT_CORPUS='' TMPDIR=$WORK run -0 "$KSTAT_BUILD/bench/kstat-bench" --launches 80000 export
    same "$(grep -cE 'holds|MISSED' <<<"$output")" 3
}
