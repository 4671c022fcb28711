# `kstatctl run`: where the launches go, and what it says of them.
# shellcheck disable=SC2154,SC2016 # bats's run sets $stderr; other shells expand the quoted words

load run

# why WORDS ARGUMENT...: the run records nothing, and gives that reason.
why() {
    run -0 kstatctl run "${@:2}"
    contains "$output" "nothing was recorded: "
    contains "${output#*nothing was recorded: }" "$1"
}

@test "with no service, the program and its children go to a database that is kept" {
    run -0 --separate-stderr kstatctl run sh -c './work gemm 5 & cd tmp && ../work scale 2; wait'
    same "$output" ""
    contains "$stderr" "recorded 7 launches of 2 kernels in 2 processes; coverage is complete"
    [[ $stderr =~ \ 5\ .*gemm.*\ 2\ .*scale.*ui.perfetto.dev ]]
    contains "$stderr" "the database is $(echo kstat-*.db)"
    same "$(timeline "$stderr")" '{"gemm":5,"scale":2}'
    same "$(ls -A tmp)" ""

    run -0 kstatctl run ./work second 1
    same "$(timeline "$output")" '{"second":1}'
    databases=(kstat-*.db)
    same "${#databases[@]}" 2
}

@test "the service is used if it answers, also by a relative path, and no file is made" {
    start_daemon
    ./work unrelated 1
    "$PRODUCER" name=unrelated record=1
    run -0 kstatctl --socket-dir run run sh -c 'cd tmp && ../work gemm 5'
    contains "$output" "recorded 5 launches of 1 kernel in 1 process of job kstat-"
    lacks "$output" "may be shared"
    same "$(timeline "$output")" '{"gemm":5}'
    same "$(echo kstat-*.db)" 'kstat-*.db'
}

@test "--db wins over the service, and keeps its runs apart even in one job" {
    start_daemon
    run -0 kstatctl run --db "it's.db" --job 'a job' ./work first 2
    first=$output
    run -0 kstatctl run --db "it's.db" --job 'a job' ./work second 3
    contains "$output" "recorded 3 launches of 1 kernel"
    same "$(timeline "$output")" '{"second":3}'
    same "$(timeline "$first")" '{"first":2}'
    shows 0 '.rows[0].processes' status
}

@test "the user's or the scheduler's job is kept" {
    start_daemon
    SLURM_JOB_ID=1 KSTAT_JOB=mine kstatctl run --job flag ./work a 1
    SLURM_JOB_ID=1 KSTAT_JOB=mine kstatctl run ./work a 1
    SLURM_JOB_ID=1 kstatctl run ./work a 1
    shows '["1","flag","mine"]' '[.rows[].job] | sort' processes

    run -0 kstatctl run --job "$(printf 'é%.0s' {1..200})" ./work long 2
    contains "$output" "recorded 2 launches"
    run -0 kstatctl run env KSTAT_JOB=own "$PRODUCER" name=a record=4
    contains "$output" "recorded 4 launches"
}

@test "in a shared job, processes from before the run are left out, and the doubt is said" {
    export SLURM_JOB_ID=4711
    start_daemon
    kstatctl run ./work earlier 9
    start_puppet CUDA_INJECTION64_PATH="$INJECTION"
    tell load neighbour
    wait_until shows 2 '.rows | length' processes

    run -0 kstatctl run sh -c 'echo launch 20 >commands; ./work own 3
        until kstatctl kernels | grep -q neighbour; do sleep 0.05; done'
    contains "$output" "recorded 3 launches of 1 kernel in 1 process of job 4711"
    contains "$output" "job 4711 may be shared"
    same "$(timeline "$output")" '{"own":3}'

    run -0 kstatctl run "$PRODUCER" name=backdated start=1000 duration=5 record=2
    contains "$output" "recorded 2 launches of 1 kernel"
    lacks "$output" "may be shared"
}

@test "--graphs and --duty reach the injection, and coverage says what they leave out" {
    run -0 kstatctl run --graphs whole "$CUDA_PROGRAM" <<<$'graph 5 2\nsync'
    contains "$output" "recorded 2 launches"
    contains "$output" "each graph as one launch"
    lacks "$output" "coverage is complete"
    run -0 --separate-stderr kstatctl run --duty 10s/60s printenv KSTAT_DUTY
    same "$output" 10s/60s
}

