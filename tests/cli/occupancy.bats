#!/usr/bin/env bats
# `kstatctl occupancy` for a launch on the command line. No test here has a daemon.

load common

# gives VALUE JQ_FILTER OPTION...: of the one row.
gives() {
    shows "$1" ".rows[] | $2" occupancy "${@:3}"
}

# cannot_run REASON OPTION...
cannot_run() {
    run -1 --separate-stderr kstatctl occupancy --format json "${@:2}"
    same "$(jq -c '.rows[] | [.blocks_per_sm, .warps_per_sm, .occupancy, .waves, .reason]' \
        <<<"$output")" "[0,0,0,null,\"$1\"]"
    # shellcheck disable=SC2154 # run sets it
    contains "$stderr" "$1"
}

# misused MESSAGE OPTION...
misused() {
    run -2 kstatctl occupancy "${@:2}"
    contains "$output" "$1"
}

@test "a row has the blocks, each resource's limit and those that bind" {
    gives '[3,24,0.375,["registers"],8,3,228,32,64]' '[.blocks_per_sm, .warps_per_sm, .occupancy,
        .limiters, .limit_warps, .limit_registers, .limit_shared_memory, .limit_blocks,
        .limit_barriers]' --arch sm_90a --block 256 --regs 72
    gives '[["warps","registers"],null,null]' '[.limiters, .limit_shared_memory, .limit_barriers]' \
        --arch 7.0 --block 8x8x4 --regs 32
    gives '[41984,3]' '[.shared_memory_bytes, .blocks_per_sm]' \
        --arch a100 --block 128 --regs 16 --smem 1024 --dynamic-smem 40K
    gives '[4,["barriers"]]' '[.blocks_per_sm, .limiters]' \
        --arch h100 --block 128 --regs 16 --barriers 16
    gives 0.875 .occupancy --arch mi300x --block 256 --regs 16 --sgprs 102
}

@test "the report says the same, with the waves, the best block and the next step" {
    run -0 kstatctl occupancy --arch H100 --block 16x16 --regs 72 --grid 10x100
    contains "$output" "h100, sm_90, 132 SMs"
    contains "$output" "37.5%: 3 blocks and 24 of 64 warps"
    same "$(grep binds <<<"$output" | xargs)" "registers 3 binds"
    contains "$output" "2.53: 1,000 blocks in waves of 396"
    contains "$output" "208 blocks fill 52.5% of the last wave"
    contains "$output" "896 threads: 43.8%"
    contains "$output" "at 64 registers instead of 72: 50%, up from 37.5%"
    contains "$(kstatctl occupancy --arch h100 --regs 32 --smem 49K)" "make the rest dynamic"
}

@test "waves need the number of SMs" {
    local launch=(--block 256 --regs 64 --grid 1000) keys='[.waves, .wave_blocks, .tail_blocks]'
    gives '[null,null,null]' "$keys" --arch sm_90 "${launch[@]}"
    contains "$(kstatctl occupancy --arch sm_90 "${launch[@]}")" "give --sms"
    gives '[2.5,400,200]' "$keys" --arch h100 --sms 100 "${launch[@]}"
}

@test "with no block the best is taken, and where blocks bind the step is another size" {
    gives '[[768,1,1],1,256,null]' '[.block_dim, .occupancy, .best_min_grid, .next_step]' \
        --arch rtx4090 --regs 32
    gives '"at 64 threads instead of 32: 100%, up from 50%"' .next_step \
        --arch sm_80 --block 32 --regs 16
}

@test "a launch that cannot run has no blocks, the resource with its limit, and status 1" {
    cannot_run "warps: a block has 2048 threads, and the limit is 1024" \
        --arch h100 --block 64x32 --regs 16 --grid 5
    cannot_run "registers: a block has 73728 registers after rounding, and the limit is 65536" \
        --arch h100 --block 1024 --regs 65
    cannot_run "shared_memory: a block has 101377 bytes, and the limit is 101376" \
        --arch sm_86 --regs 16 --smem 1 --dynamic-smem 99K
    cannot_run "block: its z is 65, and the limit is 64" --arch h100 --block 1x1x65 --regs 16
    cannot_run "grid: its y is 65536, and the limit is 65535" --arch h100 --regs 16 --grid 1x65536
    run -1 kstatctl occupancy --arch h100 --block 9223372036854775807 --regs 2147483647 \
        --smem 2147483647 --dynamic-smem 2147483647
    contains "$output" "0%: 0 blocks"
}

@test "wrong usage says what is wanted, and an unknown architecture lists the known ones" {
    misused "sm_50, sm_52" --arch sm_35 --block 32 --regs 8
    contains "$output" "gfx942, generic; or a product: "
    contains "$output" "mi325x. Describe another device with --arch-file"
    for size in 0 -1 16x x16 1x2x3x4 1.5 4294967296x4294967296 99999999999999999999999999; do
        misused "such as 256, 16x16" --arch h100 --regs 8 --block "$size"
    done
    misused "needs --regs" --arch h100 --block 32
    misused "needs --block" --arch h100 --sweep regs
    misused "below 2G" --arch h100 --regs 8 --smem 2G
    misused "0 to 16 barriers" --arch h100 --regs 8 --barriers 17
    misused "from 1 to" --arch h100 --regs 8 --sms 0
    misused "either --arch or --arch-file" --arch h100 --arch-file x --regs 8
    misused "either --gpu or --arch" --arch h100 --gpu 0 --regs 8
}

@test "a sweep has a row for each value" {
    shows '[32,[128,256,512,1024]]' '.rows | [length, map(select(.occupancy == 1 and .block_threads > 64) |
        .block_threads)]' occupancy --arch sm_90 --regs 32 --sweep block
    shows '[0.5,0.375]' '[.rows[] | select(.register_count | IN(64, 65)) | .occupancy]' \
        occupancy --arch sm_90 --block 256 --sweep regs
    shows '[40960,166912]' '.rows | [map(select(.blocks_per_sm == 4))[-1], .[-1]] |
        map(.shared_memory_bytes)' occupancy --arch a100 --block 256 --regs 32 --sweep smem
    same "$(kstatctl occupancy --arch generic --regs 8 --sweep block --format csv | sed -n 2p)" \
        $'32,8,0,16,16,0.5,blocks\r'
    run -1 kstatctl occupancy --arch t4 --regs 8 --smem 65K --sweep block
    contains "$output" "the limit is 65536"
}

@test "a sweep draws the curve to the terminal's width, and marks the launch" {
    run -0 env COLUMNS=38 kstatctl occupancy --arch sm_90 --block 256 --regs 72 --sweep regs
    same "$(sed -n '/^100% |/,/^ *1 .*255$/p' <<<"$output")" "\
100% |####
     |####
 75% |#####
     |######
 50% |########
     |##########
 25% |################
     |################################
  0% +--------^-----------------------
      1   registers of a thread    255"
    same "$(grep '^>' <<<"$output" | awk '{print $2}')" 80
    run -0 env COLUMNS=1 kstatctl occupancy --arch gfx942 --block 64 --regs 8 --sweep smem
}
