#!/usr/bin/env bats
# `kstatctl ptx` with ptxas, nvcc and cuobjdump: the real ones, and stand-ins that misbehave.
# shellcheck disable=SC2154 # bats sets $stderr.

load ptx_command

setup() {
    common_setup
    mkdir bin tmp
    export TMPDIR=$WORK/tmp
    PATH=$PATH:$(sed -n 's/^CUDA_HOME = //p' "$KSTAT_BUILD/Makefile")/bin
}

teardown() {
    local left
    left=$(ls -A "$WORK/tmp")
    common_teardown && same "$left" ''
}

need() {
    command -v "$1" >/dev/null || skip "$1 of the CUDA toolkit is not installed"
}

# A ptxas that never ends, and has a child and a temporary file of its own.
hanging_ptxas() {
    stand_in ptxas <<EOF
: >"\$TMPDIR/litter"
sleep 100 &
echo \$! >"$WORK/child.new" && mv "$WORK/child.new" "$WORK/child"
wait
EOF
}

# Keeps 40 values live, so that a limit of 24 registers makes it spill.
hungry_kernel() {
    local i
    echo '.visible .entry hungry(.param .u64 p) .maxnreg 24 { .reg .b32 %r<41>; .reg .b64 %a;'
    echo 'ld.param.u64 %a, [p];'
    for i in {1..40}; do echo "ld.volatile.global.u32 %r$i, [%a+$((i * 4))];"; done
    for i in {40..1}; do echo "st.volatile.global.u32 [%a], %r$i;"; done
    echo 'ret; }'
}

@test "registers and spills are those that ptxas gives, and --no-ptxas goes without" {
    need ptxas
    { module plain && hungry_kernel; } >a.ptx
    local expected
    expected=$(ptxas -v -arch sm_80 -e hungry a.ptx -o a.cubin 2>&1 |
        grep -oE '[0-9]+ (bytes spill|registers)' | cut -d ' ' -f 1 | paste -sd ,)
    [[ $expected == [1-9]*,[1-9]*,24 ]]
    local figures='.rows[] | select(.name == "hungry") |
        [.spill_store_bytes, .spill_load_bytes, .physical_registers]'
    same "$(ask "$figures" ptx a.ptx)" "[$expected]"
    same "$(ask "$figures" ptx a.ptx --kernel hung)" "[$expected]"
    same "$(ask "$figures" ptx a.ptx --no-ptxas)" '[null,null,null]'
}

@test "occupancy says which block size it is for" {
    need ptxas
    { module free && kernel fixed '.reqntid 32' && kernel bounded '.maxntid 8, 4'; } >a.ptx
    local figures='[.rows[] | [.block_from, .block_threads, .occupancy]]'
    same "$(ask "$figures" ptx a.ptx)" '[["best",1024,1],["reqntid",32,0.5],["maxntid",32,0.5]]'
    same "$(ask "$figures" ptx a.ptx --block 16x4x4 --dynamic-smem 64K --arch h100)" \
        '[["option",256,0.375],["reqntid",32,0.046875],["maxntid",32,0.046875]]'
    same "$(ask '.rows[0] | [.warps_per_sm, .limiters]' ptx a.ptx --kernel free --block 256 \
        --dynamic-smem 64K)" '[16,["shared_memory"]]'
    run -0 kstatctl ptx a.ptx --kernel free --block 256 --dynamic-smem 64K
    contains "$output" ': 2 blocks of 256 threads (--block) on an SM, limited by shared_memory'
    contains "$output" 'next step'
}

@test "a module that ptxas refuses loses only its figures, with a note" {
    need ptxas
    TARGET=sm_20 module old >old.ptx
    { module && echo '.extern .func away(); .entry calls() { call away; ret; }'; } >extern.ptx
    { module sound && module && echo '.entry novel() { frobnicate; ret; }'; } >novel.ptx
    run -0 --separate-stderr kstatctl ptx old.ptx old.ptx extern.ptx novel.ptx --format json
    same "$(jq -c '[.rows[] | .physical_registers != null]' <<<"$output")" \
        '[false,false,false,true,false]'
    same "${#stderr_lines[@]}" 3
    contains "${stderr_lines[0]}" 'does not compile for sm_20: name another GPU with --arch'
    contains "${stderr_lines[1]}" "Unresolved extern function 'away'"
    contains "${stderr_lines[2]}" 'ptxas says of line 11'
    same "$(ask '.rows[0].physical_registers > 0' ptx old.ptx --arch sm_90a)" true
}

