#!/usr/bin/env bats
# Where `kstatctl occupancy` gets a GPU or a launch from: a file, the node, or a recording.

load run
load import

gives() {
    shows "$1" "[.rows[] | $2]" occupancy "${@:3}"
}

# rejects TEXT MESSAGE
rejects() {
    printf '%b\n' "$1" >bad.conf
    run -1 kstatctl occupancy --arch-file bad.conf --regs 8
    contains "$output" "bad.conf$2"
}

# record_on GPU_NAME ARCH SM_COUNT WARP_SIZE: imports three shapes into run.db, as the job GPU_NAME.
record_on() {
    {
        echo kernel_name,start_ns,duration_ns,grid_x,grid_y,grid_z,block_x,block_y,block_z,register_count,shared_memory_bytes,gpu_name,gpu_arch,gpu_sm_count,gpu_warp_size
        printf "%s,$1,$2,$3,$4\n" softmax,1000,300,1000,1,1,16,16,1,72,4096 \
            softmax,2000,200,10,1,1,1024,1,1,32,0 copy,3000,100,10,1,1,128,1,1,,0
    } >"$1.csv"
    kstatctl import --db run.db --job "$1" "$1.csv"
}

@test "a file with the limits of an architecture gives that architecture's curves" {
    cat >hopper.conf <<'END'
name = Twin # of sm_90
warp_size = 32
warps_per_sm = 64
threads_per_block = 1024
blocks_per_sm = 32
barriers_per_sm = 64
registers_per_sm = 64K
registers_per_thread = 256
register_unit = 256
partitions = 4
shared_bytes_per_sm = 228K
shared_bytes_reserved = 1024
shared_unit = 128
END
    for input in block regs smem; do
        local launch=(--block 96 --regs 40 --barriers 3 --sweep "$input" --format csv)
        kstatctl occupancy --arch sm_90 "${launch[@]}" >expected
        kstatctl occupancy --arch-file hopper.conf "${launch[@]}" | cmp - expected
    done
    gives '["Twin"]' .gpu_name --arch-file hopper.conf --regs 8
}

@test "a file may change only some limits of a base" {
    printf '\xef\xbb\xbfBlocks_per_SM = "4"\r\n\r\nbase = h100\r\n' >few.conf
    gives '[["few.conf",132,4,["blocks"]]]' '[.gpu_name, .sm_count, .blocks_per_sm, .limiters]' \
        --arch-file few.conf --block 64 --regs 8
}

@test "a fault in a file has its line and its cause" {
    rejects '# new\nwarp_sise = 32' ":2: there is no key 'warp_sise': did you mean warp_size?"
    rejects 'colour = red' ":1: there is no key 'colour': the keys are name, base, sm_count"
    rejects 'base = t4\nwarp_size = 0' ":2: warp_size is '0': give a whole number from 1"
    rejects 'registers_per_sm = 65,536' ":1: registers_per_sm is '65,536'"
    rejects 'threads_per_block = 2000000000' ":1: threads_per_block is '2000000000'"
    rejects 'sm_count = 1\nsm_count = 2' ":2: sm_count is given twice"
    rejects 'base = sm_35' ":1: base is 'sm_35': it takes sm_50"
    rejects '[a]\nbase = t4' ":2: a file describes one device"
    rejects 'base = t4\nwarp_size 32' ":2: expected 'key = value'"
    rejects 'warp_size = 32' ": give a base, or else warps_per_sm, threads_per_block"
    rejects 'base = t4\nwarps_per_sm = 8' ": threads_per_block is 1024, but an SM holds 8 warps"
    rejects 'base = t4\nregisters_per_sm = 100' ": registers_per_block is 65536, but"
    rejects 'base = t4\nshared_bytes_reserved = 1' ": shared_bytes_per_block is 65536, which"
    run -1 kstatctl occupancy --arch-file missing.conf --regs 8
    contains "$output" "cannot read missing.conf"
}

