load ctl

setup() {
    common_setup
    export TZ=UTC0
    start_daemon
    produce_sample
}

# selects COUNT FILTER...: every command that reads launches agrees on it.
selects() {
    local count=$1 name
    shift
    for name in summary kernels processes gpus; do
        same "$name $(ask '[.rows[].launches] | add // 0' "$name" "$@")" "$name $count"
    done
    same "$(ask '.rows | length' launches "$@")" "$count"
    same "$(ask length export "$@")" "$count"
}

@test "status counts what is stored" {
    same "$(ask '.rows[0] | [.stored_launches, .db_bytes >= .chunk_bytes, .chunk_bytes > 0]' status)" \
        '[12,true,true]'
    same "$(ask keys status)" '["rows"]'
    [[ $(kstatctl status) =~ Stored\ launches\ +12 ]]
}

@test "summary takes means over the launches that have the value" {
    same "$(ask '.rows[] | [.launches, .kernels, .total_ns, .busy_ns, .mean_ns, .min_ns, .max_ns,
        .achieved_occupancy, .hottest_kernel]' summary)" '[12,3,78000,68000,11143,1000,30000,0.2,"gemm"]'
    same "$(ask '.rows[0].theoretical_occupancy * 7 * 100 | round' summary)" 475
    same "$(kstatctl summary --format json | field first_ns)" $((T0 + 1))
    same "$(ask '.coverage | [.complete, .dropped]' summary)" '[true,0]'
}

@test "what is not known is null, never 0" {
    same "$(ask '.rows[0] | [.launches, .total_ns, .mean_ns, .min_ns, .theoretical_occupancy,
        .achieved_occupancy, .hottest_kernel]' summary --job serve)" '[5,null,null,null,null,null,null]'
    same "$(ask '.rows[0] | [.launches, .kernels, .total_ns, .mean_ns, .first_ns, .hottest_kernel]' \
        summary --job none)" '[0,0,0,null,null,null]'
}

@test "kernels merges processes and sorts by total time" {
    same "$(ask '[.rows[] | [.name, .raw_name, .launches, .total_ns, .theoretical_occupancy]]' kernels)" \
        '[["gemm","gemm",3,70000,0.25],["scale(float*)","_Z5scalePf",4,8000,1],["tick","tick",5,null,null]]'
    same "$(ask '.rows[0] | [.p50_ns / 20000, .p99_ns / 30000] | map(. - 1 | fabs < 0.01)' kernels)" \
        '[true,true]'
}

@test "kernels that demangle alike stay apart" {
    produce alike '' duration=1 name=_Z5scalePf record=1 'name=scale(float*)' record=2
    same "$(ask '[.rows[] | [.name, .launches]]' kernels --job alike)" \
        '[["scale(float*)",2],["scale(float*)",1]]'
}

@test "kernels --by shape gives a row for each way of launching" {
    same "$(ask '[.rows[] | [.grid_dim, .block_dim, .register_count, .launches, .total_ns]]' \
        kernels --by shape --kernel scale)" '[[[8,1,1],[256,1,1],32,1,5000],[[4,1,1],[256,1,1],32,3,3000]]'
    contains "$(kstatctl kernels --by shape --kernel gemm --full)" registers
}

@test "kernels sorts by every word that its help offers" {
    produce sorted '' gpu=0 block=256 shared=0 registers=32 \
        name=e_total duration=500 record=300 \
        name=d_launches duration=1 record=400 \
        name=f_mean duration=900 record=2 duration=700 record=1 duration=6000 record=1 \
        name=g_min duration=800 record=1 \
        name=h_max duration=1 record=200 duration=90000 record=1 \
        name=i_p50 duration=1 record=1 duration=1000 record=2 \
        name=j_p95 duration=1 record=15 duration=7000 record=1 \
        name=k_p99 duration=1 record=50 duration=8000 record=1 \
        name=a_name duration=1 record=1 \
        name=c_occupancy registers=128 achieved=0.2 record=1 \
        name=b_achieved registers=32 achieved=0.1 record=1
    words=$(kstatctl help kernels | sed -n 's/^  --sort //p' | tr '|' ' ')
    [[ $words ]]
    for word in $words; do
        same "$(ask '.rows[0].name[2:]' kernels --job sorted --sort "$word")" "\"$word\""
    done
}

