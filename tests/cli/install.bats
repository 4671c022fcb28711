#!/usr/bin/env bats
# What make install adds for the service: the unit, the user and the configuration.

load common

SOURCE=$BATS_TEST_DIRNAME/../..
SHIPPED=$SOURCE/systemd/kstatd.conf

# in_prefix TARGET...
in_prefix() {
    MAKEFLAGS='' make -s -C "$KSTAT_BUILD" prefix="$WORK/usr" sysconfdir="$WORK/etc" "$@"
}

install_unit() {
    command -v systemd-analyze >/dev/null || skip "there is no systemd-analyze"
    in_prefix install-sbinPROGRAMS install-unit
    UNIT=$WORK/usr/lib/systemd/system/kstatd.service
}

@test "the installed unit verifies without a word" {
    install_unit
    grep -qx "ExecStart=$WORK/usr/sbin/kstatd" "$UNIT"
    run -0 systemd-analyze verify "$UNIT"
    same "$output" ''
}

@test "the unit waits for word from the daemon only if that can send it" {
    local expected=Type=exec
    [[ $(readelf -d "$KSTAT_BUILD/kstatd") != *libsystemd* ]] || expected='Type=notify WatchdogSec=2min'
    install_unit
    same "$(grep -E '^(Type|WatchdogSec)=' "$UNIT" | xargs)" "$expected"
}

@test "the unit's exposure is at most 2.0, with GPUs and other users' processes in sight" {
    install_unit
    systemd-analyze security --offline=true --threshold=20 "$UNIT" >/dev/null
    run -1 grep -E '^(Private(Devices|Users|Network|PIDs)|Protect(Proc|Clock)|ProcSubset)=' "$UNIT"
    grep -qxF 'DeviceAllow=char-nvidia* rw' "$UNIT"
}

@test "the sysusers file makes the unit's user and group" {
    command -v systemd-sysusers >/dev/null || skip "there is no systemd-sysusers"
    mkdir etc
    run -0 systemd-sysusers --dry-run --root "$WORK" - <"$SOURCE/systemd/kstat.sysusers"
    contains "$output" "Creating user '$(sed -n 's/^User=//p' "$SOURCE/systemd/kstatd.service")'"
    contains "$output" "Creating group '$(sed -n 's/^Group=//p' "$SOURCE/systemd/kstatd.service")'"
}

# The flags that the configuration file may hold too.
keys() {
    local name
    for name in $(kstatd --help | sed -nE 's/^  --([a-z-]+) .*/\1/p'); do
        [[ $(kstatd --check-config --config <(echo "$name =") 2>&1) == *'no key'* ]] || echo "$name"
    done | sort
}

@test "the configuration sets nothing, and shows every key once" {
    run -1 grep '^[^#]' "$SHIPPED"
    contains "$(keys)" max-size
    same "$(sed -nE 's/^#( {5})?([a-z-]+) = .*/\2/p' "$SHIPPED" | sort)" "$(keys)"
}

@test "the manual has an entry for every key among its options" {
    contains "$(keys)" max-size
    same "$(sed -n '/^## Keys that take a restart/,/^## Flags only/p' "$SOURCE/man/kstatd.8.scd" |
        grep '^\*--' | grep -oP '\*--\K[a-z-]+' | sort)" "$(keys)"
}

@test "the configuration shows the true defaults, and is valid with its lines in force" {
    local key value
    while read -r key _ value; do
        same "$key $(kstatd --help | sed -nE "s/^  --$key .*\((.*)\)$/\1/p")" "$key $value"
    done < <(sed -nE 's/^#([a-z])/\1/p' "$SHIPPED")
    same "$(sed -nE 's/^# {5}([a-z-]+) = .*/\1/p' "$SHIPPED" | xargs)" \
        'node-name metrics-listen admin-group remote-listen tls-cert tls-key tls-ca clickhouse-url clickhouse-credentials clickhouse-ca'

    sed -E 's/^#( {5})?([a-z-]+ = )/\2/' "$SHIPPED" >all.conf
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" pki ca
    "$BATS_TEST_DIRNAME/../../scripts/kstat-certs" pki node localhost
    sed -i -E '/^tls-/s|/etc/kstat/|pki/|; s|pki/node\.|pki/node-localhost.|' all.conf
    kstatd --check-config --config all.conf
}

@test "an edited configuration outlives install and uninstall" {
    in_prefix install-config
    echo 'max-size = 1G' >etc/kstat/kstatd.conf
    contains "$(in_prefix install-config)" 'keeping the edited'
    contains "$(in_prefix uninstall-local)" 'keeping the edited'
    same "$(cat etc/kstat/kstatd.conf)" 'max-size = 1G'
}

@test "a configuration that is a link is the administrator's, even a dangling one" {
    mkdir -p etc/kstat
    ln -s "$WORK/unmounted" etc/kstat/kstatd.conf
    in_prefix install-config uninstall-local
    same "$(readlink etc/kstat/kstatd.conf)" "$WORK/unmounted"
    [[ ! -e unmounted ]]
}

@test "an unedited configuration is upgraded, and uninstalled with the rest" {
    mkdir -p etc/kstat usr/share/kstat
    echo '# of an older release' | tee etc/kstat/kstatd.conf >usr/share/kstat/kstatd.conf
    in_prefix install-data-local
    cmp etc/kstat/kstatd.conf "$SHIPPED"
    in_prefix uninstall-local
    same "$(find etc usr ! -type d)" ''
}

@test "the installed docs have their pictures" {
    in_prefix install-docs
    cd usr/share/doc/kstat
    run -0 grep -ohP '!\[.*?\]\(\K[^)]+' ./*.md
    ls "${lines[@]}"
}

@test "the Debian packages have the release's version" {
    contains "$(head -n 1 "$SOURCE/debian/changelog")" "($(kstatd --version | cut -d' ' -f2))"
}

@test "no two files of a program define one name, which the linker allows within archives" {
    for program in ctl daemon; do
        nm -g --defined-only "$KSTAT_BUILD"/lib{"$program",gpu,common}.a >symbols
        same "$(awk '$2 ~ /^[TDBR]$/ {print $3}' symbols | sort | uniq -d)" ""
    done
}