@test "a program that vanishes is not reported as complete" {
    start_daemon
    run kstatctl run "$PRODUCER" name=a record=2 vanish=1
    contains "$output" "went away without closing"
    lacks "$output" "coverage is complete"
}

@test "with no driver, it says so and keeps no empty database" {
    without_driver
    why "no usable NVIDIA driver: libcuda.so.1" true
    files_are
}

@test "it says why nothing was recorded" {
    why "never initialised CUDA" true
    why "launched no kernel" ./work a 0
    STANDIN_DEVICES=0 why "finds no GPU" true
    KSTAT_DISABLE=1 why "KSTAT_DISABLE is set" ./work a 1
    KSTAT_INJECT=gone.so why "KSTAT_INJECT names gone.so" ./work a 1
    KSTAT_CUPTI=/gone/libcupti.so why "KSTAT_CUPTI names no file" ./work a 1
    STANDIN_CUPTI_FAIL=cuptiSubscribe:39 why "another tool holds CUPTI" ./work a 1
}

@test "another tool's injection is left in place, and kstat's own is replaced" {
    CUDA_INJECTION64_PATH=/opt/tool.so why "another tool, /opt/tool.so" printenv CUDA_INJECTION64_PATH
    same "${lines[1]}" /opt/tool.so
    run -0 env CUDA_INJECTION64_PATH=/old/libkstat-inject.so kstatctl run ./work a 2
    contains "$output" "recorded 2 launches"
}

@test "the node's off file holds with and without a service" {
    mkdir run
    touch run/off
    CUDA_INJECTION64_PATH=$INJECTION why "switched off by the file $WORK/run/off" ./work a 1
    start_daemon
    why "switched off by the file $WORK/run/off" ./work a 1
    shows 0 '.rows[0].stored_launches' status
}

@test "a pause is given as the reason" {
    start_daemon
    kstatctl pause
    why "recording was paused" sh -c '{
        until kstatctl processes --format json | grep -q "\"paused\": true"; do sleep 0.05; done
        printf "launch 5\nsync\n"
    } | "$0"' "$CUDA_PROGRAM"
}

@test "whatever fails in kstat, the program runs and its status stands" {
    run -6 env KSTATD=/gone/kstatd kstatctl run sh -c 'exit 6'
    contains "$output" "running without capture: "
    echo notes >notes.db
    run -7 kstatctl run --db notes.db sh -c 'exit 7'
    same "$(<notes.db)" notes
    files_are notes.db

    start_daemon
    run -8 kstatctl run sh -c 'kill "$0"; while kstatctl status; do :; done; exit 8' "$DAEMON_PID"
    contains "$output" "no report on job kstat-"
    wait "$DAEMON_PID"
    DAEMON_PID=
}

@test "what a killed private daemon had stored is still reported" {
    run -0 kstatctl run sh -c './work a 4; kill -KILL $(kstatctl status --format json | jq ".rows[0].pid")'
    contains "$output" "the private kstatd died"
    contains "$output" "recorded 4 launches"
}

@test "another user's process in the same job is left out" {
    need_another_user
    cp "$PRODUCER" producer
    start_daemon
    run -0 kstatctl run --job shared sh -c \
        'setpriv --reuid 65534 ./producer name=theirs record=9; ./producer name=ours duration=5 record=2'
    contains "$output" "recorded 2 launches of 1 kernel in 1 process"
    shows 11 '.rows[0].launches' summary --job shared
}

@test "where the working directory is not writable, the database goes to TMPDIR" {
    need_another_user
    cp "$PRODUCER" producer
    chmod 777 tmp
    run -0 as_nobody run ./producer name=a record=2
    contains "$output" "the database is $(echo "$TMPDIR"/kstat-*.db)"
    shows 2 '.rows[0].launches' summary --db "$TMPDIR"/kstat-*.db
}

@test "an installed kstatctl finds the library under its own prefix" {
    mkdir -p moved/bin moved/lib/kstat
    cp "$KSTAT_BUILD/kstatctl" moved/bin
    cp "$INJECTION" moved/lib/kstat
    run -0 --separate-stderr moved/bin/kstatctl run printenv CUDA_INJECTION64_PATH
    [[ $output == /* && $output -ef moved/lib/kstat/libkstat-inject.so ]]
}
