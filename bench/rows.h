/* The peer: a row per launch in SQLite with an index on time, tuned for bulk inserts.
 *
 * It has every advantage: one process with no socket in between, integers only, no table of names
 * or shapes to keep, and no rollups. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/workload.h"

#define ROWS_DB "rows.db"

/* Creates ROWS_DB with the whole workload. Returns the nanoseconds until the last commit. */
int64_t rows_insert(const struct workload *workload);

/* Adds the table `name`, which has the `raw_name` of each `shape`. */
void rows_add_names(const struct workload *workload);

/* An integer of SQL over the table `launch`, such as "count(*)". */
int64_t rows_ask(const char *expression);

#endif
