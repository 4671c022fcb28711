# What scripts/setup.bash does to the services of the servers that it installs. The programs that
# would change this machine are replaced by ones that only note how they were called.

load common

# stub NAME SCRIPT
stub() {
    printf '#!/bin/sh\n%s\n' "$2" >"stubs/$1"
    chmod +x "stubs/$1"
}

setup() {
    common_setup
    mkdir stubs
    : >calls
    stub sudo 'exec "$@"'
    stub apt-get 'exit 0'
    # shellcheck disable=SC2016
    stub systemctl 'case $1 in is-*) ;; *) echo "$*" >>calls ;; esac; case " $FAILING " in *" $1 "*) exit 1 ;; esac'
}

# install_with FAILING_VERBS
install_with() {
    # shellcheck disable=SC2016
    FAILING=$1 PATH=$WORK/stubs:$PATH bash -euo pipefail -c 'source "$1"
        PACKAGES=$(printf "%s\n" "test new-tool false" "servers new-server false" "servers old-server true")
        need_packages test servers' setup "$BATS_TEST_DIRNAME/../../scripts/setup.bash"
}

@test "only a server that was just installed is disabled and stopped" {
    install_with ''
    same "$(<calls)" $'disable new-server.service\nstop new-server.service'
}

@test "where systemd is not running, the server is disabled all the same" {
    install_with is-active
    same "$(<calls)" 'disable new-server.service'
}

@test "a service that will not stop is named, and is no reason to give up" {
    run -0 install_with stop
    contains "$output" 'could not stop the service new-server'
}
