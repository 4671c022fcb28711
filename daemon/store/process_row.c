#include "daemon/store/process_row.h"

#include "base/arith.h"
#include "base/array.h"
#include "daemon/store/definitions.h"
#include "daemon/store/hole_numbers.h"

#define SEEN_PERIOD_NS NS_PER_MINUTE

int process_row_find(struct db *db, int64_t uid, const struct wire_header *header,
                     struct process_row *row)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT id, position, state, imported, iif(state = 0, connection, NULL)"
                 " FROM processes WHERE uid = ? AND producer = ?",
                 DB_ARGS(db_integer(uid), db_blob(header->producer, WIRE_PRODUCER_SIZE)));
    *row = (struct process_row){.running_on = UNKNOWN};
    if (db_next(&rows))
        *row = (struct process_row){db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                    (enum process_state)db_integer_at(&rows, 2),
                                    db_integer_at(&rows, 3) == 1, db_integer_at(&rows, 4)};
    return db_done(&rows, 0);
}

static struct db_value label(const char *text)
{
    return db_optional_text(text, strlen(text));
}

int process_row_add(struct db *db, const struct newcomer *newcomer, struct buf *scratch,
                    struct process_row *row)
{
    const struct wire_process *process = newcomer->declared;
    const struct batch *batch = newcomer->batch;
    const char *node = newcomer->node;
    const struct wire_text given[] = {
        origin_job(&batch->origin, process),
        process->command,
        process->imported ? process->host : (struct wire_text){node, strlen(node)},
        process->source,
    };
    int64_t pid = batch->pid > 0 ? batch->pid : UNKNOWN;
    struct db_value texts[ARRAY_LEN(given)];

    int rc = spell_texts(given, ARRAY_LEN(given), scratch, texts);
    if (rc < 0)
        return rc;
    rc = db_run(
        db,
        "INSERT INTO processes (uid, producer, imported, pid, rank, job, command, host,"
        " source, slurm_job, pod, container, connected_ns, seen_ns, number)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?13, ?13,"
        "  (SELECT ifnull(max(number), 0) + 1 FROM processes WHERE uid = ?1))",
        DB_ARGS(db_integer(batch->uid), db_blob(newcomer->header->producer, WIRE_PRODUCER_SIZE),
                db_integer(process->imported), db_optional(process->imported ? process->pid : pid),
                db_optional(process->rank), texts[0], texts[1], texts[2], texts[3],
                label(batch->origin.slurm_job), label(batch->origin.pod),
                label(batch->origin.container), db_integer(newcomer->now_ns)));
    *row = (struct process_row){
        .id = db_inserted_id(db), .running_on = UNKNOWN, .imported = process->imported};
    return rc;
}

/* An empty batch, which a quiet process sends every second, seldom costs a write. One that brings
 * no new launch says nothing about what still waits. */
int process_row_save(struct db *db, const struct process_row *row, const struct process_news *news)
{
    return db_run(db,
                  "UPDATE processes SET position = max(position, ?2), state = ?3, connection = ?4,"
                  " seen_ns = ?5, gone_ns = NULL, longest_ns = max(longest_ns, ?6),"
                  " end_ns = ifnull(max(end_ns, ?7), ifnull(end_ns, ?7)),"
                  " arrived_ns = ?10, final_ns = iif(?7 IS NULL, final_ns, ?11),"
                  " behind_ns = iif(?7 IS NULL, behind_ns, ?8) WHERE id = ?1"
                  " AND (state != ?3 OR connection IS NOT ?4 OR abs(?5 - seen_ns) >= ?9)",
                  DB_ARGS(db_integer(row->id), db_integer(row->position), db_integer(row->state),
                          db_integer(news->connection), db_integer(news->now_ns),
                          db_integer(news->longest_ns), db_optional(news->end_ns),
                          db_optional(news->behind_ns),
                          db_integer(news->has_records ? 0 : SEEN_PERIOD_NS),
                          db_integer(news->age_ns), db_integer(news->final_ns)));
}

static int note_new_drops(struct db *db, int64_t id, int64_t number, const struct hole *hole,
                          struct receipt *receipt)
{
    int64_t before;
    int rc = db_value_of(db, "SELECT dropped FROM holes WHERE process_id = ? AND number = ?",
                         DB_ARGS(db_integer(id), db_integer(number)), &before);
    if (rc < 0)
        return rc;
    int64_t *dropped = &receipt->dropped[hole->cause < HOLE_CAUSES ? hole->cause : HOLE_OTHER];
    *dropped = add_saturated(*dropped, max_i64(hole->dropped - max_i64(before, 0), 0));
    receipt->has_holes = true;
    return 0;
}

int process_row_save_hole(struct db *db, int64_t id, int64_t number, const struct hole *hole,
                          struct receipt *receipt)
{
    int rc = receipt ? note_new_drops(db, id, number, hole, receipt) : 0;
    if (rc < 0)
        return rc;
    return db_run(db,
                  "REPLACE INTO holes (process_id, number, cause, first_ns, last_ns, dropped)"
                  " VALUES (?, ?, ?, ?, ?, ?)",
                  DB_ARGS(db_integer(id), db_integer(number), db_integer(hole->cause),
                          db_integer(hole->first_ns), db_integer(hole->last_ns),
                          db_integer(hole->dropped)));
}

int process_row_save_note(struct db *db, int64_t id, const struct wire_text *note,
                          struct buf *scratch)
{
    struct db_value text;
    int rc = spell_texts(note, 1, scratch, &text);
    if (rc < 0)
        return rc;
    return db_run(db, "UPDATE processes SET note = ? WHERE id = ?", DB_ARGS(text, db_integer(id)));
}

int process_row_end_rolled_back(struct db *db, int64_t id, int64_t lost, int64_t now_ns,
                                struct receipt *receipt)
{
    const struct db_value *key = DB_ARGS(db_integer(id));
    int64_t first_ns;
    int rc = db_value_of(
        db, "SELECT min(ifnull(end_ns, seen_ns), connected_ns) FROM processes WHERE id = ?", key,
        &first_ns);
    if (rc == 0)
        rc = db_run(db, "UPDATE processes SET state = 1 WHERE id = ?", key);
    if (rc < 0)
        return rc;

    struct hole hole = {min_i64(first_ns, now_ns), now_ns, lost, HOLE_ROLLED_BACK};
    return process_row_save_hole(db, id, ROLLED_BACK_HOLE_NUMBER, &hole, receipt);
}
