# Shared by the tests of `kstatctl run`, `kstatctl doctor` and the GPU probe.
# shellcheck disable=SC2034 # the tests use the variables

load cuda

INJECTION=$KSTAT_BUILD/.libs/libkstat-inject.so
PRODUCER=$KSTAT_BUILD/tests/tools/scripted_producer

setup() {
    cuda_setup
    unset KSTATD KSTAT_{INJECT,CUPTI,GRAPHS,DUTY} CUDA_VISIBLE_DEVICES STANDIN_MAJOR STANDIN_CUPTI{,_FAIL}
    mkdir tmp
    export TMPDIR=$WORK/tmp

    # ./work KERNEL COUNT: a CUDA program that knows nothing of kstat.
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/sh\nprintf "load $1\\nlaunch $2\\nsync\\n" | "%s" >/dev/null\n' "$CUDA_PROGRAM" >work
    chmod +x work
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] && return
    printf 'did not expect: %s\n            in: %s\n' "$2" "$1" >&2
    return 1
}

# files_are NAME...: all that the test's folder and TMPDIR hold, beside what setup() made.
files_are() {
    same "$(find . -mindepth 1 ! -path ./tmp ! -path ./work -printf '%P\n' | sort | xargs)" "$*"
}

# Gives `as_nobody ARGUMENT...`, a kstatctl of an ordinary user, the files that it needs.
need_another_user() {
    setpriv --reuid 65534 true 2>/dev/null || skip "only root can become another user"
    chmod 755 "$WORK"
    cp "$KSTAT_BUILD/kstatctl" "$KSTAT_BUILD/kstatd" "$WORK"
}

as_nobody() {
    setpriv --reuid 65534 --regid 65534 --clear-groups "$WORK/kstatctl" "$@"
}

# state_is PID LETTERS: as /proc spells it, with X for one that is gone.
state_is() {
    local stat
    stat=$(cat "/proc/$1/stat" 2>/dev/null) || stat=') X'
    [[ ${stat##*) } == ["$2"]* ]]
}

# timeline REPORT: runs the command that it gives, and prints how often each kernel is in the file.
timeline() {
    local command
    command=$(grep '^  .* export ' <<<"$1")
    bash -c "$command" 2>/dev/null || return
    gzip -dc "${command##* }" | jq -c '[.traceEvents[] | select(.cat == "kernel") | .name] |
        group_by(.) | map({(.[0]): length}) | add'
}
