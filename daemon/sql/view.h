/* A view that is made in C: a source of rows, which table.c presents to SQLite. */
#ifndef DAEMON_SQL_VIEW_H
#define DAEMON_SQL_VIEW_H

#include "daemon/sql/narrowing.h"

/* Runs of column names that several views have. */
#define SQL_WHOSE " process_id uid pid job rank"
#define SQL_ON_GPU " gpu_id gpu_index"
#define SQL_TOTALS                                                                                 \
    " launches timed total_ns mean_ns min_ns max_ns p50_ns p95_ns p99_ns first_ns end_ns"
#define SQL_OCCUPANCIES " theoretical_occupancy achieved_occupancy"
#define SQL_SIZES " grid_x grid_y grid_z block_x block_y block_z shared_memory_bytes register_count"

/* One pass over a view. */
struct sql_scan {
    struct sql_session *session;
    const struct sql_view *view;
    struct sql_narrowing narrowing;
    struct sql_row row;
    void *state;   /* the view's own, zeroed before each pass */
    void **shared; /* the view's own too, for all the passes of a statement; NULL at first */
    size_t bytes;  /* about what `state` holds on the heap, as the view last set it */
};

/* The calls that return a number may return a negative errno. */
struct sql_view {
    const char *name;
    const char *columns; /* with spaces between. The first is the one that rows are found by */
    double rows;         /* a guess, for SQLite's planner */
    bool keyed;          /* the first column is an id; otherwise it is a time */
    bool ordered;        /* rows come by the first column, rising */
    bool of_totals;      /* it is made from rollups */
    size_t state_size;

    /* Rows that the narrowing does not admit may be left out, and need not be. */
    int (*start)(struct sql_scan *scan);

    /* Returns 1 with `row` set, or 0 at the end. */
    int (*next)(struct sql_scan *scan);

    /* A number that tells the row from all others, and is the same in every pass. SQLite needs it
     * to join the passes that it makes for the terms of an OR. */
    uint64_t (*identify)(const struct sql_scan *scan);

    void (*free_state)(void *state);   /* what it points to. May be NULL */
    void (*free_shared)(void *shared); /* may be NULL */
};

extern const struct sql_view sql_launches;
extern const struct sql_view sql_minutes;
extern const struct sql_view sql_holes;
extern const struct sql_view sql_processes;
extern const struct sql_view sql_gpus;
extern const struct sql_view sql_kernels;
extern const struct sql_view sql_shapes;

#endif
