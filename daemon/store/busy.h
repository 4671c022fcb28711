/* Busy time: the length of the union of launch intervals, clipped to a window.
 *
 * A launch that starts before the window counts for the part of it that is inside. So the busy
 * times of adjacent windows add up, and a whole minute's can be kept and used again. */
#ifndef DAEMON_STORE_BUSY_H
#define DAEMON_STORE_BUSY_H

#include "daemon/store/reader.h"

/* The tracks over which one union is taken: a single one, or several on one GPU. */
struct busy_group {
    const int64_t *track_ids;
    size_t count;
    int64_t gpu_id;     /* UNKNOWN for a single track by itself */
    int64_t longest_ns; /* no launch in them lasts longer */
};

/* A row of the table `busy`. */
struct busy_row {
    int64_t owner;
    int64_t minute;
    bool shed;
    int64_t through_ns;
    int64_t end_ns;
    int64_t basis;
    int64_t inherited_ns;
    int64_t busy_ns;
};

struct busy_rows {
    struct busy_row *items; /* freed with free() */
    size_t count;
    size_t capacity;
};

/* The union of one cell's launches, taken by someone who is passing them in order anyway. */
struct cell_union {
    struct window clip; /* from the first start to the last */
    int64_t covered_ns; /* how far the minute before is taken to run, but no earlier than that */
    int64_t launches;
    int64_t busy_ns;
    int64_t end_ns;
};

int cell_union_begin(struct db *db, const struct cell *cell, struct cell_union *out);
void cell_union_add(struct cell_union *sum, const struct entries *sorted);

/* Only of the kernels that the reader's catalog wants. It is UNKNOWN where it would take chunks
 * that are gone. */
int busy_measure(struct reader *reader, const struct busy_group *group, struct window window,
                 int64_t *busy_ns);

/* Appends the rows to be kept now that `cell` is being rolled up: for its minute, and for the next
 * few that its launches run into. It leaves out minutes that other cells are still adding to.
 * `own` is used where it is the union that is needed; otherwise chunks are read. */
int busy_renew(struct reader *reader, const struct cell *cell, const struct cell_union *own,
               struct busy_rows *out);

/* Appends the rows to be kept before the cell's launches up to `until_ns` are deleted. */
int busy_secure(struct reader *reader, const struct cell *cell, int64_t until_ns,
                struct busy_rows *out);

/* These are for the writer. */
int busy_save(struct db *db, const struct busy_rows *rows);

/* The cell is losing launches and their totals. The first call is for its own minute, and the
 * second for those that it runs into, which keep that time. */
int busy_forget(struct db *db, const struct cell *cell);
int busy_orphan(struct db *db, const struct cell *cell);

#endif
