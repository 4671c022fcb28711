#include "daemon/store/shed.h"

#include <stdlib.h>

#include "base/array.h"
#include "daemon/store/busy.h"
#include "daemon/store/rollup.h"

enum {
    CELLS_A_PASS = 64,
};

struct victim {
    struct cell cell;
    int64_t final_ns;   /* the last launch of its process */
    int64_t candidates; /* its chunks that may go and have not been taken */
    int64_t spared;
    int64_t until_ns; /* the latest start among those taken, or UNKNOWN */
    bool rolled;
};

struct candidate {
    struct chunk_ref chunk;
    struct victim *victim;
};

struct shedding {
    const struct shed_order *order;
    struct victim victims[CELLS_A_PASS];
    size_t victim_count;
    struct candidate *candidates; /* the first `taken` go */
    size_t count;
    size_t capacity;
    size_t taken;
    struct busy_rows busy;
};

static int find_victims(struct shedding *shedding, struct db *db)
{
    const struct shed_order *order = shedding->order;
    struct db_rows rows = db_query(
        db,
        "SELECT cells.id, final_ns FROM cells INDEXED BY cells_with_chunks"
        " CROSS JOIN tracks ON tracks.id = track_id CROSS JOIN processes ON processes.id = "
        "process_id"
        " WHERE cells.uid = ? AND spared = ? AND chunks > 0 ORDER BY cells.id LIMIT ?",
        DB_ARGS(db_integer(order->uid), db_integer(order->take_spared), db_integer(CELLS_A_PASS)));
    while (db_next(&rows))
        shedding->victims[shedding->victim_count++] = (struct victim){
            .cell.id = db_integer_at(&rows, 0),
            .final_ns = db_integer_at(&rows, 1),
            .until_ns = UNKNOWN,
        };
    return db_done(&rows, 0);
}

static bool is_final(const struct shed_order *order, const struct victim *victim,
                     const struct chunk_ref *chunk)
{
    return !order->take_spared && order->final_ns > 0 && victim->final_ns >= 0 &&
           chunk->last_ns >= victim->final_ns - order->final_ns &&
           chunk->first_ns <= add_saturated(victim->final_ns, order->final_ns);
}

static int add_candidates(struct shedding *shedding, struct db *db, struct victim *victim)
{
    struct chunk_refs chunks = {0};
    int64_t spared_bytes = 0;
    int rc = cell_reload(db, &victim->cell);
    if (rc == 0)
        rc = chunks_of_cell(db, &victim->cell, &chunks);
    if (rc == 0)
        rc = array_reserve(&shedding->candidates, &shedding->capacity,
                           shedding->count + chunks.count, sizeof(*shedding->candidates));

    for (size_t i = chunks.count; rc == 0 && i-- > 0;) {
        const struct chunk_ref *chunk = &chunks.items[i];
        if (is_final(shedding->order, victim, chunk) &&
            spared_bytes <= shedding->order->final_bytes) {
            spared_bytes += chunk->bytes;
            victim->spared++;
        } else {
            shedding->candidates[shedding->count++] = (struct candidate){*chunk, victim};
            victim->candidates++;
        }
    }
    free(chunks.items);
    return rc;
}

static int by_arrival(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->chunk.id,
                   ((const struct candidate *)b)->chunk.id);
}

static bool is_pending(const struct candidate *candidate)
{
    return candidate->chunk.id > candidate->victim->cell.rolled_through;
}

static void take_oldest(struct shedding *shedding, int64_t count_max)
{
    if (shedding->count > 1)
        qsort(shedding->candidates, shedding->count, sizeof(*shedding->candidates), by_arrival);
    for (int64_t bytes = 0; shedding->taken < shedding->count; shedding->taken++) {
        const struct candidate *next = &shedding->candidates[shedding->taken];
        if (bytes >= shedding->order->bytes || count_max-- == 0 || is_pending(next))
            return;
        bytes += next->chunk.bytes;
        next->victim->candidates--;
        next->victim->until_ns = max_i64(next->victim->until_ns, next->chunk.last_ns);
    }
}

static int latest_first(const void *a, const void *b)
{
    return COMPARE((*(const struct victim *const *)b)->until_ns,
                   (*(const struct victim *const *)a)->until_ns);
}

/* The latest goes first, since its prefix of a GPU's minute serves the other tracks there too. */
static int secure_busy(struct shedding *shedding, struct reader *reader)
{
    const struct victim *sorted[CELLS_A_PASS];
    for (size_t i = 0; i < shedding->victim_count; i++)
        sorted[i] = &shedding->victims[i];
    qsort((void *)sorted, shedding->victim_count, sizeof(const struct victim *), latest_first);

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < shedding->victim_count; i++) {
        idmap_clear(&reader->damaged);
        if (sorted[i]->until_ns != UNKNOWN)
            rc = busy_secure(reader, &sorted[i]->cell, sorted[i]->until_ns, &shedding->busy);
    }
    return rc;
}

static int prepare(struct shedding *shedding, struct editor *editor)
{
    int rc = find_victims(shedding, editor->reader.db);
    for (size_t i = 0; rc == 0 && i < shedding->victim_count; i++)
        rc = add_candidates(shedding, editor->reader.db, &shedding->victims[i]);
    if (rc < 0)
        return rc;
    take_oldest(shedding, editor_rows_max(editor->writer));
    return secure_busy(shedding, &editor->reader);
}

static int save(void *argument, struct db *db)
{
    const struct shedding *shedding = argument;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < shedding->taken; i++)
        rc =
            chunk_delete(db, &shedding->candidates[i].victim->cell, &shedding->candidates[i].chunk);

    /* A cell that has grown since the snapshot is looked at again. */
    for (size_t i = 0; rc == 0 && i < shedding->victim_count; i++) {
        const struct victim *victim = &shedding->victims[i];
        if (victim->spared && !victim->candidates)
            rc = db_run(db, "UPDATE cells SET spared = 1 WHERE id = ? AND launches = ?",
                        DB_ARGS(db_integer(victim->cell.id), db_integer(victim->cell.launches)));
    }
    return rc < 0 ? rc : busy_save(db, &shedding->busy);
}

/* Enough for the next pass to take its fill, however small the cells are. */
static int roll_up_candidates(const struct shedding *shedding, struct editor *editor)
{
    size_t count = min_size(shedding->count, (size_t)editor_rows_max(editor->writer));
    int64_t bytes = 0;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count && bytes < shedding->order->bytes; i++) {
        const struct candidate *next = &shedding->candidates[i];
        if (!is_pending(next) || next->victim->rolled)
            continue;
        rc = rollup_cell(editor, next->victim->cell.id);
        if (rc < 0 && i > 0)
            return 0;
        next->victim->rolled = true;
        bytes += next->chunk.bytes * next->victim->candidates;
    }
    return rc;
}

int shed_chunks(struct editor *editor, const struct shed_order *order)
{
    struct shedding *shedding = calloc(1, sizeof(*shedding));
    if (!shedding)
        return -ENOMEM;
    shedding->order = order;

    int rc = editor_begin(editor);
    if (rc == 0)
        rc = prepare(shedding, editor);
    bool found = shedding->victim_count > 0;
    bool waits_for_rollup = shedding->count > 0 && shedding->taken == 0;
    rc = editor_end(editor, rc, found && !waits_for_rollup ? save : NULL, shedding);
    if (rc == 0 && waits_for_rollup)
        rc = roll_up_candidates(shedding, editor);

    free(shedding->candidates);
    free(shedding->busy.items);
    free(shedding);
    return rc < 0 ? rc : found;
}
