# Shared by the tests that act as several users. These uids need no account.

load ctl

ALICE=64001
BOB=64002
export ALICE BOB

# The programs are copied, since the build folder may be closed to other users.
need_users() {
    setpriv --reuid "$ALICE" true 2>/dev/null || skip "only root can become another user"
    chmod 755 .
    cp "$KSTAT_BUILD"/{kstatctl,tests/tools/{scripted_producer,nng_ask}} .
}

# as UID[:GID[:GROUPS]] PROGRAM [ARGUMENT...]
as() {
    local uid gid groups
    IFS=: read -r uid gid groups <<<"$1"
    setpriv --reuid "$uid" --regid "${gid:-$uid}" --groups "${groups:-$uid}" "$WORK/$2" "${@:3}"
}

# produce_as WHO JOB KEY=VALUE...
produce_as() {
    KSTAT_JOB=$2 as "$1" scripted_producer "${@:3}" >/dev/null
}

# sees WHO VALUE JQ_FILTER COMMAND [OPTION...]
sees() {
    same "$(as "$1" kstatctl --format json "${@:4}" | jq -c "$3")" "$2"
}

need_namespaces() {
    unshare --pid --fork --mount-proc true 2>/dev/null || skip "namespaces cannot be made here"
}

# daemon_runs_under COMMAND...: for start_daemon. The command must become kstatd, not fork it.
daemon_runs_under() {
    DAEMON_PREFIX=("$@")
    cp "$KSTAT_BUILD/kstatd" .
    # shellcheck disable=SC2317
    kstatd() {
        exec "${DAEMON_PREFIX[@]}" "$WORK/kstatd" "$@"
    }
}
