#!/usr/bin/env bats
# kstatctl import: the kernel traces of rocprofv3.

load common
load import

SIZES=Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z

setup() {
    common_setup
    start_daemon
    mkdir out
    cat >out/77_agent_info.csv <<'END'
"Node_Id","Logical_Node_Id","Agent_Type","Wave_Front_Size","Cu_Count","Name","Product_Name"
0,0,"CPU",0,96,"Some CPU, 96 cores","Some CPU"
4,1,"GPU",64,304,"gfx942","AMD Instinct MI300X"
5,2,"GPU",64,104,"gfx90a","AMD Instinct MI210"
END
}

header() {
    echo "Kind,Agent_Id,Queue_Id,Stream_Id,Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,\
VGPR_Count,Accum_VGPR_Count,SGPR_Count,$SIZES"
}

# dispatch AGENT LDS,VGPRS,AGPRS,SGPRS: of 256 work-items a group, each later than the one before.
dispatch() {
    NOW=$((${NOW-5000} + 1000))
    echo "KERNEL_DISPATCH,\"$1\",1,3,\"scale(int, float*)\",$NOW,$((NOW + 400)),$2,256,1,1,1000,3,1"
}

@test "work-items become blocks, and times since boot are kept and explained" {
    { header && dispatch 'Agent 1' 512,64,0,32; } >trace.csv
    run -0 kstatctl import trace.csv
    contains "$output" "count from the machine's boot"
    same "$(launches '.[] | [.kernel_name, .start_ns, .duration_ns, .grid_dim, .block_dim, .stream,
        .shared_memory_bytes, .register_count, .gpu_index, .gpu_arch, .theoretical_occupancy]')" \
        '["scale(int, float*)",6000,400,[4,3,1],[256,1,1],3,512,64,1,null,null]'
}

@test "the old columns are read, and say too little for occupancy" {
    cat >out/77_kernel_trace.csv <<END
Kind,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Private_Segment_Size,Group_Segment_Size,$SIZES
KERNEL_DISPATCH,4,2,Total,8819330200067564,8819330200067569,16,100,64,1,1,1024,1,1
END
    kstatctl import out
    same "$(values first_ns summary)" 8819330200067564
    same "$(launches '.[] | [.stream, .local_memory_bytes, .shared_memory_bytes, .register_count,
        .gpu_arch, .theoretical_occupancy]')" '[2,16,100,null,"gfx942",null]'
}

@test "a gfx942 gets occupancy from all three counts of registers and from LDS" {
    {
        header
        for counts in 0,64,0,96 0,64,0,112 0,62,66,32 16896,8,0,32; do
            dispatch 'Agent 1' "$counts"
        done
    } >out/77_kernel_trace.csv
    run -0 kstatctl import out/*
    contains "$output" "dynamic LDS"
    same "$(launches 'map([.register_count, .theoretical_occupancy, .occupancy_limiters])')" \
        '[[64,1,"warps+registers"],[64,0.875,"registers"],[130,0.375,"registers"],[8,0.375,"shared_memory"]]'
    same "$(kstatctl occupancy --job 77_kernel_trace --format json | jq -c '[.rows[].occupancy] | sort')" \
        '[0.375,0.375,0.875,1]'
    survives_round_trips
}

@test "an agent is found by each way of naming it" {
    {
        header
        for agent in 'Agent 1' 'Agent 2' 'Agent 4' 5 'GPU 0' 'Agent 9'; do
            dispatch "$agent" 0,8,0,32
        done
    } | gzip >out/77_kernel_trace.csv.gz
    kstatctl import out
    same "$(launches 'sort_by(.start_ns) | map([.gpu_sm_count, .theoretical_occupancy])')" \
        '[[304,1],[104,null],[304,1],[104,null],[304,1],[null,null]]'
}

@test "--arch stands in for the agent file, but does not overrule it" {
    { header && dispatch 'Agent 2' 0,128,0,32; } | tee trace.csv >out/77_kernel_trace.csv
    kstatctl import --arch mi300x trace.csv out
    local what='.[] | [.gpu_arch, .gpu_sm_count, .theoretical_occupancy]'
    same "$(launches "$what" --job trace)" '["gfx942",304,0.5]'
    same "$(launches "$what" --job out)" '["gfx90a",104,null]'
}

@test "a broken agent file costs only the names of the GPUs" {
    { header && dispatch 'Agent 1' 0,8,0,32; } >out/77_kernel_trace.csv
    printf '6,3,"GP' >>out/77_agent_info.csv
    run -0 kstatctl import out/77_kernel_trace.csv
    contains "$output" "left out the agent_info file beside it: line 5"
    same "$(launches 'map(.gpu_arch)')" '[null]'
}

@test "each Guid of rocpd is a process" {
    { echo "Guid,$(header)" && echo "a,$(dispatch 1 0,8,0,32)" && echo "b,$(dispatch 1 0,8,0,32)"; } >all.csv
    same "$(values processes import all.csv)" 2
}

@test "an impossible row is named in the file's own words" {
    { header && dispatch 'Agent 1' 0,8,0,32; } >trace.csv
    sed s/6400/5999/ trace.csv >bad.csv
    refused bad.csv 'line 2: End_Timestamp is "5999"'
    sed s/6000/8.81933E+15/ trace.csv >bad.csv
    refused bad.csv "a spreadsheet has dropped its last digits"
    sed 's/Agent 1/Node 1/' trace.csv >bad.csv
    refused bad.csv 'Agent_Id is "Node 1"'
}
