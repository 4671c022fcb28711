#!/usr/bin/env bats
# kstatctl import: SQLite exports of Nsight Systems.
# shellcheck disable=SC2154 # `run` sets stderr

load common
load import

KERNELS=CUPTI_ACTIVITY_KIND_KERNEL

# Two processes, each of which calls its own GPU 0.
setup() {
    common_setup
    start_daemon
    sqlite3 run.sqlite "
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
        INSERT INTO StringIds VALUES (1, 'scale(float *)'), (2, 'scale');
        CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000001 utcEpochNs;
        CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Hostname' name, 'node7' value;
        CREATE TABLE PROCESSES AS SELECT 1 << 48 | 41 << 24 globalPid, 'train' name;
        CREATE TABLE TARGET_INFO_GPU (id, cuDevice, name, uuid, computeMajor, computeMinor, smCount);
        INSERT INTO TARGET_INFO_GPU VALUES
            (0, 1, 'First', 'aaaaaaaa-0000-0000-0000-000000000000', 8, 0, 108),
            (1, 0, 'Second', 'bbbbbbbb-0000-0000-0000-000000000000', 9, 0, 132);
        CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 42 pid, 0 cudaId, 0 gpuId;
        CREATE TABLE $KERNELS (start, end, deviceId, streamId, correlationId, globalPid,
            demangledName, shortName, registersPerThread, gridX, gridY, gridZ, blockX, blockY,
            blockZ, staticSharedMemory, dynamicSharedMemory, graphId, clusterX, clusterY, clusterZ);
        INSERT INTO $KERNELS VALUES
            (100, 350, 0, 7, 11, 1 << 48 | 41 << 24, 1, 2, 64, 8, 2, 1, 256, 1, 1, 16, 32, 5, 2, 1, 1),
            (200, 700, 0, 9, 12, 1 << 48 | 42 << 24, 1, 2, 64, 8, 2, 1, 256, 1, 1, 0, 0, NULL, 0, 0, 0)"
}

# add_kernels COUNT: enough to fill many pages.
add_kernels() {
    sqlite3 run.sqlite "INSERT INTO $KERNELS (start, end, demangledName)
        SELECT value * 1000, value * 1000 + 5, 1 FROM generate_series(1, $1)"
}

@test "every field is read, and each process gets its own GPU" {
    run -0 --separate-stderr kstatctl import run.sqlite
    same "$stderr" ""
    same "$(values 'launches total_ns first_ns complete' summary --job run)" \
        "2 750 1700000000000000101 true"
    same "$(launches '.[0] | [.kernel_name, .grid_dim, .block_dim, .cluster_dim, .stream,
        .correlation_id, .graph_id, .shared_memory_bytes, .theoretical_occupancy, .command]' --pid 41)" \
        '["scale(float *)",[8,2,1],[256,1,1],[2,1,1],7,11,5,48,0.5,"train"]'
    same "$(launches 'map([.pid, .host, .gpu_index, .gpu_name, .gpu_arch, .gpu_uuid[:6]]) | sort')" \
        '[[41,"node7",0,"Second","sm_90","GPU-bb"],[42,"node7",0,"First","sm_80","GPU-aa"]]'
}

