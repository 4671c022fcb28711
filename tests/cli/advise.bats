#!/usr/bin/env bats
# Each cause that kstatctl advise knows, planted beside twins that lack it.

load advise

TINY='duration_ns=3000 launches=200'

@test "a healthy job gets nothing, and neither does an empty one" {
    says "No launches match."
    job healthy achieved_occupancy=0.9 "kernel_name=queued $TINY"
    finds ''
    same "$(kstatctl advise)" "No rule found anything to change."
    job untimed 'duration_ns= grid_x=1'
    says "No launch has a duration" --job untimed
}

@test "small grids are judged by the GPU that they ran on" {
    job j 'kernel_name=few grid_x=8' 'kernel_name=thin grid_x=132 block_x=32 launches=5' \
        'kernel_name=enough grid_x=132' 'kernel_name=brief grid_x=8 duration_ns=3000 launches=99' \
        'kernel_name=few grid_x=8 gpu_index=1 gpu_sm_count=8'
    finds 'small_grid:few small_grid:thin'
    shows '[10,1000000]' '.rows[0] | [.launches, .touched_ns]' advise
    says "A grid of 8 blocks leaves 124 of the 132 SMs without work, for 100 us a launch."
}

@test "a tail matters only after few waves" {
    job j 'kernel_name=tail grid_x=1060' 'kernel_name=even grid_x=2112' \
        'kernel_name=nearly grid_x=2000' 'kernel_name=long grid_x=21124'
    finds tail_wave:tail
    says "1,060 blocks fill 1 wave of 1,056 (8 on each of 132 SMs) and leave only 4 for the last"
    says "over 1,056 blocks"
}

@test "partial warps go by the GPU's own warp size" {
    job j 'kernel_name=odd block_x=100 grid_x=99999 launches=20' 'kernel_name=whole block_x=96 grid_x=99999' \
        'kernel_name=wide block_x=96 gpu_index=1 gpu_arch=gfx942 gpu_warp_size=64' \
        'kernel_name=alone block_x=10 grid_x=1 duration_ns=4000 launches=99'
    finds 'partial_warp:odd partial_warp:wide'
    says "Use 96 or 128 threads"
    says "Use 64 or 128 threads"
}

@test "only a small step in occupancy is proposed" {
    job j 'kernel_name=near register_count=72 launches=20' 'kernel_name=far register_count=128' \
        'kernel_name=padded shared_memory_bytes=58000' 'kernel_name=ample register_count=40' \
        'kernel_name=resident register_count=72 grid_x=396'
    finds 'occupancy_step:near occupancy_step:padded'
    says "at 64 registers instead of 72: 50%, up from 37.5%"
    says "__launch_bounds__(256, 4)"
    says "Take 656 bytes off"
}

@test "a kernel with local memory is not told to use fewer registers" {
    job j 'kernel_name=spilling local_memory_bytes=96 register_count=72' kernel_name=clean
    finds local_memory:spilling
    says "Each thread has 96 B of local memory"
}

@test "local memory beside all 255 registers is taken for spills" {
    job j 'local_memory_bytes=96 register_count=255'
    says "all the 255 registers that it can have: likely spills. Try: Keep fewer values live"
}

@test "low achieved occupancy is not told again where the grid explains it" {
    job j 'kernel_name=uneven achieved_occupancy=0.2 launches=20' \
        'kernel_name=fine achieved_occupancy=0.8' 'kernel_name=few grid_x=8 achieved_occupancy=0.12'
    finds 'achieved_occupancy:uneven small_grid:few'
    says "Achieved occupancy is 20.0% against a theoretical 100%"
}

@test "what is not known silences a rule" {
    job j 'kernel_name=a grid_x=' 'kernel_name=b register_count= grid_x=1060' \
        'kernel_name=c shared_memory_bytes= register_count=72 local_memory_bytes=' \
        'kernel_name=d grid_x=8 block_x=100 gpu_index=1 gpu_arch= gpu_sm_count= gpu_warp_size='
    finds ''
    says "SM count is not known for 2.00 ms (50.0% of kernel time)"
    says "cannot be computed for 3.00 ms"
}

@test "what is by design, or not the user's to change, is not scolded" {
    job j 'kernel_name=ncclDevKernel_AllReduce grid_x=8 block_x=100 achieved_occupancy=0.01' \
        'kernel_name=rccl_main_kernel grid_x=8' 'kernel_name=persistent_worker grid_x=8' \
        'kernel_name=my_wgmma register_count=72 achieved_occupancy=0.1' \
        'kernel_name=tiles register_count=136 shared_memory_bytes=65536 achieved_occupancy=0.02' \
        'kernel_name=cudnn::pool register_count=72 block_x=100 local_memory_bytes=8'
    finds ''
    says "Communication kernels take 2.00 ms"
}

