-- Schema version 1. docs/storage.md explains the design.
-- Times are nanoseconds since the Unix epoch. NULL means not known.

-- One row for each producer.
CREATE TABLE processes (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uid          INTEGER NOT NULL,
    producer     BLOB NOT NULL,
    number       INTEGER NOT NULL DEFAULT 0, -- among its user's; the id would tell of the others'
    position     INTEGER NOT NULL DEFAULT 0, -- launches stored
    imported     INTEGER NOT NULL,
    pid          INTEGER,
    rank         INTEGER,
    job          TEXT,
    slurm_job    TEXT,                       -- these three by its cgroups
    pod          TEXT,
    container    TEXT,
    command      TEXT,
    host         TEXT,
    source       TEXT,
    note         TEXT,                       -- on how it is captured, or why it is not
    state        INTEGER NOT NULL DEFAULT 0, -- 0 running, 1 closed, 2 exited, 3 no goodbye
    connection   INTEGER,                    -- while it is running
    connected_ns INTEGER NOT NULL,
    seen_ns      INTEGER NOT NULL,
    gone_ns      INTEGER,                    -- when it was missed, if it said no goodbye
    end_ns       INTEGER,                    -- the latest end of its launches
    behind_ns    INTEGER,                    -- the first start in its latest launches, if more may wait
    longest_ns   INTEGER NOT NULL DEFAULT 0, -- how far back a launch that is still running can start
    misdated     INTEGER NOT NULL DEFAULT 0, -- launches that came from the far past or future
    defined_bytes INTEGER NOT NULL DEFAULT 0, -- about what its handles take, and what it added
    defined_names INTEGER NOT NULL DEFAULT 0, -- held, against its limits
    defined_shapes INTEGER NOT NULL DEFAULT 0,
    arrived_ns   INTEGER NOT NULL DEFAULT 0, -- when it was last heard from, by the age clock
    final_ns     INTEGER,                    -- the start of the launch that came last
    UNIQUE (uid, producer)
) STRICT;
CREATE INDEX processes_by_user ON processes (uid, number);
CREATE INDEX processes_running ON processes (connection) WHERE state = 0;
CREATE INDEX processes_ended ON processes (arrived_ns) WHERE state != 0;
CREATE INDEX processes_lasting ON processes (end_ns) WHERE longest_ns > 60000000000;

-- Stretches of a process that are not whole.
CREATE TABLE holes (
    process_id INTEGER NOT NULL REFERENCES processes,
    number     INTEGER NOT NULL, -- the producer's; negative for those that kstatd adds
    cause      INTEGER NOT NULL,
    first_ns   INTEGER NOT NULL,
    last_ns    INTEGER NOT NULL,
    dropped    INTEGER NOT NULL,
    PRIMARY KEY (process_id, number)
) STRICT, WITHOUT ROWID;

-- What `kstatctl pause` and `resume` have ordered. NULL matches every process, and a later order
-- overrides an earlier one, except that a user's resume never lifts an administrator's pause.
CREATE TABLE orders (
    id         INTEGER PRIMARY KEY,
    pause      INTEGER NOT NULL,
    by_admin   INTEGER NOT NULL,
    uid        INTEGER,
    job        TEXT,
    rank       INTEGER,
    process_id INTEGER REFERENCES processes
) STRICT;

-- This database took the place of a damaged one, which may have held launches before this time.
CREATE TABLE losses (
    until_ns INTEGER PRIMARY KEY
) STRICT;

-- One row. Copies of the database share its id.
CREATE TABLE clickhouse (
    database_id INTEGER NOT NULL,
    enrolled    INTEGER NOT NULL DEFAULT 0, -- sending has been on, so losses count
    gap         INTEGER NOT NULL DEFAULT 0, -- launches whose loss is not logged yet,
    since_ns    INTEGER,                    -- and when they started
    until_ns    INTEGER
) STRICT;
INSERT INTO clickhouse (database_id) VALUES (random() & 0x7fffffffffffffff);

CREATE TABLE gpus (
    id   INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE
) STRICT;

