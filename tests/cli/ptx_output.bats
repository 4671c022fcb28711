#!/usr/bin/env bats
# How `kstatctl ptx` ranks and prints.
# shellcheck disable=SC2154 # bats sets $stderr.

load ptx_command

# faulty SOURCE: a clean kernel, one with an unguarded store, and one whose barrier diverges.
faulty() {
    module clean
    cat <<EOF
.file 1 "$1"
.visible .entry unguarded(.param .u64 out)
{
    .reg .b32 %r<5>;
    .reg .b64 %rd<5>;
    ld.param.u64 %rd1, [out];
    cvta.to.global.u64 %rd2, %rd1;
    mov.u32 %r1, %ctaid.x;
    mov.u32 %r2, %ntid.x;
    mov.u32 %r3, %tid.x;
    mad.lo.s32 %r4, %r1, %r2, %r3;
    mul.wide.s32 %rd3, %r4, 4;
    add.s64 %rd4, %rd2, %rd3;
    st.global.u32 [%rd4], %r4;
    ret;
}
.visible .entry divergent()
{
    .reg .pred %p;
    .reg .b32 %r;
    .shared .align 4 .b8 tile[1024];
    mov.u32 %r, %tid.x;
    setp.gt.u32 %p, %r, 15;
    @%p bra past;
    .loc 1 42 5
    bar.sync 0;
past:
    st.shared.u32 [tile], %r;
    bar.sync 0;
    ret;
}
EOF
}

@test "the worst function comes first, with the PTX line and the source line" {
    faulty gemm.cu >a.ptx
    same "$(names a.ptx)" 'divergent unguarded clean'
    same "$(ptx a.ptx --format json | jq -c '.totals, (.rows[0].findings[0] | del(.message))')" \
        '{"functions":3,"critical":1,"warning":0,"info":1}
{"severity":"critical","category":"divergent_barrier","line":33,"source_file":"gemm.cu","source_line":42}'

    run -0 ptx a.ptx
    contains "${lines[1]}" divergent
    contains "$output" 'critical      divergent_barrier at PTX line 33, gemm.cu:42'
    contains "$output" 'Shared memory 1,024 bytes static'
    contains "$output" '(an estimate'
    same "${lines[-1]}" '3 functions: 1 critical, 0 warnings, 1 info'
}

@test "--fail-on counts that severity and those above it, also past --limit" {
    faulty gemm.cu >a.ptx
    run -1 --separate-stderr ptx a.ptx --fail-on info --limit 1
    same "$stderr" 'kstatctl: --fail-on info: 2 findings are at least that severe'
    run -1 ptx a.ptx --fail-on critical
    run -1 ptx a.ptx --fail-on info --kernel unguarded
    run -0 ptx a.ptx --fail-on warning --kernel unguarded
    run -0 ptx a.ptx --fail-on info --kernel clean
}

@test "CSV has the keys of the JSON, and each finding in short" {
    faulty gemm.cu >a.ptx
    run -0 ptx a.ptx --format csv
    same "${lines[0]%$'\r'}" "$(ptx a.ptx --format json | jq -r '.rows[0] | keys_unsorted | join(",")')"
    contains "${lines[1]}" ',critical:divergent_barrier:33'
    same "${#lines[@]}" 4
}

@test "five hundred kernels give a short report that fits the terminal, and JSON has them all" {
    { module k{1..497} && faulty gemm.cu; } >many.ptx
    COLUMNS=60 run -0 ptx many.ptx
    contains "$output" '... and 480 more'
    same "${lines[-1]}" '500 functions: 1 critical, 0 warnings, 1 info'
    ((${#lines[@]} < 100 && $(wc -L <<<"$output") <= 60))
    same "$(ptx many.ptx --format json | jq '.rows | length')" 500
}

@test "people get demangled names, and a name that runs away stays as it is" {
    local runaway=_Z1f1AIiiE digit
    for digit in {0..9} {A..Y}; do runaway+="S_IS${digit}_S${digit}_E"; done
    module _ZN2ns5scaleILi4EEEvPf "$runaway" _Z5afterv >a.ptx
    same "$(ptx a.ptx --format json | jq -r '.rows[].demangled_name')" \
        "void ns::scale<4>(float*)
$runaway
after()"
    run -0 ptx a.ptx --kernel scale
    same "${lines[0]}" 'ns::scale<4>'
    run -0 ptx a.ptx --kernel scale --full
    same "${lines[0]}" 'void ns::scale<4>(float*)'
}

@test "no file name or source name steers the terminal" {
    faulty $'s\e[2J.cu' >$'a\e[2J\xff.ptx'
    module other >b.ptx
    echo no >$'c\e[2J.ptx'
    run -1 ptx ./*.ptx
    contains "$output" '[2J.cu:42'
    [[ $output != *$'\e'* && $output != *$'\xff'* ]]
    run -1 --separate-stderr ptx ./*.ptx --format json
    same "$(jq -r '.rows[0].findings[0].source_file' <<<"$output")" $'s\e[2J.cu'
}

@test "the table says what the number after a name means, when there is one" {
    module _Z4sortPf _Z4sortPi >overloads.ptx
    run -0 ptx overloads.ptx
    contains "$output" 'sort #2'
    contains "$output" '#N marks different kernels that look alike'

    module one two >plain.ptx
    run -0 ptx plain.ptx
    [[ $output != *'#N'* ]]
}
