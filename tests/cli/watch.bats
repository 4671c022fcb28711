#!/usr/bin/env bats
# tests/watch.sh, which runs every test program.

load common

WATCH=$BATS_TEST_DIRNAME/../watch.sh

@test "a program's lines and exit status are passed on" {
    run -7 "$WATCH" sh -c 'printf "1..1\n  ok \\\\1\nunfinished"; exit 7'
    same "$output" $'1..1\n  ok \\1\nunfinished'
}

@test "a program that goes silent fails, and its processes are listed and ended" {
    # shellcheck disable=SC2016
    KSTAT_TEST_PATIENCE=2 run -1 "$WATCH" sh -c 'trap "" TERM; sleep 97 & echo $! >pid; echo 1..1; wait'
    same "${lines[0]}" 1..1
    contains "$output" '\_ sleep 97'
    contains "${lines[-1]}" 'Bail out! Nothing was printed for 2 seconds'
    wait_until has_ended "$(<pid)"
}

@test "so does one that closes its output first" {
    KSTAT_TEST_PATIENCE=2 run -1 "$WATCH" sh -c 'exec sleep 97 >&-'
    contains "${lines[-1]}" 'Bail out!'
}

@test "what a program says as it is ended is kept" {
    KSTAT_TEST_PATIENCE=2 run -1 "$WATCH" sh -c 'trap "echo last words; exit" TERM; sleep 97 & wait'
    contains "$output" $'\n# last words\n'
}

@test "what a program leaves running is ended" {
    # shellcheck disable=SC2016
    "$WATCH" sh -c 'sleep 97 >/dev/null & echo $! >pid'
    wait_until has_ended "$(<pid)"
}

@test "the program ends with the run, and ignores no signal that the run does not" {
    same "$("$WATCH" grep SigIgn /proc/self/status)" "$(grep SigIgn /proc/self/status)"

    # shellcheck disable=SC2016
    "$WATCH" sh -c 'echo $$ >pid; echo begun; exec sleep 97' >out 3>&- &
    wait_until test -s out
    kill -TERM $!
    wait_until has_ended "$(<pid)"
}
