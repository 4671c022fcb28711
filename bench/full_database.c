#include "bench/full_database.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "bench/bench.h"
#include "bench/daemon.h"
#include "daemon/store/reader.h"
#include "daemon/store/room.h"
#include "daemon/store/segment.h"

enum {
    /* The defaults of keep-for and hourly-after, less a margin, so that nothing is due at once. */
    HOURS_MAX = 90 * 24 - 1,
    SEGMENT_HOURS_MAX = 2 * 24 - 1,

    CAP_FOR_AN_HOUR = 2 * 1024 * 1024, /* a cap too small for 90 days gets fewer */
    BRIEF_PROCESSES_AN_HOUR = 40,
};

static const char take_models[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF;"
    "PRAGMA cache_size = -262144; BEGIN;"
    "CREATE TEMP TABLE model AS SELECT * FROM cells WHERE minute ="
    " (SELECT minute FROM cells GROUP BY minute ORDER BY sum(launches) DESC LIMIT 1);"
    "CREATE TEMP TABLE model_chunks AS SELECT * FROM chunks"
    " WHERE cell_id IN (SELECT id FROM model);"
    "CREATE TEMP TABLE model_segments AS SELECT * FROM segments"
    " WHERE cell_id IN (SELECT id FROM model);"
    "CREATE TEMP TABLE model_busy AS SELECT * FROM busy WHERE minute IN (SELECT minute FROM model);"
    "CREATE TEMP TABLE model_hours (track_id, uid, data);"
    "CREATE TEMP TABLE minutes (minute INTEGER PRIMARY KEY, shift_ns, age_ns);";

static const char add_minutes[] =
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?2)"
    " INSERT INTO minutes SELECT ?1 + i, (?1 + i - (SELECT minute FROM model)) * 60000000000,"
    " i * 60000000000 FROM n";

/* All are shed and hourly at first. */
static const char add_cells[] =
    "DELETE FROM chunks; DELETE FROM segments; DELETE FROM busy; DELETE FROM cells;"
    "INSERT INTO cells (track_id, minute, uid, launches, first_ns, last_ns, end_ns, shed_until_ns,"
    "  born_ns, arrived_ns, hourly)"
    " SELECT track_id, minutes.minute, uid, launches, first_ns + shift_ns, last_ns + shift_ns,"
    "  end_ns + shift_ns, last_ns + shift_ns, age_ns, age_ns, 1 FROM minutes CROSS JOIN model;"
    "INSERT INTO busy (owner, minute, shed, through_ns, end_ns, basis, inherited_ns, busy_ns)"
    " SELECT owner, minutes.minute, shed, through_ns, end_ns, basis, inherited_ns, busy_ns"
    " FROM model_busy CROSS JOIN minutes;"
    "UPDATE processes SET arrived_ns = (SELECT max(age_ns) FROM minutes);";

/* Programs that opened a GPU and launched nothing, spread over the whole time. */
static const char add_brief_processes[] =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)"
    " INSERT INTO processes (uid, producer, number, imported, pid, command, state, connected_ns,"
    "  seen_ns, arrived_ns)"
    " SELECT (SELECT uid FROM model), randomblob(16), 100 + i, 0, i, 'python', 1, ?2 + i * ?3,"
    "  ?2 + i * ?3, i * ?3 FROM n";

static void check(struct db *db, int rc)
{
    if (rc < 0)
        bench_fail(DAEMON_DB ": %s: %s", strerror(-rc), db_message(db));
}

static int64_t value_of(struct db *db, const char *sql)
{
    int64_t value;
    check(db, db_value_of(db, sql, NULL, &value));
    return value;
}

/* An hour's rollup is the sum of 60 copies of the minute's. */
static void sum_model_hours(struct db *db)
{
    struct reader reader = {.db = db};
    struct db_rows rows = db_query(db, "SELECT id, track_id, uid FROM model", NULL);
    while (db_next(&rows)) {
        struct tally tally = {0};
        struct buf hour = {0};
        for (int i = 0; i < MINUTES_PER_HOUR; i++)
            check(db, reader_tally_segments(&reader, db_integer_at(&rows, 0), &tally));
        check(db, segment_encode(&reader.codec.packer, &tally, &hour));
        check(db,
              db_run(db, "INSERT INTO model_hours VALUES (?, ?, ?)",
                     DB_ARGS(db_integer(db_integer_at(&rows, 1)),
                             db_integer(db_integer_at(&rows, 2)), db_blob(hour.data, hour.len))));
        buf_free(&hour);
        tally_free(&tally);
    }
    check(db, db_done(&rows, 0));
    reader_free(&reader);
}

