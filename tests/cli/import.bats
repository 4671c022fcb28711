#!/usr/bin/env bats
# kstatctl import: paths, jobs, and storing each launch once.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load import

setup() {
    common_setup
    start_daemon
    trace "$(kernel a 1000 2)" "$(kernel b 1010 3)" >run.pt.trace.json
}

@test "the result names file, format, job and launches" {
    run -0 --separate-stderr kstatctl import run.pt.trace.json --format json
    same "$(jq -c '.rows[] | [.file, .format, .job, .launches, .already_stored]' <<<"$output")" \
        '["run.pt.trace.json","kineto","run",2,0]'
    same "$stderr" ""
    same "$(values 'launches total_ns' summary --job run)" "2 5000"
}

@test "a file that is imported again is stored once, gzipped or not" {
    kstatctl import run.pt.trace.json
    gzip <run.pt.trace.json >run.json.gz
    run -0 --separate-stderr kstatctl import run.json.gz --format json
    same "$(field already_stored <<<"$output")" 2
    contains "$stderr" "already imported as job run"
    same "$(values 'launches complete' summary)" "2 true"
}

@test "another job or other content is another import" {
    kstatctl import run.pt.trace.json
    kstatctl import run.pt.trace.json --job second --rank 3
    trace "$(kernel c 1000 2)" >run.pt.trace.json
    kstatctl import run.pt.trace.json
    same "$(values launches summary --job run)" 3
    same "$(values launches summary --job second --rank 3)" 2
}

@test "the environment of the importer labels nothing" {
    KSTAT_JOB=mine RANK=5 KSTAT_DISABLE=1 kstatctl import run.pt.trace.json
    same "$(launches '.[0] | [.job, .rank, .pid]')" '["run",null,null]'
}

# The importer runs only in short slices, so that it cannot finish before it is killed.
stores_some_in_a_slice() {
    kill -CONT "$1"
    sleep 0.01
    kill -STOP "$1"
    [[ $(values stored_launches status) != 0 ]]
}

@test "an interrupted import is finished by the next, and stores each launch once" {
    long_trace 300000 >long.json
    kstatctl import long.json 3>&- &
    local importer=$!
    until stores_some_in_a_slice "$importer"; do
        kill -0 "$importer"
    done
    kill -KILL "$importer"
    wait "$importer" || true

    run -0 --separate-stderr kstatctl import long.json --format json
    contains "$stderr" "finished an earlier import"
    same "$(values 'launches total_ns complete' summary)" "300000 600000000 true"
}

@test "a folder is one job, and what is no trace in it is skipped" {
    mkdir -p exp.1/node2 exp.1/.hidden
    for rank in 2 10; do
        trace "$(kernel a 1000 2)" | sed "1s/{/{\"distributedInfo\":{\"rank\":$rank},/" >"exp.1/r$rank"
    done
    gzip <run.pt.trace.json >exp.1/node2/trace.gz
    cp run.pt.trace.json exp.1/.hidden/
    echo '{"lr": 0.1, "kernel_name": "triton_add"}' >exp.1/config.json
    echo '[INFO] step 1' >exp.1/train.log
    mkfifo exp.1/pipe

    run -0 --separate-stderr kstatctl import exp.1/ --format json
    same "$(jq -c '[.rows[] | [.job, .rank]]' <<<"$output")" \
        '[["exp.1",null],["exp.1",2],["exp.1",10]]'
    same "$(grep -c ': skipped: ' <<<"$stderr")" 3
    cd exp.1
    same "$(values 'job already_stored' import .)" '"exp.1" 2'
}

@test "a folder without a trace is a failure" {
    mkdir empty
    refused empty "there is no trace in this folder"
}

@test "a bad file stores nothing, and the others are still imported" {
    mkdir ranks
    head -c 150 run.pt.trace.json >ranks/0.json
    cp run.pt.trace.json ranks/1.json
    run -1 --separate-stderr kstatctl import missing.json ranks
    contains "$stderr" "missing.json: cannot open: No such file"
    contains "$stderr" "ranks/0.json: line 3, column"
    same "$(values launches summary)" 2
}

@test "what is no trace is refused" {
    : >empty.json
    refused empty.json "the file is empty"
    echo '{"nodes": []}' >other.json
    refused other.json "neither traceEvents nor kstat's launches"
    printf '\x7fELF\0\0\0' >program
    refused program "not a Kineto trace"
}

@test "a trace without kernels says so and is no error" {
    trace '{"ph":"X","cat":"cpu_op","name":"aten::add","ts":1,"dur":2}' >cpu.json
    echo '[]' >none.json
    echo kernel_name,elapsed_ms >none.csv
    run -0 --separate-stderr kstatctl import cpu.json none.json none.csv
    same "$(grep -c 'no kernels' <<<"$stderr")" 3
}

@test "- is standard input" {
    same "$(gzip <run.pt.trace.json | values 'job launches' import -)" '"stdin" 2'
}

@test "with no daemon it fails before it reads" {
    stop_daemon
    mkfifo never-written
    run -1 timeout 20 kstatctl import never-written
    contains "$output" "no daemon at $KSTAT_SOCKET_DIR"
}

@test "the spool leaves no file, and a folder that cannot hold it is named" {
    mkdir spool
    TMPDIR=$PWD/spool kstatctl import run.pt.trace.json
    same "$(ls -A spool)" ""
    TMPDIR=$PWD/absent run -1 kstatctl import run.pt.trace.json
    contains "$output" "cannot use a temporary file in $PWD/absent"
}

@test "progress is shown on a terminal" {
    command -v script >/dev/null || skip "script(1) is needed to make a terminal"
    TERM=xterm run -0 script -qec 'kstatctl import run.pt.trace.json' /dev/null
    contains "$output" $'\rReading run.pt.trace.json: 100%'
    contains "$output" $'\rStoring run.pt.trace.json'
}
