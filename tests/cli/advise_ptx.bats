#!/usr/bin/env bats
# kstatctl advise --ptx: findings in the code of the kernels that ran.

load advise

# code NAME SHARED_DECLARATION [DIRECTIVE]: each thread stores one word of the array "tile".
code() {
    cat <<END
.version 8.0
.target ${TARGET:-sm_80}
.address_size 64
$2
.visible .entry $1() ${3:-}
{
    .reg .b32 %r<4>;
    mov.u32 %r1, %tid.x;
    mov.u32 %r2, tile;
    mad.lo.s32 %r3, %r1, 4, %r2;
    st.shared.u32 [%r3], %r1;
    ret;
}
END
}

STATIC='.shared .align 4 .b8 tile[1024];'
DYNAMIC='.extern .shared .align 4 .b8 tile[];'

@test "code is checked with the blocks that ran" {
    code k "$STATIC" >k.ptx
    job fits block_x=256
    job both block_x=256 'block_x=512 launches=3'
    finds '' --job fits --ptx k.ptx
    says "PTX was found for 1 kernel" --job fits --ptx k.ptx
    shows '[["shared_out_of_bounds","critical",3,[512,1,1]]]' \
        '[.rows[] | [.rule, .severity, .launches, .block_dim]]' advise --job both --ptx k.ptx
    says "PTX line 11 of k.ptx: " --job both --ptx k.ptx
}

@test "code is checked with the dynamic shared memory that ran" {
    code k "$DYNAMIC" >k.ptx
    job enough shared_memory_bytes=1024
    job short shared_memory_bytes=512
    finds '' --job enough --ptx k.ptx
    finds shared_out_of_bounds:k --job short --ptx k.ptx
}

@test "names match mangled, demangled or bare, and a kernel is told of once" {
    code _Z4fillv "$STATIC" >k.ptx
    job j 'kernel_name=_Z4fillv block_x=512 launches=3' 'kernel_name=fill() block_x=512 launches=2' \
        'kernel_name=fill block_x=512 launches=1' 'kernel_name=filler block_x=512 launches=9999'
    shows '["_Z4fillv","fill()","fill"]' '[.rows[].raw_name]' advise --ptx k.ptx --ptx k.ptx
}

@test "of several builds, the one for the GPU that ran is used" {
    TARGET=sm_75 code k "$STATIC" >old.ptx
    TARGET=sm_90 code k "${STATIC/1024/2048}" >ours.ptx
    TARGET=sm_100 code k "$STATIC" >new.ptx
    job j block_x=512
    finds '' --ptx old.ptx --ptx new.ptx --ptx ours.ptx
    finds shared_out_of_bounds:k --ptx old.ptx
}

@test "code that cannot be the kernel's is passed over, with a note" {
    code k "$STATIC" '.reqntid 512' >k.ptx
    job j block_x=256
    run -0 kstatctl advise --ptx k.ptx
    contains "$output" "no kernel in the PTX has the name and block of one that ran"
    contains "$output" "No rule found anything"
}

@test "code with tensor-core instructions is not scolded for its occupancy, whatever its name" {
    code k "$STATIC" >plain.ptx
    sed 's/ret;/mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r1,%r2}, {%r3}, {%r3}, {%r1,%r2}; &/' \
        plain.ptx >tensor.ptx
    job j 'register_count=72 achieved_occupancy=0.1'
    shows 2 '[.rows[].rule | select(test("occupancy"))] | length' advise --ptx plain.ptx
    finds '' --ptx tensor.ptx
}

@test "a file that is not PTX is named, and the advice is still given" {
    echo 'not code' >bad.ptx
    job j grid_x=8
    run -1 kstatctl advise --ptx bad.ptx
    contains "$output" "bad.ptx:1: "
    contains "$output" small_grid
}
