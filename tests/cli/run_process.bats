# `kstatctl run` as a parent: what the program inherits, its signals and its exit status.
# shellcheck disable=SC2154,SC2016 # bats's run sets $stderr; other shells expand the quoted words

load run

SIGNAL_LOG=$KSTAT_BUILD/tests/tools/signal_log

# Sets PROGRAM and RUNNER, the pids of signal_log and of kstatctl.
await_program() {
    wait_until test -s signals
    read -r PROGRAM RUNNER <signals
}

# start_logging [ARGUMENT...]: in a session of its own, as the leader of a job would be.
start_logging() {
    setsid kstatctl run "$SIGNAL_LOG" signals "$@" 2>report 3>&- &
    await_program
}

# got SIGNAL...: all that it has logged, by name.
got() {
    same "$(tail -n +2 signals | xargs)" "$(kill -l "$@" | xargs)"
}

# ends_with SIGNAL...: the last signal goes through kstatctl after the others, so none is still to come.
ends_with() {
    local status=0
    kill -s RTMAX "$RUNNER"
    wait "$RUNNER" || status=$?
    same "$status" 42
    got "$@"
}

# Starts an interactive shell on a pseudo-terminal, for `keys`.
start_terminal() {
    mkfifo keyboard
    TERM=dumb HISTFILE=/dev/null SHELL=$BASH env --default-signal script --quiet --flush \
        --command "exec $BASH --norc --noprofile --noediting -i" screen <keyboard >/dev/null 3>&- &
    TERMINAL=$!
    exec {KEYBOARD}>keyboard
}

keys() {
    printf '%b' "$1" >&"$KEYBOARD"
}

screen_shows() {
    wait_until grep -qs "$1" screen || contains "$(<screen)" "$1"
}

end_terminal() {
    keys 'exit\n'
    wait "$TERMINAL"
}

@test "everything from the program's name on is the program's" {
    run -0 --separate-stderr kstatctl --job a run --duty 1s/2s printf '[%s]' --db -- -h '' 'a b'
    same "$output" '[--db][--][-h][][a b]'
    run -0 --separate-stderr kstatctl run -- printf '[%s]' -- --help
    same "$output" '[--][--help]'
}

@test "wrong usage runs nothing" {
    run -2 kstatctl run
    contains "$output" "run needs"
    for option in --duty={10s,60s/10s,1ms/1s,a/b} --graphs=all --since=1h; do
        run -2 kstatctl run "$option" touch ran
    done
    [[ ! -e ran ]]
}

@test "the streams and the status are the program's" {
    run -37 --separate-stderr kstatctl run sh -c 'cat; echo own >&2; exit 37' <<<"fed in"
    same "$output" "fed in"
    same "${stderr%%$'\n'*}" own
}

@test "a program that cannot be run gives a shell's status, and leaves nothing" {
    run -127 kstatctl run no-such-program
    same "$output" "kstatctl: no-such-program: command not found"
    touch plain
    run -126 kstatctl run ./plain
    same "$output" "kstatctl: ./plain: Permission denied"
    run -126 kstatctl run ./tmp
    files_are plain
}

@test "kstatctl dies of the signal that the program died of" {
    for signal in TERM KILL SEGV; do
        # xargs tells a death from a status above 128.
        run -125 bash -c "ulimit -c 0; xargs kstatctl run sh -c 'kill -$signal \$\$' </dev/null"
        contains "$output" "terminated by signal $(kill -l "$signal")"
    done
}

@test "dispositions and the mask are as they would be without kstatctl" {
    local show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
    for given in --default-signal "--ignore-signal=PIPE,CHLD,HUP --block-signal=USR1,TERM"; do
        read -ra given <<<"$given"
        same "$(env "${given[@]}" kstatctl run "${show[@]}" 2>/dev/null)" \
            "$(env "${given[@]}" "${show[@]}")"
    done
    run -5 env --ignore-signal=CHLD kstatctl run sh -c 'exit 5'
}

@test "descriptors are as they would be without kstatctl, closed ones too" {
    local show=(bash -c 'for fd in {0..99}; do [[ ! -e /proc/$$/fd/$fd ]] || printf "$fd "; done')
    "${show[@]}" >alone 7<work <&- 2>&-
    kstatctl run "${show[@]}" >private 7<work <&- 2>&-
    start_daemon
    kstatctl run "${show[@]}" >served 7<work <&- 2>&-
    contains "$(<alone)" " 7 "
    same "$(<private)" "$(<alone)"
    same "$(<served)" "$(<alone)"
}