-- One process on one GPU. The GPU is described here, as this process saw it, so that no process can
-- change what is said of another's launches.
CREATE TABLE tracks (
    id                     INTEGER PRIMARY KEY AUTOINCREMENT,
    process_id             INTEGER NOT NULL REFERENCES processes,
    gpu_id                 INTEGER REFERENCES gpus,
    gpu_index              INTEGER,
    gpu_name               TEXT,
    gpu_arch               TEXT,
    sm_count               INTEGER,
    warp_size              INTEGER,
    threads_per_sm         INTEGER,
    blocks_per_sm          INTEGER,
    registers_per_sm       INTEGER,
    registers_per_block    INTEGER,
    shared_bytes_per_sm    INTEGER,
    shared_bytes_per_block INTEGER,
    UNIQUE (process_id, gpu_id)
) STRICT;
CREATE INDEX tracks_by_gpu ON tracks (gpu_id);

-- Each user has kernels and shapes of their own, so that one's limits tell nothing of another's.
-- Names run to kilobytes, so the index holds a hash of them.
CREATE TABLE kernels (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      INTEGER NOT NULL,
    holders  INTEGER NOT NULL, -- handles and shapes; it is deleted with the last
    hash     INTEGER NOT NULL,
    raw_name TEXT NOT NULL,
    name     TEXT -- demangled, where that differs
) STRICT;
CREATE INDEX kernels_by_hash ON kernels (hash, uid);

CREATE TABLE shapes (
    id                   INTEGER PRIMARY KEY AUTOINCREMENT,
    holders              INTEGER NOT NULL, -- handles; it is deleted with the last
    kernel_id            INTEGER NOT NULL REFERENCES kernels,
    hash                 INTEGER NOT NULL, -- of all that follows
    grid_x               INTEGER,
    grid_y               INTEGER,
    grid_z               INTEGER,
    block_x              INTEGER,
    block_y              INTEGER,
    block_z              INTEGER,
    cluster_x            INTEGER,
    cluster_y            INTEGER,
    cluster_z            INTEGER,
    shared_bytes         INTEGER,
    static_shared_bytes  INTEGER,
    dynamic_shared_bytes INTEGER,
    registers            INTEGER,
    local_bytes          INTEGER,
    flags                INTEGER NOT NULL,
    occupancy            REAL -- theoretical, as the producer gave it
) STRICT;
-- With the grid first, a flood of growing grids writes a page for each kernel, not for each shape.
CREATE INDEX shapes_by_hash ON shapes (kernel_id, grid_x, hash);

-- The shapes that kstatd has folded a process's into. Each counts once against its limits.
CREATE TABLE folds (
    process_id INTEGER NOT NULL REFERENCES processes,
    shape_id   INTEGER NOT NULL REFERENCES shapes,
    PRIMARY KEY (process_id, shape_id)
) STRICT, WITHOUT ROWID;

-- The sum of a user's kernels and shapes.
CREATE TABLE defined (
    uid    INTEGER PRIMARY KEY,
    names  INTEGER NOT NULL,
    shapes INTEGER NOT NULL,
    bytes  INTEGER NOT NULL
) STRICT;

-- What a producer's handles stand for, so that it can carry on after a restart of kstatd.
CREATE TABLE handles (
    process_id INTEGER NOT NULL REFERENCES processes,
    block      INTEGER NOT NULL, -- 8 * (handle / 64), plus 2 for tracks, 3 kernels, 4 shapes
    targets    BLOB NOT NULL,    -- their ids, or 0, as zigzag varints of the differences
    PRIMARY KEY (process_id, block)
) STRICT, WITHOUT ROWID;