@test "launches has the records of the export, in its order" {
    same "$(ask .rows launches)" "$(ask . export)"
    same "$(kstatctl launches --format csv | head -1)" "$(kstatctl export --format csv | head -1)"
    same "$(kstatctl launches --format json | field start_ns)" $((T0 + 1))
}

@test "launches passes on the export's text, over many pages or none" {
    produce many '' name=$'a,"b"\n' duration=1 record=20000
    for job in many nothing; do
        cmp <(kstatctl launches --job "$job" --format csv) <(kstatctl export --job "$job" --format csv)
        kstatctl launches --job "$job" --format json >out
        cmp <(sed '1d;$d' out) <(kstatctl export --job "$job" --format json | sed '1d;$d')
        same "$(jq -c '[keys, .coverage.complete]' out)" '[["coverage","rows"],true]'
    done
}

@test "integers above 2^63 stay bare and exact" {
    produce wide '' name=wide stream=18446744073709551615 grid=2147483647 grid_yz=65535 block=1024 record=1
    kstatctl launches --job wide --format json >out
    same "$(field stream <out)" 18446744073709551615
    same "$(field total_threads <out)" 9444444733164249676800
    contains "$(kstatctl launches --job wide --format csv)" ,18446744073709551615,
}

@test "processes lists the latest job first, by rank" {
    same "$(ask '[.rows[] | [.job, .rank, .launches, .dropped, .state]]' processes)" \
        '[["serve",null,5,0,"closed"],["train",0,6,0,"closed"],["train",1,1,0,"closed"]]'
    same "$(ask '.rows[1] | [.pid, .uid, .user, .busy_ns]' processes)" \
        "[$RANK0_PID,$(id -u),\"$(id -un)\",38000]"
}

@test "gpus gives each one's busy share of the window" {
    same "$(ask '[.rows[] | [.index, .name, .arch, .sm_count, .launches]]' gpus)" \
        '[[0,"NVIDIA H100","sm_90",132,6],[1,"NVIDIA A100","sm_80",108,1],[null,null,null,null,5]]'
    same "$(ask '.rows[0] | [.busy_ns, .busy_share]' gpus --since @1751253120.001 --until @1751253120.0011)" \
        '[30000,0.3]'
}

@test "processes are selected by job, rank, pid and user" {
    selects 12
    selects 7 --job train
    selects 1 --rank 1
    selects 0 --job serve --rank 1
    selects 6 --pid "$RANK0_PID"
    selects 12 --user "$(id -un)"
    selects 12 --user "$(id -u)"
    selects 0 --user $(($(id -u) + 1))
}

@test "launches are selected by GPU and by either name" {
    selects 1 --gpu 1
    selects 6 --gpu GPU-a0a0
    selects 6 --gpu H100
    selects 4 --kernel 'scale(float'
    selects 4 --kernel _Z5
    selects 0 --kernel $'\xff'
}

@test "a window is half open, to the nanosecond, in the local zone" {
    selects 12 --since @1751253120.000000001
    selects 11 --since @1751253120.000000002
    selects 0 --until 2025-06-30T03:12:00.000000001Z
    selects 1 --until 2025-06-30T03:12:00.000000002Z
    TZ=IST-5:30 selects 3 --since '2025-06-30 08:42:00.001' --until '2025-06-30 08:42:00.003'
    selects 12 --since 1969-01-01
}

@test "rolling windows and relative times count back from now" {
    now=$(date +%s%N)
    minute=60000000000
    produce live '' name=live duration=1000 record=1 start=$((now - 3 * minute)) record=2 \
        start=$((now - 10 * minute)) record=4
    selects 1 --window 1m
    selects 3 --window 5m
    selects 7 --window 15m
    selects 19 --window all
    selects 6 --since 15m --until '2m ago'
}

@test "answers of many pages lose nothing" {
    for ((i = 0; i < 300; i++)); do
        many+=("name=kernel_${i}_$(printf '%03000d' 0)" record=10)
    done
    produce many '' duration=7 "${many[@]}"
    same "$(ask '.rows[0] | [.launches, .kernels, .total_ns]' summary --job many)" '[3000,300,21000]'
    same "$(kstatctl launches --job many --format csv | wc -l)" 3001
}
