#!/usr/bin/env bats
# The check divergent_barrier on what compilers make of tests/ptx/barriers.cu.

load common

SOURCE=$BATS_TEST_DIRNAME/../ptx/barriers.cu
PARTS=$BATS_TEST_DIRNAME/../ptx/barriers

with_nvcc() {
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
    command -v nvcc >/dev/null || skip "nvcc is not installed"
    nvcc -ptx -arch=sm_90 "$@" "$SOURCE" -o kernels.ptx
}

with_clang() {
    clang -print-targets 2>/dev/null | grep -q nvptx64 || skip "no clang for NVPTX is installed"
    clang -S "$@" --cuda-device-only --cuda-gpu-arch=sm_75 -nocudainc -nocudalib \
        -Wno-unknown-cuda-version -Xclang -target-feature -Xclang +ptx70 "$SOURCE" -o kernels.ptx
}

# Each kernel's worst finding is the one that its name starts with.
kernels_are_told_apart() {
    kstatctl ptx --no-ptxas --format json kernels.ptx >report.json
    jq -r '.rows[] | select(.entry)
        | [.findings[] | select(.category == "divergent_barrier" and .severity != "info")] as $found
        | "\(.name) \(if .unchecked | index("divergent_barrier") then "unchecked"
                      else $found[0].severity // "ok" end) \($found[0].message)"' \
        report.json >verdicts
    [ "$(wc -l <verdicts)" -eq "$(cat "$PARTS"/*.cuh | grep -cE '^(KERNEL|extern "C")')" ]
    run -1 grep -vE '^((critical|warning|ok)_\w+ \2|merged_\w+ (ok|warning)) ' verdicts
}

@test "faulty kernels are told from their twins, optimized by nvcc" {
    with_nvcc
    kernels_are_told_apart
}

@test "faulty kernels are told from their twins, in nvcc's debug code" {
    with_nvcc -G
    kernels_are_told_apart

    local line
    line=$(grep -n -m 1 '^ *__syncthreads();' "$PARTS/conditions.cuh" | cut -d: -f1)
    jq -e --argjson line "$line" '.rows[] | select(.name == "critical_under_if") | .findings[0]
        | .source_line == $line and (.message | contains("(source line \($line - 2))"))' report.json
}

@test "faulty kernels are told from their twins, optimized by clang" {
    with_clang -O2
    kernels_are_told_apart
}

@test "faulty kernels are told from their twins, not optimized by clang" {
    with_clang -O0
    kernels_are_told_apart
}

@test "a file of endless loops leaves its later kernels only their own share of work" {
    local head='.version 8.0 .target sm_80 .entry k() { .reg .b32 a; .reg .pred p; mov.u32 a, %tid.x;'
    local tail='E: st.global.u32 [0], a; }'
    local endless="$head L: add.u32 a, a, 2048; setp.eq.u32 p, a, 1025; @p bra E; bar.sync 0; bra L; $tail"
    local long="$head L: add.u32 a, a, 2048; setp.gt.u32 p, a, 2048000; @p bra E; bar.sync 0; bra L; $tail"
    local plain="$head setp.ge.u32 p, a, 16; @p bra E; bar.sync 0; $tail"
    local file=$BATS_TEST_TMPDIR/endless.ptx
    {
        echo "$long"
        yes "$endless" | head -200
        printf '%s\n' "$long" "$plain"
    } >"$file"
    run -0 "$KSTAT_BUILD/kstatctl" ptx --no-ptxas --format json "$file"
    same "$(jq -c '[.rows | sort_by(.line) | .[0, -2, -1].unchecked]' <<<"$output")" \
        '[[],["divergent_barrier"],[]]'
    same "$(jq '.rows | max_by(.line).critical' <<<"$output")" 1
}