@test "plain, gzipped and piped are the same import, and the file is left alone" {
    mkdir folder
    sqlite3 run.sqlite 'PRAGMA journal_mode = WAL'
    cp run.sqlite 'folder/a?b%41#.sqlite'
    kstatctl import --job run folder/*
    same "$(ls -A folder)" 'a?b%41#.sqlite'
    cmp run.sqlite folder/*

    gzip -k run.sqlite
    same "$(values already_stored import run.sqlite.gz)" 2
    same "$(values already_stored import --job run - <run.sqlite)" 2
    same "$(gzip -dc run.sqlite.gz | values already_stored import --job run -)" 2
}

@test "tables and columns that a version lacks stay unknown" {
    sqlite3 old.sqlite "CREATE TABLE StringIds AS SELECT 2 id, 'scale' value;
        CREATE TABLE $KERNELS AS SELECT 2 shortName, 9 end, 4 start"
    run -0 kstatctl import old.sqlite
    contains "$output" "its times count from 1970"
    same "$(launches 'map([.kernel_name, .start_ns, .duration_ns, .grid_dim, .pid, .gpu_index])')" \
        '[["scale",4,5,null,null,null]]'
}

@test "--arch names only the GPUs that the file does not" {
    run -0 kstatctl import --job named --arch sm_86 run.sqlite
    contains "$output" "--arch sm_86 is not used"
    same "$(launches 'map(.gpu_arch) | sort' --job named)" '["sm_80","sm_90"]'

    sqlite3 run.sqlite 'DROP TABLE TARGET_INFO_GPU'
    kstatctl import --job h100 --arch h100 run.sqlite
    same "$(launches 'map([.gpu_arch, .gpu_sm_count, .theoretical_occupancy]) | unique' --job h100)" \
        '[["sm_90",132,0.5]]'
    run -0 kstatctl import --job amd --arch gfx942 run.sqlite
    contains "$output" "another maker"
    same "$(launches 'map(.gpu_arch) | unique' --job amd)" '[null]'
    run -2 kstatctl import --arch sm_1 run.sqlite
}

@test "times that already count from the epoch are not moved again" {
    sqlite3 run.sqlite "UPDATE $KERNELS SET start = start + 1700000000000000001,
        end = end + 1700000000000000001"
    kstatctl import run.sqlite
    same "$(values first_ns summary)" 1700000000000000101
}

@test "a graph that was recorded as a whole is one launch, and coverage says so" {
    sqlite3 run.sqlite "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS
        SELECT 1000 start, 3000 end, 0 deviceId, 1 << 48 | 41 << 24 globalPid, 6 graphId"
    run -0 kstatctl import run.sqlite
    contains "$output" "--cuda-graph-trace=node"
    kstatctl import run.sqlite
    same "$(launches 'map([.kernel_name, .duration_ns, .graph_id])' --kernel graph)" \
        '[["(CUDA graph)",2000,6]]'
    same "$(values 'launches complete' summary --pid 41)" "2 false"
    same "$(values complete summary --pid 41 --until @1700000000.000001)" true
    same "$(values complete summary --pid 42)" true
}

@test "an export without kernels is no error" {
    sqlite3 run.sqlite "DROP TABLE $KERNELS"
    run -0 kstatctl import run.sqlite
    contains "$output" "there are no kernels in it"
}

@test "an impossible row is named, and --salvage leaves it out" {
    for change in 'end = 1:start is 200 and end is 1' "start = 'x':start and end must be whole" \
        'start = 9223372036854775807:start is 9223372036854775807' 'gridY = -1:gridY is "-1"' \
        'demangledName = 8, shortName = 9:the kernel has no name'; do
        cp run.sqlite bad.sqlite
        sqlite3 bad.sqlite "UPDATE $KERNELS SET ${change%%:*} WHERE rowid = 2"
        refused bad.sqlite "row 2 of $KERNELS: ${change#*:}"
    done
    same "$(values launches import --salvage bad.sqlite)" 1
}

@test "a cut-off file is refused, and --salvage keeps its whole pages" {
    add_kernels 2000
    head -c 60 run.sqlite >cut.sqlite
    refused cut.sqlite "ends early"
    head -c -5000 run.sqlite >cut.sqlite
    refused cut.sqlite "the file ends early, after $(stat -c %s cut.sqlite) of its"
    kstatctl import --salvage cut.sqlite
    same "$(launches '[length > 1500, length < 2002, (map(.duration_ns) | unique)]')" \
        '[true,true,[5,250,500]]'
}

@test "views and generated columns are not run" {
    sqlite3 run.sqlite "ALTER TABLE $KERNELS ADD localMemoryPerThread AS (99)"
    cp run.sqlite view.sqlite
    sqlite3 view.sqlite "DROP TABLE $KERNELS; CREATE VIEW $KERNELS AS
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT i start, i end, 1 demangledName FROM n"
    refused view.sqlite "view"
    kstatctl import run.sqlite
    same "$(launches 'map(.local_memory_bytes)')" '[null,null]'
}

@test "a file that makes every name a search of all names is given up" {
    add_kernels 20000
    sqlite3 run.sqlite "DROP TABLE StringIds; CREATE TABLE StringIds AS
        SELECT 30001 - value id, 'k' value FROM generate_series(1, 30000)"
    refused run.sqlite "takes far longer to read than the size of the file explains"
}

ranks_by_pid() {
    kstatctl processes --format json "$@" | jq -c '.rows | sort_by(.pid) | map(.rank)'
}

@test "MPI's ranks are read, and come before the one in the path" {
    sqlite3 run.sqlite "CREATE TABLE MPI_RANKS (globalTid, rank);
        INSERT INTO MPI_RANKS VALUES (1 << 48 | 41 << 24 | 43, 5), (1 << 48 | 42 << 24 | 42, -3)"
    kstatctl import run.sqlite
    same "$(ranks_by_pid)" '[5,null]'

    sqlite3 run.sqlite "DELETE FROM $KERNELS WHERE start = 200"
    mv run.sqlite rank9.sqlite
    same "$(values rank import rank9.sqlite)" 5
}

@test "a file of one process gets the rank in its path, if that is clear" {
    cp run.sqlite both-rank1.sqlite
    same "$(values rank import both-rank1.sqlite)" null

    sqlite3 run.sqlite "DELETE FROM $KERNELS WHERE start = 200"
    mkdir -p job/rank-4
    local name
    for name in a_RANK_02_node1 b.rank3.local_rank0 c_lora_rank16 crank1 rank-4/a rank-4/rank5 \
        rank99999999999 ranks8; do
        cp run.sqlite "job/$name.sqlite"
        sqlite3 "job/$name.sqlite" "UPDATE PROCESSES SET name = '$name'"
    done
    run -0 --separate-stderr kstatctl import --format json job
    contains "$stderr" "3 files hold no rank, and got those in their paths"
    same "$(kstatctl processes --job job --format json |
        jq -c '.rows | map(select(.rank) | [.rank, .command]) | sort')" \
        '[[2,"a_RANK_02_node1"],[3,"b.rank3.local_rank0"],[4,"rank-4/a"]]'
}

@test "--number-ranks counts the processes of each job, by file and then by pid" {
    cp run.sqlite later.sqlite
    sqlite3 later.sqlite "UPDATE $KERNELS SET globalPid = (400 - start) << 24"
    kstatctl import --number-ranks --rank 8 --job both run.sqlite later.sqlite
    same "$(ranks_by_pid --job both)" '[8,9,10,11]'
    kstatctl import --number-ranks run.sqlite later.sqlite
    same "$(ranks_by_pid --job later)" '[0,1]'
    run -1 kstatctl import --number-ranks --rank 2147483647 --job high run.sqlite
}

@test "a repeated import does not claim a rank that it could not store" {
    kstatctl import run.sqlite
    run -0 --separate-stderr kstatctl import --format json --rank 3 run.sqlite
    contains "$stderr" "keeps the rank that it had"
    same "$(jq -c '.rows | map(.rank)' <<<"$output")" '[null]'
    same "$(ranks_by_pid)" '[null,null]'
}