@test "the node's GPU is found with no daemon" {
    export STANDIN_DEVICES=2
    local keys='[.gpu_name, .arch, .sm_count, .occupancy]' row='[["NVIDIA Stand-in","sm_90",132,0.375]]'
    gives "$row" "$keys" --block 256 --regs 72
    gives "$row" "$keys" --block 256 --regs 72 --gpu 1
    gives "$row" "$keys" --block 256 --regs 72 --gpu stand-in
    run -1 kstatctl occupancy --regs 72 --gpu 2
    contains "$output" "no GPU matches"
    run -1 env STANDIN_MAJOR=99 kstatctl occupancy --regs 72
    contains "$output" "(sm_990) are not known: give them with --arch-file"
    run -1 env STANDIN_DEVICES=0 kstatctl occupancy --regs 72
    contains "$output" "found no GPU on this node"
}

@test "a recorded kernel has a row for each shape, and what was not recorded stays unknown" {
    record_on Big sm_90 100 32
    gives '[[300,0.375,300,100],[200,1,200,10]]' \
        '[.total_ns, .occupancy, .wave_blocks, .tail_blocks]' --db run.db --kernel soft
    gives '[[null,"the registers were not recorded: give --regs"]]' '[.occupancy, .reason]' \
        --db run.db --kernel copy
    shows true .coverage.complete occupancy --db run.db --job Big
    run -0 kstatctl occupancy --db run.db --job Big
    contains "$output" "no occupancy for 1 of 3 shapes"
    run -0 kstatctl occupancy --db run.db --job Big --limit 1
    contains "$output" "Big, sm_90, 100 SMs"
    contains "$output" "at 64 registers instead of 72"
    run -0 kstatctl occupancy --db run.db --kernel soft --sweep regs
    contains "$output" "2 shapes match"
    same "$(grep '^>' <<<"$output" | awk '{print $2}')" 80
    gives '[]' . --db run.db --kernel absent
}

@test "options replace what was recorded" {
    record_on Big sm_90 100 32
    gives '[0.5,0.5,0.5]' .occupancy --db run.db --job Big --regs 64
    gives '[["t4",0.75],["t4",1]]' '[.gpu_name, .occupancy]' --db run.db --kernel soft --arch t4
    gives '[null,1024]' .shared_memory_bytes --db run.db --kernel soft --smem 1K
    run -1 kstatctl occupancy --db run.db --kernel soft --block 1024
    contains "$output" "softmax: the launch cannot run on Big: registers"
}

@test "waves are not guessed among GPUs that differ" {
    record_on Big sm_90 100 32
    record_on Small sm_90 10 32
    gives '[null,null]' .waves --db run.db --kernel soft
    gives '[30,20]' .wave_blocks --db run.db --kernel soft --gpu small
    gives '[10]' .sm_count --db run.db --regs 8 --gpu small
    run -1 kstatctl occupancy --db run.db --regs 8
    contains "$output" "differ: choose one with --gpu"
}

@test "recorded AMD launches get no occupancy from registers of an unknown kind" {
    record_on Honest gfx942 304 64
    record_on Claimant sm_90 104 64
    shows '[null]' '[.rows[].theoretical_occupancy] | unique' kernels --db run.db --by shape
    gives '[null,null,null,null]' .occupancy --db run.db --kernel soft
    gives '[0.5,0.5]' .occupancy --db run.db --kernel soft --job Honest --regs 128
    gives '[null,null]' .occupancy --db run.db --kernel soft --job Claimant --regs 32
}

@test "on real recordings every shape runs, with the daemon's occupancy" {
    need_corpus
    kstatctl import --db run.db --job real "$KSTAT_CORPUS"/kineto/{h100-qwen,b200-eager}.json.gz \
        "$KSTAT_CORPUS"/kineto/{mi250-toy,mi300x-sglang-graph}.json.gz
    kstatctl occupancy --db run.db --job real --format json >rows.json
    same "$(jq -c '[.rows[].occupancy | if . then . * 64 else . end]' rows.json)" \
        "$(query '[.rows[].theoretical_occupancy | if . then . * 64 | round else . end]' \
            kernels --db run.db --by shape)"
    same "$(jq -c '[.rows[] | select(.waves) | .sm_count] | unique' rows.json)" '[132,148]'
}
