/* A database as it is after months of 8 busy GPUs, made from one recorded minute.
 *
 * Each process's minute is copied into every minute before it, with the rows that retention would
 * have left there: hourly rollups for the old ones, segments for the last days, and chunks for as
 * many of the newest as fit. Chunks and rollups are copied byte for byte, so counts and durations
 * of whole minutes are right, but the start times inside them are those of the recorded one. */
#ifndef BENCH_FULL_DATABASE_H
#define BENCH_FULL_DATABASE_H

#include <stdint.h>

struct full_database {
    int64_t hours;
    int64_t cells;
    int64_t processes;
    int64_t first_ns;          /* the start of the oldest hour */
    int64_t launches_a_minute; /* of all processes together */
};

/* Grows DAEMON_DB, which is rolled up and not in use, to where retention holds it under that cap.
 */
struct full_database full_database_grow(int64_t max_size);

#endif
