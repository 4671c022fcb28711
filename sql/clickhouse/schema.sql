-- The tables that kstatd sends to. docs/clickhouse.md explains them. Create a database, and run this
-- in it:
--
--     clickhouse-client --query 'CREATE DATABASE kstat'
--     clickhouse-client --database kstat --multiquery <schema.sql

-- The launches of one shape, by one process on one GPU, that start in one minute. A row may arrive
-- many times, and may be replaced by a higher revision, so always read it with FINAL.
-- An import is the same in any database: its database_id and shape are 0, and segment is a hash.
-- What is not known is NULL, or an empty text or array.
CREATE TABLE IF NOT EXISTS rollups
(
    minute                DateTime('UTC'),
    database_id           UInt64,           -- of the node's database, and of its copies
    segment               UInt64,           -- within that database
    shape                 UInt32,           -- likewise
    revision              UInt64,

    node                  String,
    gpu_uuid              String,
    gpu_name              String,
    job                   String,
    rank                  Nullable(Int64),
    uid                   UInt32,
    pid                   Nullable(Int64),
    imported              UInt8,            -- 1: from a file, by kstatctl import

    kernel                UInt64,           -- in the table kernels
    grid                  Array(UInt32),    -- x, y and z
    block                 Array(UInt32),
    cluster               Array(UInt32),
    shared_bytes          Nullable(UInt32), -- static plus dynamic
    registers             Nullable(UInt32), -- of one thread
    local_bytes           Nullable(UInt32), -- likewise

    launches              UInt64,
    timed                 UInt64,           -- those with a duration, which the next five are about
    total_ns              UInt64,
    min_ns                Nullable(UInt64),
    max_ns                Nullable(UInt64),
    bins                  Array(UInt16),    -- a histogram, to be merged with sumMap(bins, counts)
    counts                Array(UInt64),

    theoretical_occupancy Nullable(Float64),
    limiters              String,           -- such as registers+shared_memory
    achieved_launches     UInt64,           -- those whose occupancy was measured,
    achieved_sum          UInt64            -- and its sum, in millionths
)
ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(minute)
ORDER BY (minute, database_id, segment, shape);

-- Names run to kilobytes, so rollups refer to them. Each node sends the ones that it uses.
CREATE TABLE IF NOT EXISTS kernels
(
    kernel     UInt64, -- the first 8 bytes of the SHA-256 of raw_name, little-endian
    name       String, -- demangled
    raw_name   String,
    collective UInt8   -- 1: it waits for other GPUs, by its name
)
ENGINE = ReplacingMergeTree
ORDER BY kernel;
