#!/usr/bin/env bats
# shared_out_of_bounds and unguarded_store, on what nvcc makes of kernels and their faulty twins.

load ctl

NVCC=${CUDA_HOME:-/usr/local/cuda}/bin/nvcc

setup_file() {
    [[ -x $NVCC ]] || return 0
    local sources=$BATS_TEST_DIRNAME/../ptx
    "$NVCC" -w -ptx -arch=sm_80 -lineinfo "$sources/shared_bounds.cu" -o "$BATS_FILE_TMPDIR/shared.ptx"
    "$NVCC" -w -ptx -arch=sm_80 -G "$sources/shared_bounds.cu" -o "$BATS_FILE_TMPDIR/shared-G.ptx"
    "$NVCC" -w -ptx -arch=sm_80 "$sources/stores.cu" -o "$BATS_FILE_TMPDIR/stores.ptx"
    "$NVCC" -w -ptx -arch=sm_80 -G "$sources/stores.cu" -o "$BATS_FILE_TMPDIR/stores-G.ptx"
}

needs_nvcc() {
    [[ -x $NVCC ]] || skip "there is no $NVCC"
}

# findings CATEGORY FILE OPTION...: "FUNCTION SEVERITY MESSAGE" for each, sorted.
findings() {
    local json
    json=$(PATH='' "$KSTAT_BUILD/kstatctl" ptx --format json "$BATS_FILE_TMPDIR/$2.ptx" "${@:3}") || return
    jq -r --arg category "$1" '.rows[] | .name as $name | .findings[] |
        select(.category == $category) | "\($name) \(.severity) \(.message)"' <<<"$json" | LC_ALL=C sort
}

# having SEVERITY: the functions in the findings on standard input that have one.
having() {
    awk -v severity="$1" '$2 == severity { print $1 }' | uniq | xargs
}

@test "each overrun is critical or a warning as it can be shown, and no right twin has a finding" {
    needs_nvcc
    for file in shared shared-G; do
        found=$(findings shared_out_of_bounds "$file" --block 256 --dynamic-smem 1024 | grep -v _2d_)
        same "$(having critical <<<"$found")" "$(echo {after_loop,atomic,constant,copy,counted,guard,load}_wrong \
            {negative,reduction,remainder,serial,sized,store,vector,warp}_wrong)"
        same "$(having warning <<<"$found")" 'global_index_wrong tail_wrong'
    done
}

@test "a finding names the first thread that overruns, the offset and the size" {
    needs_nvcc
    for file in shared shared-G; do
        found=$(findings shared_out_of_bounds "$file" --block 256)
        contains "$found" 'store_wrong critical thread 128 of 256 writes 4 bytes at offset 512 of shared array s, which has 512 bytes'
        contains "$found" 'negative_wrong critical thread 0 of 256 reads 4 bytes at offset -4 '
        contains "$found" 'counted_wrong critical thread 232 of 256 writes 4 bytes at offset 4000 '
        contains "$found" 'serial_wrong critical thread 7 of 256 writes 4 bytes at offset 2000 '
        contains "$found" 'copy_wrong critical thread 252 of 256 writes 16 bytes at offset 4032 '
    done
}

@test "tiles are judged by a block of two dimensions, and a flat one proves nothing about them" {
    needs_nvcc
    for file in shared shared-G; do
        found=$(findings shared_out_of_bounds "$file" --block 16x16 | grep _2d_)
        same "$(having critical <<<"$found")" transpose_2d_wrong
        same "$(having warning <<<"$found")" gemm_2d_wrong
        contains "$found" 'thread (0,15,0) of 16x16x1 writes 4 bytes at offset 1020 '
        same "$(findings shared_out_of_bounds "$file" --block 256 | grep _2d_ | having critical)" ''
    done
}

@test "without a block, only what the first thread does is critical" {
    needs_nvcc
    for file in shared shared-G; do
        same "$(findings shared_out_of_bounds "$file" | having critical)" 'constant_wrong negative_wrong'
    done
}

@test "a kernel that stores without a bounds test gets one note, and any kind of guard prevents it" {
    needs_nvcc
    for file in stores stores-G; do
        found=$(findings unguarded_store "$file")
        same "$(cut -d' ' -f1,2 <<<"$found")" \
            "$(printf 'bare_%s info\n' after_the_test data_test in_y many other_test parity_test plain)"
        contains "$found" 'bare_in_y info a global store is indexed by blockIdx.y and threadIdx.y '
    done
}

@test "endless loops are soon given up, however many kernels and modules hold them" {
    local head='.version 8.0 .target sm_80 .shared .b8 s[4096];'
    local body='.reqntid 1024 { .reg .b32 a, b; mov.u32 a, s;
        L: add.u32 b, a, %tid.x; st.shared.u8 [b], 0; add.u32 a, a, 0; bra L; }'
    local file=$BATS_TEST_TMPDIR/endless.ptx
    awk -v head="$head" -v body="${body//$'\n'/}" \
        'BEGIN { for (i = 0; i < 2000; i++) print head, ".entry k()", body }' >"$file"
    echo "$head .entry last() .reqntid 1024 { .reg .b32 a; mov.u32 a, s;
        mad.lo.u32 a, %tid.x, 8, a; st.shared.u8 [a], 0; }" >>"$file"
    run -0 timeout 120 "$KSTAT_BUILD/kstatctl" ptx --no-ptxas "$file"
    contains "$output" '2,001 functions: 1 critical, 0 warnings, 0 info; 2,000 too intricate'
}
