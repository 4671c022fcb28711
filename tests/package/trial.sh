#!/usr/bin/env bash
# The life of the Debian packages, from install to purge. scripts/check-packages runs this in a root
# that it throws away, with or without systemd, and with the packages in /mnt.
set -euo pipefail
[[ $0 == /mnt/trial.sh && -d /mnt/changes ]] || {
    echo "this purges kstat, so only scripts/check-packages may run it" >&2
    exit 1
}
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; ! booted || journalctl -u kstatd' ERR
set -E
export DEBIAN_FRONTEND=noninteractive
cd /mnt

PACKAGES=(kstat kstat-inject libkstat0 libkstat-dev)
CONFIG=/etc/kstat/kstatd.conf
INJECTION=/usr/lib/kstat/libkstat-inject.so
LAUNCHES_A_RUN=3600

booted() {
    [[ -d /run/systemd/system ]]
}

# Installs what the packages depend on, so that what changes afterwards is theirs alone.
prepare() {
    local depends
    depends=$(dpkg-deb -f kstat_*.deb Depends | sed -E 's/kstat-inject[^,]*, //')
    rm -f /var/lib/man-db/auto-update
    if ! dpkg-checkbuilddeps -d "$depends, jq" /dev/null; then
        apt-get update
        apt-get satisfy -y --no-install-recommends "$depends, jq"
    fi
    dpkg --purge "${PACKAGES[@]}"
}

# as USER COMMAND...
as() {
    setpriv --reuid "$1" --regid "$(id -g "$1")" --init-groups "${@:2}"
}

wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}

# holds JQ_CONDITION COMMAND...: of the rows of that answer.
holds() {
    "${@:2}" --format json | jq -e ".rows | $1" >/dev/null
}

# What has been written in this root, but for the records that the system keeps of any package.
changes() {
    (cd changes && find . ! -type d -o -name '*kstat*') | cut -c2- | sort | grep -vE \
        -e '^/etc/(passwd|group|g?shadow|\.pwd\.lock|ld\.so\.cache)-?$' \
        -e '^/var/(log|cache)/' -e '^/var/lib/dpkg/(status|status-old|lock.*|triggers/.*)$' || true
}

unit() {
    systemctl show --value -p "$1" kstatd
}

start_service() {
    if booted; then
        systemctl is-enabled -q kstatd
        systemctl is-active -q kstatd
        daemon=$(unit MainPID)
        kstatctl status >/dev/null
    else
        [[ -h /etc/systemd/system/multi-user.target.wants/kstatd.service ]]
        install -d -o kstat -g kstat /run/kstat /var/lib/kstat
        setpriv --reuid kstat --regid kstat --init-groups kstatd &
        daemon=$!
        wait_until kstatctl status
    fi
    [[ $(stat -c %U "/proc/$daemon") == kstat ]]
    echo "ok: the daemon runs as its own user"
}

try_main_job() {
    as nobody ./simulate 0 >/dev/null
    holds ".[0].launches == $LAUNCHES_A_RUN" as nobody kstatctl summary
    holds 'any(.name != .raw_name)' kstatctl kernels
    [[ $(as nobody kstatctl export --format json | jq length) == "$LAUNCHES_A_RUN" ]]
    [[ $(as nobody kstatctl run -- printenv CUDA_INJECTION64_PATH 2>/dev/null) -ef $INJECTION ]]
    echo "ok: a user records, asks and exports"
}

try_unit() {
    local runtime fed
    systemd-analyze verify kstatd.service
    [[ $(unit Type) == notify ]]
    grep -q '^Seccomp:.2' "/proc/$daemon/status"

    echo 'max-size = 1G' >>"$CONFIG"
    systemctl reload kstatd
    wait_until journalctl -u kstatd --grep max-size
    echo 'max-sise = 2G' >>"$CONFIG"
    systemctl reload kstatd 2>/dev/null && false
    sed -i '$d' "$CONFIG"
    [[ $(unit MainPID) == "$daemon" ]]
    echo "ok: a reload takes a good configuration, and fails on a bad one"

    runtime=$(stat -c %i /run/kstat)
    mkdir /run/systemd/system/kstatd.service.d
    printf '[Service]\nWatchdogSec=3s\nRestartSec=0\nLimitCORE=0\n' \
        >/run/systemd/system/kstatd.service.d/haste.conf
    systemctl daemon-reload
    systemctl restart kstatd
    fed=$(unit WatchdogTimestampMonotonic)
    wait_until watchdog_fed_after $((fed + 4000000))
    [[ $(unit NRestarts) == 0 ]]
    kill -STOP "$(unit MainPID)"
    wait_until restarted
    [[ $(stat -c %i /run/kstat) == "$runtime" ]]
    holds ".[0].launches == $LAUNCHES_A_RUN" kstatctl summary
    rm -r /run/systemd/system/kstatd.service.d
    systemctl daemon-reload
    echo "ok: the watchdog restarts a stopped daemon, with its data and its socket folder"

    daemon=$(unit MainPID)
    dpkg -i kstat_*.deb >/dev/null
    [[ $(unit MainPID) != "$daemon" ]]
    grep -qx 'max-size = 1G' "$CONFIG"
    holds ".[0].launches == $LAUNCHES_A_RUN" kstatctl summary
    daemon=$(unit MainPID)
    echo "ok: an upgrade restarts the daemon, and keeps its data and configuration"
}

# What the daemon has to see from inside its sandbox.
try_sandbox() {
    local container
    container=$(printf '%064x' 4711)
    systemd-run -q --scope --unit "docker-$container" setpriv --reuid daemon ./simulate 1 >/dev/null
    holds ".[0].container == \"$container\"" kstatctl processes --user daemon

    holds 'length == 1' as nobody kstatctl processes
    usermod -aG adm nobody
    echo 'admin-group = adm' >>"$CONFIG"
    systemctl reload kstatd
    wait_until holds 'length == 2' as nobody kstatctl processes
    echo "ok: the daemon sees another user's cgroup, and the members of a group"
}

watchdog_fed_after() {
    (($(unit WatchdogTimestampMonotonic) > $1))
}

restarted() {
    [[ $(unit NRestarts) == 1 && $(unit ActiveState) == active ]]
}

try_removal() {
    if ! booted; then
        kill "$daemon"
        wait "$daemon"
    fi
    dpkg --remove "${PACKAGES[@]}" >/dev/null
    [[ ! -e /proc/$daemon && -s /var/lib/kstat/kstat.db && -s $CONFIG ]]
    echo "ok: a removal keeps the database and the configuration"

    touch /var/lib/kstat/backup.db
    dpkg --purge kstat >/dev/null
    [[ $(ls -A /var/lib/kstat) == backup.db ]]
    rm /var/lib/kstat/backup.db
    dpkg -i ./*kstat{,-inject,0,-dev}_*.deb >/dev/null
    dpkg --purge "${PACKAGES[@]}" >/dev/null
    changes | diff before -
    [[ ! -e /run/kstat ]]
    echo "ok: the purge leaves nothing but the user, and files that are not its own"
}

if [[ ${1:-} == prepare ]]; then
    prepare
    exit
fi
changes >before
dpkg -i ./*kstat{,-inject,0,-dev}_*.deb >/dev/null
start_service
try_main_job
if booted; then
    try_unit
    try_sandbox
fi
try_removal
