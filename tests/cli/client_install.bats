#!/usr/bin/env bats
# libkstat as it is installed: its symbols, its needs, its header and its pkg-config file.

load client

setup_file() {
    export ROOT=$BATS_FILE_TMPDIR/root
    MAKEFLAGS='' make -s -C "$KSTAT_BUILD" DESTDIR="$ROOT" install-libLTLIBRARIES \
        install-libLIBRARIES install-pkgincludeHEADERS install-pkgconfigDATA
    LIB=$(dirname "$(find "$ROOT" -name libkstat.so)")
    export LIB PKG_CONFIG_LIBDIR=$LIB/pkgconfig PKG_CONFIG_SYSROOT_DIR=$ROOT
    export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
}

# By all headers, compiled for either meaning of the NULL stream.
declared_calls() {
    local header stream
    for header in kstat.h cuda.h occupancy.h; do
        for stream in -{U,D}CUDA_API_PER_THREAD_DEFAULT_STREAM; do
            cc -E -P "$stream" "$(find "$ROOT" -name "$header")"
        done
    done | grep -oE '\bkstat_[a-z_]+\(' | tr -d '(' | sort -u
}

# build_user COMPILER_AND_FLAGS PKG_CONFIG_OPTIONS: builds ./user, runs it and finds its launch.
build_user() {
    skip_if_sanitized "a sanitized library needs the sanitizer's own"
    local -a compiler flags
    read -ra compiler <<<"$1"
    read -ra flags <<<"$(pkg-config "${@:2}" --cflags --libs kstat)"
    "${compiler[@]}" -Wall -Wextra -Wconversion -pedantic -Werror -o user \
        "$BATS_TEST_DIRNAME/../tools/client_user.c" "${flags[@]}"
    start_daemon
    same "$(LD_LIBRARY_PATH=$LIB ./user)" "$(pkg-config --modversion kstat)"
    shows '[["vector_add",1,1500]]' '[.rows[] | [.name, .launches, .total_ns]]' kernels
}

@test "the shared library exports the header's calls, with a version, and nothing else" {
    skip_if_sanitized "a sanitizer adds symbols"
    same "$(nm -D --defined-only "$LIB/libkstat.so" | awk '$2 != "A" {print $3}' | sort)" \
        "$(declared_calls | sed 's/$/@@KSTAT_0.1/')"
}

@test "the static library exports the header's calls and nothing else" {
    skip_if_sanitized "a sanitizer adds symbols"
    same "$(nm -g --defined-only "$LIB/libkstat.a" | awk 'NF == 3 {print $3}' | sort)" \
        "$(declared_calls)"
}

@test "the shared library needs only libc, and never unloads" {
    skip_if_sanitized "a sanitized library needs the sanitizer's own"
    run -0 readelf -d "$LIB/libkstat.so"
    contains "$output" NODELETE
    # On arm64 the stack protector's value comes from the loader, which is part of libc.
    same "$(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$output" | grep -v ^ld-linux)" libc.so.6
}

@test "the block size example builds as C99 and as C++, and needs no daemon" {
    skip_if_sanitized "a sanitized library needs the sanitizer's own"
    local -a flags
    read -ra flags <<<"$(pkg-config --cflags --libs kstat)"
    for language in c99 c++11; do
        cc -x "${language%%[0-9]*}" -std=$language -Wall -Wextra -Wshadow -pedantic -Werror -o user \
            "$BATS_TEST_DIRNAME/../../examples/block_size.c" "${flags[@]}"
        same "$(LD_LIBRARY_PATH=$LIB ./user h100 64)" \
            $'1024 threads reach an occupancy of 50%\n132 blocks fill the GPU'
    done
}

@test "a C99 program builds with pkg-config and records" {
    build_user 'cc -std=c99'
}

@test "a static C11 program builds with pkg-config and records" {
    build_user 'cc -std=c11 -static' --static
}

@test "a C++ program builds with pkg-config and records" {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    build_user 'c++ -std=c++11 -x c++'
}
