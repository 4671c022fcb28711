# The queries of sql/clickhouse/, on rows that real daemons sent.

load clickhouse

# answer FILE JQ_FILTER [SED_SCRIPT]: over the array of its rows.
answer() {
    ch "$(sed "${3:-}" "$SQL/$1") FORMAT JSONEachRow" |
        jq -sc "map(map_values(if type == \"string\" and test(\"^[0-9]+$\") then tonumber else . end)) | $2"
}

# Every row twice, as after a lost reply.
repeat_rows() {
    ch 'SYSTEM STOP MERGES'
    ch 'INSERT INTO rollups SELECT * FROM rollups'
    ch 'INSERT INTO kernels SELECT * FROM kernels'
}

@test "a row has all that is known of its launches" {
    start_sender "$SERVER" 'node-name = gpu017'
    RANK=3 produce train grid=9 block=256 registers=128 shared=1024 duration=100 record=2 \
        duration=1000 achieved=0.2 record=3
    holds_all
    same "$(ch 'SELECT toUnixTimestamp(minute), node, gpu_name, job, rank, imported, grid, block,
            shared_bytes, registers, launches, timed, total_ns, min_ns, max_ns, bins, counts,
            theoretical_occupancy, limiters, achieved_launches, achieved_sum FROM rollups FORMAT Values')" \
        "(${START:0:10},'gpu017','NVIDIA H100','train',3,0,[9,1,1],[256,1,1],1024,128,5,5,3200,100,1000,[100,317],[2,3],0.25,'registers',3,600000)"
    same "$(ch 'SELECT gpu_uuid FROM rollups')" "$(query '.rows[0].uuid' gpus | tr -d '"')"
}

@test "top kernels merge histograms, and leave out imports and older days" {
    start_sender "$SERVER"
    produce a name=gemm duration=100 record=94 gpu=1 duration=50000 record=4 duration=900000 record=2 \
        name=small duration=10 record=1000
    produce old start=$((START - 2 * 86400000000000)) duration=99999999 record=5
    store_launch "$START" 99999999
    holds_all
    repeat_rows
    same "$(answer top_kernels.sql 'map([.[]])')" \
        '[["gemm",100,2009400,100,2,100,49920,897024],["small",1000,10000,1000,1,10,10,10]]'
}

@test "the slow GPU is told by the same shapes on the same model, without collectives" {
    start_sender "$SERVER"
    for gpu in 1 2 3 4; do
        produce j gpu=$gpu name=gemm duration=$((gpu == 3 ? 1300 : 1000)) record=100 \
            grid=2 duration=$((gpu == 3 ? 2600 : 2000)) record=$((100 * gpu)) \
            grid=$((10 + gpu)) duration=$((gpu == 1 ? 90000 : 10)) record=100 \
            grid=1 name=ncclDevKernel_AllReduce_Sum duration=$((gpu == 3 ? 10 : 50000)) record=100
    done
    produce j gpu=0 name=gemm duration=9000 record=100
    holds_all
    repeat_rows
    same "$(answer slow_gpus.sql 'map([.gpu_uuid[4:6], .slowdown, .shapes, .total_ns])')" \
        '[["a3",1.3,2,910000],["a1",1,2,300000],["a2",1,2,500000],["a4",1,2,900000]]'
}

@test "kernels of low occupancy are ranked by time, and one's days show its registers" {
    start_sender "$SERVER"
    produce a name=unknown duration=9999 record=10 block=256 shared=0 name=full registers=32 record=10 \
        name=hungry registers=128 duration=300 record=10 registers=255 duration=100 record=10 \
        name=brief duration=5 record=10
    for days in 2 3 40; do
        produce b start=$((START - days * 86400000000000)) name=flash_fwd_kernel block=256 \
            registers=$((days * 6)) duration=$((days * 100)) record=10 registers=64 record=10
    done
    holds_all
    repeat_rows
    same "$(answer low_occupancy.sql 'map([.[]])')" \
        '[["hungry",4000,20,0.2188,["registers"],1],["brief",50,10,0.125,["registers"],1]]'
    same "$(answer kernel_by_day.sql 'map([.day, .launches, .mean_ns, .least_registers, .most_registers])')" \
        "[[\"$(date -ud @$((${START:0:10} - 3 * 86400)) +%F)\",20,300,18,64],[\"$(date -ud @$((${START:0:10} - 2 * 86400)) +%F)\",20,200,12,64]]"
}

@test "the 8 ranks of a real job, sent by three nodes, equal one database of them all" {
    need_corpus
    local ranks=$KSTAT_CORPUS/kineto/dlrm-8-ranks node=0
    for part in '[0-2]' '[3-5]' '[67]'; do
        start_sender "$SERVER" "node-name = gpu$((++node))"
        # shellcheck disable=SC2086 # a glob
        kstatctl import --job dlrm "$ranks"/rank-$part.json.gz
        reload
        wait_until books 0 '*' 0
        stop_daemon
        rm kstat.db*
    done
    kstatctl --db all.db import --job dlrm "$ranks"

    same "$(ch 'SELECT uniqExact(node), min(imported) FROM rollups FORMAT CSV')" 3,1
    same "$(ch 'SELECT rank, sum(launches), sum(total_ns) FROM rollups FINAL GROUP BY rank ORDER BY rank FORMAT CSV')" \
        "$(query '.rows | sort_by(.rank)[] | [.rank, .launches, .total_ns]' --db all.db processes | tr -d '[]')"
    local columns='map([.name, .launches, .total_ns, .p50_ns, .p95_ns, .p99_ns]) | sort'
    local job="s/WHERE minute.*/WHERE job = 'dlrm'/" # as in docs/clickhouse.md
    same "$(answer top_kernels.sql "$columns" "$job; /LIMIT/d")" \
        "$(query ".rows | $columns" --db all.db kernels)"
    same "$(answer kernel_by_day.sql 'map([.name, .launches, .total_ns]) | sort' "$job; s/flash_fwd/nccl/")" \
        "$(query '.rows | map(select(.name | test("nccl")) | [.name, .launches, .total_ns]) | sort' --db all.db kernels)"
    same "$(answer low_occupancy.sql '.[0] | [.name[:20], .total_ns, .limited_by]' "$job")" \
        '["ncclKernel_AllReduce",3536000,["shared_memory"]]'
    same "$(answer slow_gpus.sql 'map(.node) | sort | join(" ")' "$job; s/>= 100/>= 1/")" \
        '"gpu1 gpu1 gpu1 gpu2 gpu2 gpu2 gpu3 gpu3"'
}
