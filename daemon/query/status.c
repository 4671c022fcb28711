/* The request "status". What is counted is what the asker may see; the rest is the daemon's own. */
#include <unistd.h>

#include "base/array.h"
#include "daemon/faults.h"
#include "daemon/publish/clickhouse_counts.h"
#include "daemon/query/answer.h"
#include "daemon/store/age.h"
#include "daemon/store/shed.h"

static const char *const count_keys[] = {
    "chunk_bytes", "chunks",  "stored_launches",   "pending_launches",
    "first_ns",    "last_ns", "dropped",           "processes",
    "kernels",     "pauses",  "misdated_launches",
};

/* A user's first and last launch are found by their tracks, so as not to pass all the cells of the
 * others on the way. */
static const char counts[] =
    "WITH seen AS (SELECT id FROM processes WHERE ?1 IS NULL OR uid = ?1)"
    " SELECT ifnull(sum(chunk_bytes), 0), ifnull(sum(chunks), 0), ifnull(sum(stored), 0),"
    "  ifnull(sum(pending), 0), "
    "  CASE WHEN ?1 IS NULL THEN"
    "   (SELECT min(first_ns) FROM cells WHERE minute = (SELECT min(minute) FROM cells)) ELSE"
    "   (SELECT min((SELECT first_ns FROM cells WHERE track_id = tracks.id"
    "    ORDER BY minute LIMIT 1)) FROM tracks WHERE process_id IN seen) END,"
    "  CASE WHEN ?1 IS NULL THEN"
    "   (SELECT max(last_ns) FROM cells WHERE minute = (SELECT max(minute) FROM cells)) ELSE"
    "   (SELECT max((SELECT last_ns FROM cells WHERE track_id = tracks.id"
    "    ORDER BY minute DESC LIMIT 1)) FROM tracks WHERE process_id IN seen) END,"
    "  (SELECT CAST(total(dropped) AS INTEGER) FROM holes WHERE process_id IN seen),"
    "  (SELECT count(*) FROM seen),"
    "  CASE WHEN ?1 IS NULL THEN (SELECT count(*) FROM (SELECT DISTINCT hash FROM kernels)) ELSE"
    "   ifnull((SELECT names FROM defined WHERE uid = ?1), 0) END,"
    "  (SELECT count(*) FROM orders WHERE pause AND (?1 IS NULL OR ifnull(uid, ?1) = ?1)"
    "   AND ifnull((SELECT state FROM processes WHERE processes.id = process_id), 0) = 0),"
    "  (SELECT ifnull(sum(misdated), 0) FROM processes WHERE id IN seen)"
    " FROM holdings WHERE ?1 IS NULL OR uid = ?1";

static json_t *faults_to_json(void)
{
    json_t *list = json_array();
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        struct fault fault;
        if (!fault_get(kind, &fault))
            continue;
        json_t *item = json_pack("{s:s, s:I, s:I, s:o}", "name", fault.name, "since_ns",
                                 (json_int_t)fault.since_ns, "count", (json_int_t)fault.count,
                                 "message", query_string(fault.first.text));
        list = json_with_item(list, item);
    }
    return list;
}

static json_t *daemon_to_json(const struct node *node)
{
    struct error why;
    bool failing = node->writer && writer_is_failing(node->writer, &why);
    int64_t bad_messages = endpoint_bad_messages(node->query);
    if (node->ingest)
        bad_messages += endpoint_bad_messages(node->ingest);

    /* clang-format off */
    return json_pack("{s:s, s:s, s:i, s:I, s:o, s:i, s:b, s:I, s:I, s:I, s:s?, s:o}",
        "node", node->name,
        "version", KSTAT_VERSION,
        "pid", getpid(),
        "started_ns", (json_int_t)node->started_ns,
        "db", query_string(store_path(node->store)),
        "schema_version", kstat_schema.version,
        "read_only", !node->writer,
        "db_bytes", (json_int_t)store_file_bytes(node->store) + store_wal_bytes(node->store),
        "clients", (json_int_t)(node->ingest ? endpoint_connections(node->ingest) : 0),
        "bad_messages", (json_int_t)bad_messages,
        "store_error", failing ? why.text : NULL,
        "faults", faults_to_json());
    /* clang-format on */
}