@test "a descriptor that the program closes is closed" {
    mkfifo out extra
    kstatctl run sh -c 'exec "$0" signals >&- 7>&-' "$SIGNAL_LOG" >out 7>extra 2>report 3>&- &
    timeout 20 sh -c 'exec 5<out 6<extra; cat <&5; cat <&6'
    await_program
    kill -s HUP "$RUNNER"
    ends_with HUP
}

@test "a report that cannot be written does not change the status" {
    run -3 bash -c 'kstatctl run sh -c "./work a 1; exit 3" 2>/dev/full'
    mkfifo unread
    run -4 bash -c 'exec 5<>unread 2>unread 5<&-; kstatctl run sh -c "./work a 1; exit 4"'
}

@test "each signal for kstatctl is passed on once" {
    start_logging
    sent=()
    for signal in HUP INT QUIT USR1 TERM WINCH RTMIN; do
        kill -s "$signal" "$RUNNER"
        sent+=("$signal")
        wait_until got "${sent[@]}" 2>/dev/null
    done
    ends_with "${sent[@]}"
}

# Real-time signals queue, so a second one could not hide behind the first.
@test "a signal for the whole group arrives once" {
    start_logging
    kill -s RTMIN -- "-$RUNNER"
    wait_until got RTMIN 2>/dev/null
    ends_with RTMIN
}

@test "a signal for the group follows a program that has left it" {
    start_logging leave
    kill -s TERM -- "-$RUNNER"
    ends_with TERM
}

@test "a program that is stopped and continued by its own pid is seen to its end" {
    start_logging
    kill -s STOP "$PROGRAM"
    wait_until state_is "$PROGRAM" T
    kill -s USR1 "$RUNNER"
    wait_until grep -q "^ShdPnd:.*200$" "/proc/$PROGRAM/status"
    kill -s CONT "$PROGRAM"
    ends_with USR1 CONT
}

@test "the program outlives a kstatctl that is killed, and kstatctl's helpers do not" {
    start_logging
    private=$(query '.rows[0].pid' status --socket-dir tmp/kstat.*)
    witness=$(grep -ls "^[0-9]* (kstat-witness) . $RUNNER " /proc/[0-9]*/stat | cut -d/ -f3)
    state_is "$witness" RS
    kill -s KILL "$RUNNER"
    wait_until state_is "$private" ZX
    wait_until state_is "$witness" ZX
    state_is "$PROGRAM" RS
    kill -s RTMAX "$PROGRAM"
}

@test "the private daemon outlasts a scheduler that signals every process" {
    setsid kstatctl run sh -c '"$0" signals; ./work last 3' "$SIGNAL_LOG" 2>report 3>&- &
    runner=$!
    await_program
    private=$(query '.rows[0].pid' status --socket-dir tmp/kstat.*)
    for signal in USR1 HUP TERM; do
        kill -s "$signal" "$private"
    done
    kill -s RTMAX "$PROGRAM"
    wait "$runner"
    contains "$(<report)" "recorded 3 launches"
}

@test "on a terminal, Ctrl-C arrives once, and Ctrl-Z and fg work" {
    start_terminal
    keys "kstatctl run $SIGNAL_LOG signals\n"
    await_program
    keys '\003'
    wait_until got INT 2>/dev/null
    keys '\032'
    screen_shows Stopped
    state_is "$PROGRAM" T
    keys 'fg; echo "status $?"\n'
    wait_until got INT CONT 2>/dev/null
    kill -s RTMAX "$RUNNER"
    screen_shows "status 42"
    got INT CONT
    end_terminal
}

@test "on a terminal, the program reads the keyboard, and Ctrl-C still gives the report" {
    start_terminal
    keys "kstatctl run sh -c 'read -r name; ./work \$name 7; touch waiting; exec sleep 100'\ntyped\n"
    wait_until test -e waiting
    keys '\003'
    screen_shows "the database is"
    keys 'echo "status $?"\n'
    screen_shows "status 130"
    contains "$(<screen)" "recorded 7 launches"
    same "$(query '.rows[0].name' kernels --db kstat-*.db)" '"typed"'
    end_terminal
}
