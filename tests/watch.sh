#!/usr/bin/env bash
# usage: tests/watch.sh PROGRAM [ARGUMENT...]
#
# Runs a test program in a session of its own, and passes its TAP on. One that prints no line for
# KSTAT_TEST_PATIENCE seconds fails with a list of its processes, so a hang costs one file and not
# the whole run. Whatever is left of the session is ended; a test ends those that it starts in another.
set -u
patience=${KSTAT_TEST_PATIENCE:-300}

# Stopped processes must go on, to take the signal. bats then still runs the test's teardown.
end_session() {
    local tenths
    pkill -TERM -s "$session" || return 0
    pkill -CONT -s "$session"
    for ((tenths = 0; tenths < 30; tenths++)); do
        pgrep -r D,R,S,T -s "$session" >/dev/null || break
        sleep 0.1
    done
    pkill -KILL -s "$session"
}

# The shell holds the pipe open for as long as the program runs, whatever that closes.
exec {output}< <(exec setsid bash -c '"$@"; exit' watched "$@" </dev/null)
session=$!
trap end_session EXIT
trap 'exit 1' HUP INT TERM

while true; do
    LC_ALL=C IFS= read -r -t "$patience" -u "$output" line || { status=$? && break; }
    printf '%s\n' "$line"
done
[[ ! $line ]] || printf '%s\n' "$line"

if ((status > 128)); then
    ps -ww --forest -s "$session" -o pid,stat,etime,time,wchan:20,args | sed 's/^/# /'
    end_session
    timeout 5 cat <&"$output" | sed 's/^/# /'
    echo "Bail out! Nothing was printed for $patience seconds. The log lists what still ran."
    exit 1
fi
wait "$session"