-- The launches of one track that start in one minute. No chunk or segment crosses a cell.
CREATE TABLE cells (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id       INTEGER NOT NULL REFERENCES tracks,
    minute         INTEGER NOT NULL, -- since the epoch
    uid            INTEGER NOT NULL,
    launches       INTEGER NOT NULL DEFAULT 0,
    pending        INTEGER NOT NULL DEFAULT 0, -- of those, not yet in a segment
    stored         INTEGER NOT NULL DEFAULT 0, -- of those, still in chunks
    first_ns       INTEGER,                    -- the earliest and the latest start
    last_ns        INTEGER NOT NULL DEFAULT 0,
    end_ns         INTEGER NOT NULL DEFAULT 0, -- the latest end, which may be in a later minute
    shed_until_ns  INTEGER,                    -- the latest start in a chunk that was deleted
    born_ns        INTEGER NOT NULL,           -- when the first and the latest chunk came,
    arrived_ns     INTEGER NOT NULL DEFAULT 0, -- by the age clock
    chunks         INTEGER NOT NULL DEFAULT 0,
    chunk_bytes    INTEGER NOT NULL DEFAULT 0,
    rollup_bytes   INTEGER NOT NULL DEFAULT 0, -- of its segments
    rolled_through INTEGER NOT NULL DEFAULT 0, -- its chunks up to this id are rolled up
    damaged        INTEGER NOT NULL DEFAULT 0, -- something that was rolled up could not be read
    hourly         INTEGER NOT NULL DEFAULT 0, -- segments of it have gone into `hours`
    spared         INTEGER NOT NULL DEFAULT 0, -- its chunks are the final seconds of its process

    -- For ClickHouse: daemon/store/unsent.h.
    parcel         INTEGER NOT NULL DEFAULT (random() & 0x3fffffffffffffff), -- the first one's key
    settled        INTEGER NOT NULL DEFAULT 0, -- launches that are acknowledged, or counted as lost
    folded         INTEGER NOT NULL DEFAULT 0, -- launches that have gone into `hours`,
    folded_before  INTEGER NOT NULL DEFAULT 0, -- and those that had before the last time
    edition        INTEGER NOT NULL DEFAULT 0, -- how often a purge has had it rolled up anew
    muted          INTEGER NOT NULL DEFAULT 0, -- it cannot be sent again
    UNIQUE (track_id, minute)
) STRICT;
CREATE INDEX cells_by_minute ON cells (minute);
CREATE INDEX cells_by_user ON cells (uid);
CREATE INDEX cells_pending ON cells (id) WHERE pending > 0;
CREATE INDEX cells_with_chunks ON cells (uid, spared) WHERE chunks > 0;
CREATE INDEX cells_with_segments ON cells (id) WHERE rollup_bytes > 0;
CREATE INDEX cells_spared ON cells (track_id) WHERE spared;
CREATE INDEX cells_unsent ON cells (id) WHERE launches - pending - settled > 0;

-- Ids rise with arrival. A merged chunk takes the id of one that it replaces.
CREATE TABLE chunks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    cell_id  INTEGER NOT NULL REFERENCES cells,
    first_ns INTEGER NOT NULL,
    last_ns  INTEGER NOT NULL,
    launches INTEGER NOT NULL,
    bytes    INTEGER NOT NULL,
    data     BLOB NOT NULL
) STRICT;
CREATE INDEX chunks_by_cell ON chunks (cell_id, first_ns, last_ns, launches, bytes);

-- Rollups: statistics for each shape. Each pass over a cell adds a segment.
CREATE TABLE segments (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    cell_id INTEGER NOT NULL REFERENCES cells,
    data    BLOB NOT NULL
) STRICT;
CREATE INDEX segments_by_cell ON segments (cell_id);

-- One segment for the hourly cells of a track's hour.
CREATE TABLE hours (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id INTEGER NOT NULL REFERENCES tracks,
    hour     INTEGER NOT NULL, -- since the epoch
    uid      INTEGER NOT NULL,
    data     BLOB NOT NULL,
    UNIQUE (track_id, hour)
) STRICT;

-- The busy time of the launches of a minute that start up to some time: daemon/store/busy_walk.h.
CREATE TABLE busy (
    owner        INTEGER NOT NULL, -- a track's id; or minus a GPU's, for the union of its processes
    minute       INTEGER NOT NULL,
    shed         INTEGER NOT NULL, -- made before chunks were deleted, and not by a rollup
    through_ns   INTEGER NOT NULL, -- that time, and the latest end, from the start of the minute
    end_ns       INTEGER NOT NULL,
    basis        INTEGER NOT NULL, -- a hash of how many launches each cell had in it
    inherited_ns INTEGER NOT NULL, -- how far past its first launch earlier minutes ran
    busy_ns      INTEGER NOT NULL, -- from its first launch to through_ns
    orphaned     INTEGER NOT NULL DEFAULT 0, -- a launch that ran into it has been deleted
    PRIMARY KEY (owner, minute, shed)
) STRICT, WITHOUT ROWID;

