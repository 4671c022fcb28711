# Shared by the scripts and .ci/run: the packages that they need, and the build folder.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# A source tree that has been configured, as for `make install`, can be built nowhere else.
BUILD=$ROOT/build
[[ ! -f $ROOT/config.status ]] || BUILD=$ROOT
BUILD=$(realpath -m "${KSTAT_BUILD:-$BUILD}")
JOBS=$(nproc)

# What it is for, the Debian package, and the test that it is there.
PACKAGES='
build  gcc             has_program cc
build  libc6-dev       has_header stdio.h
build  make            has_program make
build  autoconf        has_program autoreconf
build  automake        has_program automake
build  libtool         has_program libtoolize
build  pkg-config      has_program pkg-config
build  libcurl4-openssl-dev has_header curl/curl.h
build  libinih-dev     has_header ini.h
build  libjansson-dev  has_header jansson.h
build  libmicrohttpd-dev has_header microhttpd.h
build  libncurses-dev  has_header curses.h
build  libnng-dev      has_header nng/nng.h
build  libsqlite3-dev  has_header sqlite3.h
build  libssl-dev      has_header openssl/ssl.h
build  libsystemd-dev  has_header systemd/sd-daemon.h
build  libuv1-dev      has_header uv.h
build  libxxhash-dev   has_header xxhash.h
build  libzstd-dev     has_header zstd.h
build  zlib1g-dev      has_header zlib.h
build  g++             has_program c++
build  libc++abi1      has_library libc++abi.so.1
build  scdoc           has_program scdoc
test   bats            has_program bats
test   curl            has_program curl
test   jq              has_program jq
test   libcmocka-dev   has_header cmocka.h
test   openssl         has_program openssl
test   patchelf        has_program patchelf
test   procps          has_program ps
test   python3         has_program python3
test   sqlite3         has_program sqlite3
test   strace          has_program strace
test   systemd         has_program systemd-analyze
test   tmux            has_program tmux
page   chromium        has_program chromium
servers clickhouse-server has_system_program clickhouse-server
servers prometheus     has_program promtool
fuzz   clang           has_program clang
fuzz   libclang-rt-dev has_clang_runtime fuzzer
lint   clang-format    has_program clang-format
lint   clang-tidy      has_program clang-tidy
lint   git             has_program git
lint   shellcheck      has_program shellcheck
bench  babeltrace2     has_program babeltrace2
bench  liblttng-ust-dev has_header lttng/tracepoint.h
bench  lttng-tools     has_program lttng-sessiond
deb    debhelper       has_program dh
deb    build-essential has_package build-essential
policy lintian         has_program lintian
boot   systemd-container has_program systemd-nspawn
'

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# A script's help is the comment at its top.
show_help_if_asked() {
    [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
    sed -nE '2,/^[^#]/s/^# ?//p' "$0"
    exit 0
}

has_program() {
    command -v "$1" >/dev/null
}

has_system_program() {
    PATH=$PATH:/usr/sbin has_program "$1"
}

has_header() {
    local flags
    read -ra flags <<<"${CPPFLAGS:-}"
    cc "${flags[@]}" -E -include "$1" -x c /dev/null >/dev/null 2>&1
}

has_library() {
    [[ $(PATH=$PATH:/sbin ldconfig -p) == *"$1 "* ]]
}

has_clang_runtime() {
    compgen -G "$(clang --print-runtime-dir 2>/dev/null)/libclang_rt.$1*" >/dev/null
}

has_package() {
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# missing_packages PURPOSE...
missing_packages() {
    local purpose package check subject
    while read -r purpose package check subject; do
        if [[ $purpose && " $* " == *" $purpose "* ]] && ! "$check" "$subject"; then
            echo "$package"
        fi
    done <<<"$PACKAGES"
}

# need_packages PURPOSE...: installs what is missing where apt can, and else stops with the list.
need_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0

    has_program apt-get ||
        die "install these first (the names are Debian's): ${missing[*]}"
    if ((EUID != 0)); then
        has_program sudo || die "there is no sudo, so run as root: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing missing packages with apt-get: ${missing[*]}"
    "${apt[@]}" update >&2 || say "apt-get update failed; trying the lists that it has"
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
        die "could not install: ${missing[*]}"
    disable_services "${missing[@]}"
}

# disable_services PACKAGE...: Debian starts a server that it installs. The tests start their own.
disable_services() {
    local package step as_root=()
    ((EUID == 0)) || as_root=(sudo)
    for package; do
        grep -q "^servers $package " <<<"$PACKAGES" || continue
        # In a chroot or a container it may be enabled for the next boot, with no systemd to stop it.
        for step in enabled:disable active:stop; do
            systemctl "is-${step%:*}" "$package.service" >/dev/null 2>&1 || continue
            quietly "${as_root[@]}" systemctl "${step#*:}" "$package.service" ||
                say "could not ${step#*:} the service $package, which the tests do not need"
        done
    done
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure_build [ARGUMENT...]: sets up $BUILD afresh.
# shellcheck disable=SC2120 # Only some scripts have arguments for it.
configure_build() {
    if [[ ! -f $ROOT/configure || ! -f $ROOT/Makefile.in ]]; then
        quietly autoreconf -fi "$ROOT" || die "autoreconf failed"
    fi
    mkdir -p "$BUILD"
    # A relative path, since make cannot build a source folder whose path has a space in it.
    (cd "$BUILD" && quietly "$(realpath --relative-to=. "$ROOT")/configure" "$@") ||
        die "configure failed: see $BUILD/config.log"
}

# build TARGET...
build() {
    [[ -f $BUILD/Makefile && -f $ROOT/configure ]] || configure_build
    quietly make -C "$BUILD" -j"$JOBS" "$@" || die "the build failed"
}