@test "the change to try depends on who wrote the kernel" {
    job j 'kernel_name=mine grid_x=8' 'kernel_name=triton_poi_fused_0 grid_x=8' \
        'kernel_name=ampere_sgemm_128x64_nn grid_x=8'
    says "Give each block less work" --kernel mine
    says "smaller BLOCK size" --kernel triton
    says "Batch more rows" --kernel sgemm
}

@test "a kernel's shapes share a line, and lines go by the time that they touch" {
    job j 'kernel_name=a grid_x=8' 'kernel_name=a grid_x=4 launches=20' 'kernel_name=a launches=99' \
        'kernel_name=b grid_x=2 launches=40' 'kernel_name=slight grid_x=2 launches=1 duration_ns=9000'
    finds 'small_grid:b small_grid:a'
    shows '[3000000,[4,1,1]]' '.rows[1] | [.touched_ns, .grid_dim]' advise
    says "1 other shape (1.00 ms). Try: as for 1."
    says "Left out: 1 finding"
    says "and 1 more" --limit 1
    finds small_grid:slight --kernel slight
    same "$(kstatctl advise --format csv | cut -d, -f1,3 | xargs)" "rule,name small_grid,b small_grid,a"
}

@test "a library's variants with one cause share a line" {
    job j 'kernel_name=cudnn::bn_fw_1C11_a grid_x=64' 'kernel_name=cudnn::bn_bw_1C11_b grid_x=64 launches=40' \
        'kernel_name=cudnn::bn_bw_1C11_c grid_x=32 launches=4' 'kernel_name=cudnn::pool grid_x=64 launches=3' \
        'kernel_name=mine grid_x=64 launches=2' 'kernel_name=cub::sort grid_x=64 launches=1'
    shows '[[2,50],[1,4],[1,3],[1,2],[1,1]]' '[.rows[] | [.kernels, .launches]]' advise
    shows '["cudnn::bn_bw_1C11_b",5000000]' '.rows[0] | [.name, .touched_ns]' advise
    says "the other also launches grids of the same size."
}

@test "a swarm is tiny kernels with real gaps between them" {
    job swarm "$TINY gap=20000"
    job paced "$TINY gap=5000000"
    job covered 'kernel_name=long stream=8 duration_ns=9000000 launches=1' "at=1000 $TINY gap=20000"
    finds tiny_kernels:k --job swarm
    shows '[199,597000,3980000,4577000,false]' \
        '.rows[0] | [.launches, .total_ns, .idle_ns, .touched_ns, .estimated]' advise --job swarm
    says "CUDA graph" --job swarm
    finds '' --job paced
    finds '' --job covered
    finds '' --job covered --kernel k
}

@test "kernels that a graph launched are not told to use one" {
    job by_id "$TINY gap=5000 graph_id=3"
    job by_call "$TINY gap=5000 correlation_id=77"
    finds tiny_graph_kernels:k --job by_id
    finds tiny_graph_kernels:k --job by_call
    shows false '.rows[0].change | test("graph")' advise
}

# swarm COUNT: launches of 2 us, one every 100 us or so.
swarm() {
    "$KSTAT_BUILD/tests/tools/scripted_producer" name=k gpu=0 duration=2000 \
        start=1790000040000000000 step=100000 jitter=90000 record="$1" >/dev/null
}

@test "gaps among very many launches are estimated from a sample" {
    swarm 1300000
    shows '[true,true,true,true]' \
        '[.coverage.complete, (.rows[0] | .estimated, (.launches / 1300000 | . > 0.99 and . <= 1),
            (.idle_ns / 1300000 / 98000 - 1 | fabs < 0.01))]' advise
    says "Gaps were measured on a sample"
}

@test "where chunks are gone, gaps are an estimate and the answer is incomplete" {
    stop_daemon
    start_daemon --max-size 1M
    swarm 700000
    shows '[false,true,true]' '[.coverage.complete, .coverage.only_totals_left, .rows[0].estimated]' advise
    says "Gaps cannot be measured where only totals are left."
}

@test "eager operations, transposes and narrow loads get one line each" {
    local eager=at::native::vectorized_elementwise_kernel
    job j "kernel_name=$eager<"{Add,Mul,Pow,Neg}">" 'kernel_name=cudnn::nchwToNhwcKernel launches=20' \
        kernel_name=cutlass_80_tensorop_s1688gemm_tn_align{1,4}
    shows '[["unfused_operations",4],["layout_conversion",1],["unaligned_gemm",1]]' \
        '[.rows[] | [.rule, .kernels]]' advise
    job few "kernel_name=$eager<"{Add,Mul,Pow,Neg}">" launches=500
    finds '' --job few
}