-- What each user holds. Triggers keep the sums, so they cannot drift from the rows. A cell counts
-- as 250 bytes with its indexes and busy time, and a process as 500.
CREATE TABLE holdings (
    uid              INTEGER PRIMARY KEY,
    accepted         INTEGER NOT NULL DEFAULT 0, -- launches, ever
    stored           INTEGER NOT NULL DEFAULT 0,
    pending          INTEGER NOT NULL DEFAULT 0,
    chunks           INTEGER NOT NULL DEFAULT 0,
    chunk_bytes      INTEGER NOT NULL DEFAULT 0,
    spared_bytes     INTEGER NOT NULL DEFAULT 0,
    other_bytes      INTEGER NOT NULL DEFAULT 0,
    expired_until_ns INTEGER, -- the latest end of a process that retention deleted
    early_ns         INTEGER, -- when one last went for want of room, by the age clock
    purges           INTEGER NOT NULL DEFAULT 0, -- steps of them, ever
    unsent           INTEGER NOT NULL DEFAULT 0, -- launches, rolled up, that ClickHouse is owed,
    sent             INTEGER NOT NULL DEFAULT 0, -- that it has acknowledged,
    lost             INTEGER NOT NULL DEFAULT 0  -- and that went before it had
) STRICT;

CREATE TRIGGER process_added AFTER INSERT ON processes BEGIN
    INSERT INTO holdings (uid, other_bytes) VALUES (new.uid, 500)
        ON CONFLICT DO UPDATE SET other_bytes = other_bytes + 500;
END;
CREATE TRIGGER process_defined AFTER UPDATE OF defined_bytes ON processes BEGIN
    UPDATE holdings SET other_bytes = other_bytes + new.defined_bytes - old.defined_bytes
        WHERE uid = new.uid;
END;
CREATE TRIGGER process_removed AFTER DELETE ON processes BEGIN
    UPDATE holdings SET other_bytes = other_bytes - 500 - old.defined_bytes WHERE uid = old.uid;
END;

CREATE TRIGGER cell_added AFTER INSERT ON cells BEGIN
    UPDATE holdings SET other_bytes = other_bytes + 250 WHERE uid = new.uid;
END;
CREATE TRIGGER cell_changed AFTER UPDATE ON cells BEGIN
    UPDATE holdings SET
        accepted = accepted + max(new.launches - old.launches, 0),
        stored = stored + new.stored - old.stored,
        pending = pending + new.pending - old.pending,
        unsent = unsent + max(new.launches - new.pending - new.settled, 0)
                        - max(old.launches - old.pending - old.settled, 0),
        chunks = chunks + new.chunks - old.chunks,
        chunk_bytes = chunk_bytes + new.chunk_bytes - old.chunk_bytes,
        spared_bytes = spared_bytes + new.spared * new.chunk_bytes - old.spared * old.chunk_bytes,
        other_bytes = other_bytes + new.rollup_bytes - old.rollup_bytes
        WHERE uid = new.uid;
END;
CREATE TRIGGER cell_removed AFTER DELETE ON cells BEGIN
    UPDATE holdings SET
        stored = stored - old.stored,
        pending = pending - old.pending,
        unsent = unsent - max(old.launches - old.pending - old.settled, 0),
        chunks = chunks - old.chunks,
        chunk_bytes = chunk_bytes - old.chunk_bytes,
        spared_bytes = spared_bytes - old.spared * old.chunk_bytes,
        other_bytes = other_bytes - 250 - old.rollup_bytes
        WHERE uid = old.uid;
END;

CREATE TRIGGER hour_added AFTER INSERT ON hours BEGIN
    UPDATE holdings SET other_bytes = other_bytes + length(new.data) WHERE uid = new.uid;
END;
CREATE TRIGGER hour_removed AFTER DELETE ON hours BEGIN
    UPDATE holdings SET other_bytes = other_bytes - length(old.data) WHERE uid = old.uid;
END;

-- Readings of the age clock over the last day. It counts the time that kstatd has run.
CREATE TABLE pulses (
    age_ns   INTEGER PRIMARY KEY,
    accepted INTEGER NOT NULL
) STRICT;