static json_t *probe_to_json(const struct probe *probe)
{
    const struct survey *survey;
    const char *outcome = probe_outcome(probe, &survey);
    bool counted = survey && (survey->outcome == SURVEY_FOUND || survey->outcome == SURVEY_NO_GPU);

    /* clang-format off */
    return json_pack("{s:s, s:o, s:o}",
        "gpu_probe", outcome,
        "gpu_probe_error", survey && *survey->failure ? query_string(survey->failure) : json_null(),
        "gpus", json_optional(counted ? (int64_t)survey->count : UNKNOWN));
    /* clang-format on */
}

/* The room that rollups and names leave, over what the launches of an hour take. */
static int find_capacity(const struct answer *answer, const struct room *room, double *rate,
                         double *hours)
{
    struct db *db = answer->reader.db;
    int rc = age_launch_rate(db, writer_age_ns(answer->node->writer), rate);
    struct db_rows rows = db_query(db,
                                   "SELECT total(chunk_bytes + chunks * " CHUNK_OVERHEAD
                                   "), total(stored), total(other_bytes) FROM holdings",
                                   NULL);
    if (db_next(&rows) && *rate > 0 && db_real_at(&rows, 1) > 0) {
        double free_bytes = (double)room->aim - db_real_at(&rows, 2);
        double hour_bytes = db_real_at(&rows, 0) / db_real_at(&rows, 1) * *rate * 3600;
        *hours = free_bytes > 0 ? free_bytes / hour_bytes : 0;
    }
    return db_done(&rows, rc);
}

static json_t *optional_real(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

/* The rate is that of all users together, so only an administrator is told. */
static int add_room(const struct answer *answer, json_t *row)
{
    struct room room = answer->node->writer ? writer_room(answer->node->writer) : (struct room){0};
    double rate = UNKNOWN;
    double hours = UNKNOWN;
    int rc = room.max_size && answer->by_admin ? find_capacity(answer, &room, &rate, &hours) : 0;

    /* clang-format off */
    json_t *keys = json_pack("{s:o, s:o, s:o, s:o, s:o}",
        "max_size_bytes", json_optional(room.max_size ? room.max_size : UNKNOWN),
        "min_free_bytes", json_optional(room.max_size ? room.min_free : UNKNOWN),
        "budget_bytes", json_optional(room.max_size ? room.budget : UNKNOWN),
        "launches_per_second", optional_real(rate),
        "capacity_hours", optional_real(hours));
    /* clang-format on */
    return json_object_update_new(row, keys) < 0 ? -ENOMEM : rc;
}

/* The sender's own counts are everyone's, and may be older than the rest of the answer. */
static int add_clickhouse(const struct answer *answer, json_t *row)
{
    static const char *const keys[] = {"clickhouse_backlog", "clickhouse_sent", "clickhouse_lost"};
    bool on = clickhouse_counts(&(struct clickhouse_counts){0});
    struct db_rows rows =
        db_query(answer->reader.db,
                 "SELECT ifnull(sum(unsent), 0), ifnull(sum(sent), 0),"
                 " ifnull(sum(lost), 0) FROM holdings WHERE ?1 IS NULL OR uid = ?1",
                 DB_ARGS(db_optional(answer->filter.uid)));
    int failed = 0;
    if (db_next(&rows))
        for (int i = 0; i < (int)ARRAY_LEN(keys); i++)
            failed |= json_object_set_new(row, keys[i],
                                          json_optional(on ? db_integer_at(&rows, i) : UNKNOWN));
    return db_done(&rows, failed ? -ENOMEM : 0);
}

static int begin(struct answer *answer)
{
    json_t *row = daemon_to_json(answer->node);
    struct db_rows rows =
        db_query(answer->reader.db, counts, DB_ARGS(db_optional(answer->filter.uid)));
    int failed = json_object_update_new(row, probe_to_json(answer->node->probe));
    if (db_next(&rows))
        for (int i = 0; i < (int)ARRAY_LEN(count_keys); i++)
            failed |=
                json_object_set_new(row, count_keys[i], json_optional(db_integer_at(&rows, i)));

    /* These count everyone's doings. */
    if (!answer->by_admin)
        failed |= json_object_update_new(row, json_pack("{s:n, s:n}", "clients", "bad_messages"));

    int rc = db_done(&rows, failed ? -ENOMEM : 0);
    if (rc == 0)
        rc = add_room(answer, row);
    if (rc == 0)
        rc = add_clickhouse(answer, row);
    if (rc == 0)
        return answer_add_row(answer, row);
    json_decref(row);
    return rc;
}

const struct operation status_operation = {
    .name = "status",
    .begin = begin,
};
