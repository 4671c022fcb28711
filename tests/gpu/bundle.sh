#!/usr/bin/env bash
# usage: tests/gpu/bundle.sh TOOLKIT FOLDER
#
# Makes FOLDER a bundle of the hardware tests that runs from any path, on a machine that has a GPU,
# glibc and Python. `make gpu-bundle` runs this in the build folder, with CC and CFLAGS set.
set -euo pipefail
# shellcheck source=scripts/setup.bash
source "$(dirname "$0")/../../scripts/setup.bash"

HERE=$ROOT/tests/gpu
MAX_BYTES=$((60 * 1024 * 1024))
GLIBC='^(ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv)\.so\..*)$'

copy_kstat() {
    install -m 755 kstatd kstatctl "$stage/bin"
    install -m 755 .libs/libkstat.so.0 "$stage/lib"
    install -m 755 .libs/libkstat-inject.so "$stage/lib/kstat"
    install -m 755 "$HERE/run" "$stage"
    install -m 644 "$HERE"/suite/*.py "$stage/suite"
    install -m 644 "$HERE/workload/train.py" "$ROOT/docs/hardware-tests.md" "$stage/share"
}

# It has a folder of its own, where only KSTAT_CUPTI finds it.
copy_cupti() {
    local path
    for path in "$toolkit"/{lib64,lib,extras/CUPTI/lib64}/libcupti.so.1[23]; do
        [[ -f $path ]] || continue
        install -m 755 "$path" "$stage/lib/cupti"
        return
    done
    die "there is no libcupti.so.12 or libcupti.so.13 in $toolkit"
}

# A driver refuses code from a later major release, but compiles PTX that claims an older version.
# ptxas proves that the claim is true.
build_kernels() {
    local nvcc=$toolkit/bin/nvcc source=$HERE/workload/kernels.cu ptx=$stage/share/kernels.ptx
    local arch targets=('-gencode=arch=compute_75,code=compute_75')
    # Machine code also runs on the later GPUs of its major architecture.
    for arch in $("$nvcc" --list-gpu-code | grep -xE 'sm_(75|[89]0|1[0-9]0)'); do
        targets+=("-gencode=arch=compute_${arch#sm_},code=$arch")
    done
    "$nvcc" -fatbin "${targets[@]}" -o "$stage/share/kernels.fatbin" "$source"
    "$nvcc" -ptx -arch=compute_75 -o "$ptx" "$source"
    sed -i 's/^\.version .*/.version 8.0/' "$ptx"
    "$toolkit/bin/ptxas" -arch=sm_75 -o /dev/null "$ptx"
}

build_workload() {
    local cc
    read -ra cc <<<"${CC:-cc} ${CFLAGS:-}"
    "${cc[@]}" -std=c11 -O2 -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/client/include" \
        -isystem "$toolkit/include" -o "$stage/bin/workload" "$HERE"/workload/*.c \
        "$ROOT/base/parse.c" "$stage/lib/libkstat.so.0" -ldl
}

# Prints the name and the path of each library that the bundle needs beyond glibc.
needed_libraries() {
    local name arrow path
    ldd "$stage"/bin/* "$stage"/lib/{kstat,cupti}/* | while read -r name arrow path; do
        [[ $arrow != '=>' || ${name##*/} =~ $GLIBC ]] || echo "$name ${path% (*}"
    done | sort -u
}

# An RPATH, unlike LD_LIBRARY_PATH, is not passed on to Python; and unlike a RUNPATH, it also
# serves the libraries' own needs. The injection gets none: it has to do with libc.
# shellcheck disable=SC2016 # $ORIGIN is the loader's.
copy_libraries() {
    local name path
    for path in "$stage"/bin/*; do
        patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$path"
    done
    while read -r name path; do
        [[ -f $path ]] || die "cannot find $name"
        [[ -f $stage/lib/$name ]] || install -m 755 "$path" "$stage/lib/$name"
    done < <(needed_libraries)
}

write_manifest() {
    local glibc
    glibc=$(find "$stage/bin" "$stage/lib" -type f -exec readelf -VW {} + |
        grep -oP 'Name: GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
    printf '{"kstat": "%s", "commit": "%s", "toolkit": "%s", "machine": "%s", "glibc": "%s"}\n' \
        "$("$stage/bin/kstatctl" --version)" \
        "$(git -C "$ROOT" describe --always --dirty 2>/dev/null)" \
        "$("$toolkit/bin/nvcc" --version | grep -oP ', V\K[0-9.]+')" "$(uname -m)" "$glibc" \
        >"$stage/manifest.json"
}

show_help_if_asked "$@"
(($# == 2)) || die "usage: $0 TOOLKIT FOLDER"
toolkit=$1 folder=${2%/}
[[ -x $toolkit/bin/nvcc ]] || die "there is no $toolkit/bin/nvcc: configure with --with-cuda=DIR"
[[ ! -e $folder || -f $folder/manifest.json && -d $folder/suite ]] ||
    die "$folder is there already, and is not a bundle"
has_program patchelf || die "there is no patchelf: install it"
unset LD_LIBRARY_PATH

stage=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{bin,lib/kstat,lib/cupti,share,suite}
copy_kstat
copy_cupti
build_kernels
build_workload
copy_libraries
write_manifest

bytes=$(du -sb "$stage" | cut -f1)
((bytes < MAX_BYTES)) || die "the bundle has $bytes bytes, and must stay under $MAX_BYTES"
chmod -R a+rX "$stage"
rm -rf "$folder"
mv "$stage" "$folder"
echo "$folder: $(numfmt --to=iec-i --suffix=B "$bytes"). Copy it to a machine with a GPU, and run ./run in it."