@test "a ptxas that hangs is ended with its children, and one that crashes is a note" {
    module a >a.ptx
    hanging_ptxas
    run -0 ptx a.ptx --timeout 500ms
    contains "$output" 'ptxas did not finish in 0.5 s'
    contains "$output" '1 function: 0 critical'
    [[ ! -f child ]] || wait_until has_ended "$(<child)"

    stand_in ptxas <<<'kill -KILL $$'
    run -0 ptx a.ptx
    contains "$output" 'ptxas died: Killed'
}

@test "a signal ends the tool and removes its files before it ends the command" {
    module a >a.ptx
    hanging_ptxas
    PATH=$WORK/bin "$KSTAT_BUILD/kstatctl" ptx a.ptx 3>&- &
    local pid=$! status=0
    wait_until test -f child
    [[ $(ls tmp/*) == *litter* ]]
    kill -TERM "$pid"
    wait "$pid" || status=$?
    same "$status" 143
    wait_until has_ended "$(<child)"
}

@test "ptxas is not started on a module that it could not finish, unless it is given a time" {
    stand_in ptxas <<<": >'$WORK/started'"
    { module && echo '.entry vast() {' && yes 'ret;' | head -n 400001 && echo '}'; } >a.ptx
    run -0 ptx a.ptx
    contains "$output" 'would take too long'
    [[ ! -e started ]]
    run -0 ptx a.ptx --timeout 1m
    [[ -e started ]]
}

@test "a missing tool is named: as an error for a named file, and once for a folder" {
    mkdir d
    module a >d/a.ptx
    touch d/b.cu d/c.cu
    cp /bin/true d/program
    run -1 ptx d/b.cu d/program
    contains "${lines[0]}" 'd/b.cu: CUDA source needs nvcc, which is not on the PATH'
    contains "${lines[1]}" 'needs cuobjdump, which is not on the PATH'
    run -0 --separate-stderr names d
    same "$output ${#stderr_lines[@]}" 'a 2'
}

@test "nvcc gets the flags and the architecture, and its errors are shown harmlessly" {
    stand_in nvcc <<'EOF'
printf '%s\n' "${*:6}" $'k.cu(3): error: \e[2J' >&2
exit 2
EOF
    touch k.cu 'q".cu'
    run -1 ptx k.cu --nvcc-flags '-DA=1  -Iinc' --nvcc-flags=-G --arch sm_90a
    same "${lines[0]}" '-DA=1 -Iinc -G -arch sm_90a'
    contains "$output" 'k.cu(3): error:'
    contains "$output" 'k.cu: nvcc could not compile it'
    [[ $output != *$'\e'* ]]
    run -1 ptx k.cu --nvcc-flags -arch=sm_80 --arch h100
    same "${lines[0]}" '-arch=sm_80'
    run -1 ptx 'q".cu'
    contains "$output" 'a path with a quote'
}

@test "CUDA source is compiled with line numbers, whatever its name" {
    need nvcc
    # shellcheck disable=SC2016 # The name is meant to look like a command.
    local source='-a b,$(touch ran).cu'
    echo '#define VALUE 1' >beside.h
    printf '%s\n' '#include "beside.h"' 'extern "C" __global__ void NAME(int *p) {' \
        'p[blockIdx.x * blockDim.x + threadIdx.x] = VALUE; }' >"./$source"
    same "$(ask '.rows[] | [.name, .target, (.findings[0] | .source_file, .source_line)]' \
        ptx --nvcc-flags -DNAME=fill --arch h100 -- "$source")" \
        "[\"fill\",\"sm_90\",\"$(pwd -P)/$source\",3]"
    [[ ! -e ran ]]
}

@test "a binary goes to cuobjdump by its content, from a file or a pipe" {
    { heading ptx && module inside; } >dump.txt
    stand_in cuobjdump <<<"cmp \"\$2\" /bin/true && cat '$WORK/dump.txt'"
    cp /bin/true ./-odd,name
    same "$(names -- -odd,name)" inside
    same "$(names < <(cat /bin/true))" inside
    run -1 ptx /bin/false
    contains "$output" 'cuobjdump could not read it'
}

@test "the real cuobjdump reads a fatbin, and a binary without PTX says so" {
    need cuobjdump
    need fatbinary
    module inside >a.ptx
    mkdir d
    fatbinary --create d/a.fatbin -64 --image3=kind=ptx,sm=80,file=a.ptx
    ptxas -arch sm_80 a.ptx -o d/a.cubin
    cp /bin/true d/program
    same "$(ask '[.rows[] | .file, .name]' ptx d)" '["d/a.fatbin","inside"]'
    run -1 kstatctl ptx d/a.cubin d/program
    contains "${lines[0]}" 'it holds no PTX, only machine code'
    contains "${lines[1]}" 'a binary with no GPU code'
}
