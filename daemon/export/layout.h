/* The text of a launch as a sequence of cells, most of which are formatted once and then copied.
 *
 * Neighbouring cells of one scope make a run, and the text of a run is kept for the next launch of
 * the same kernel, shape or track. When the kept text reaches its bound, all of it is forgotten.
 *
 * A plan says where all the runs of one shape on one track are, so that a launch needs one look.
 * Plans stand in the order of their shapes' ids, which is near the order in which a loop comes to
 * them. One that needs another's place takes it. */
#ifndef DAEMON_EXPORT_LAYOUT_H
#define DAEMON_EXPORT_LAYOUT_H

#include "base/dict.h"
#include "daemon/export/columns.h"

enum {
    LAYOUT_CELLS_MAX = 64,
    LAYOUT_KEPT_MAX = 16 * 1024 * 1024, /* bytes, with the index; one launch may pass it */
};

/* Writes one cell. The text may depend on nothing beyond the cell's scope. */
typedef void cell_fn(struct buf *out, const struct column *column, const struct row *row);

/* A zeroed one is empty. */
struct layout {
    struct cell {
        enum scope scope;
        cell_fn *put;
        const struct column *column;
    } cells[LAYOUT_CELLS_MAX];
    size_t count;
    size_t run_ends[LAYOUT_CELLS_MAX];
    size_t runs;
    size_t kept_runs; /* those that are not of SCOPE_LAUNCH */
    struct buf kept;
    struct dict index;
    char *plans; /* or NULL */
};

void layout_free(struct layout *layout);

/* The kept text, with the index. */
size_t layout_bytes(const struct layout *layout);

/* Appends a cell. `column` is only handed to `put`. */
void layout_add(struct layout *layout, enum scope scope, cell_fn *put, const struct column *column);

/* Appends a cell for each of the first `count` columns. */
void layout_add_columns(struct layout *layout, size_t count, cell_fn *put);

/* Only `out` can fail: text that there is no memory to keep is formatted again. */
void layout_put(struct layout *layout, const struct launch_view *view, struct buf *out);

/* A row for all scopes but SCOPE_SHAPE_ON_TRACK. */
struct row layout_row(const struct launch_view *view);

#endif