static void add_rollups(struct db *db, int64_t first_segment_minute)
{
    const struct db_value *from = DB_ARGS(db_integer(first_segment_minute));
    check(db, db_run(db,
                     "INSERT INTO hours (track_id, hour, uid, data)"
                     " SELECT track_id, minute / 60, uid, data FROM minutes CROSS JOIN model_hours"
                     " WHERE minute % 60 = 0 AND minute < ?",
                     from));
    check(db, db_run(db,
                     "INSERT INTO segments (cell_id, data) SELECT cells.id, data FROM cells"
                     " CROSS JOIN model USING (track_id) CROSS JOIN model_segments"
                     " ON cell_id = model.id WHERE cells.minute >= ?",
                     from));
    check(db, db_run(db,
                     "UPDATE cells SET hourly = 0, rollup_bytes ="
                     " (SELECT rollup_bytes FROM model WHERE track_id = cells.track_id)"
                     " WHERE minute >= ?",
                     from));
}

static void add_chunks(struct db *db, int64_t minute)
{
    const struct db_value *at = DB_ARGS(db_integer(minute));
    check(db, db_run(db,
                     "INSERT INTO chunks (cell_id, first_ns, last_ns, launches, bytes, data)"
                     " SELECT cells.id, c.first_ns + shift_ns, c.last_ns + shift_ns, c.launches,"
                     "  bytes, data FROM minutes CROSS JOIN cells USING (minute)"
                     " CROSS JOIN model USING (track_id) CROSS JOIN model_chunks AS c"
                     " ON cell_id = model.id WHERE minutes.minute = ?",
                     at));
    check(db, db_run(db,
                     "UPDATE cells SET stored = launches, shed_until_ns = NULL,"
                     " (chunks, chunk_bytes, rolled_through) ="
                     " (SELECT count(*), sum(bytes), max(id) FROM chunks WHERE cell_id = cells.id)"
                     " WHERE minute = ?",
                     at));
}

static int64_t used_bytes(struct db *db)
{
    return value_of(db, "SELECT (page_count - freelist_count) * page_size"
                        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
}

struct full_database full_database_grow(int64_t max_size)
{
    struct db *db;
    struct error error;
    if (db_open(DAEMON_DB, DB_WRITE, &db, &error) < 0)
        bench_fail("%s", error.text);
    check(db, db_script(db, take_models));
    sum_model_hours(db);

    int64_t hours = min_i64(max_size / CAP_FOR_AN_HOUR, HOURS_MAX);
    int64_t minutes = hours * MINUTES_PER_HOUR;
    int64_t end_minute = value_of(db, "SELECT minute / 60 * 60 FROM model");
    int64_t first_ns = minute_start_ns(end_minute - minutes);
    check(db,
          db_run(db, add_minutes, DB_ARGS(db_integer(end_minute - minutes), db_integer(minutes))));
    check(db, db_script(db, add_cells));
    check(db, db_run(db, add_brief_processes,
                     DB_ARGS(db_integer(hours * BRIEF_PROCESSES_AN_HOUR), db_integer(first_ns),
                             db_integer(NS_PER_HOUR / BRIEF_PROCESSES_AN_HOUR))));

    int64_t segment_hours = max_i64(hours * SEGMENT_HOURS_MAX / HOURS_MAX, 1);
    int64_t first_segment_minute = end_minute - segment_hours * MINUTES_PER_HOUR;
    add_rollups(db, first_segment_minute);

    struct room room = room_plan(&(struct room_limits){max_size, 0}, &(struct room_readings){0});
    for (int64_t at = end_minute - 1; at >= first_segment_minute && used_bytes(db) < room.aim; at--)
        add_chunks(db, at);

    struct full_database made = {hours, value_of(db, "SELECT count(*) FROM cells"),
                                 value_of(db, "SELECT count(*) FROM processes"), first_ns,
                                 value_of(db, "SELECT sum(launches) FROM model")};
    check(db, db_script(db, "COMMIT; PRAGMA journal_mode = WAL;"));
    db_checkpoint_on_close(db);
    db_close(db);
    return made;
}
