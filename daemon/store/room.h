/* How the bytes that the store may take are shared out. There is no I/O here.
 *
 *     0 ........... aim ..... admit ..... file | wal
 *                   retention  ingest      SQLite refuses
 *                   starts     waits       to grow either
 *
 * What lies between `admit` and `file` is left for the writes that make room. */
#ifndef DAEMON_STORE_ROOM_H
#define DAEMON_STORE_ROOM_H

#include <stdbool.h>
#include <stdint.h>

struct room_limits {
    int64_t max_size; /* of all the database's files; 0: no limit of either kind */
    int64_t min_free; /* of its file system; negative: a twentieth of it, at most 256 MiB */
};

/* All in bytes. */
struct room_readings {
    int64_t disk_size; /* 0: not known */
    int64_t disk_free;
    int64_t on_disk; /* the database's files */
    int64_t file;    /* its pages, wherever they are now */
    int64_t used;    /* those that are not free */
};

struct room {
    struct room_readings now;
    int64_t max_size;
    int64_t min_free;
    int64_t budget; /* the cap, or less if the floor leaves less */
    int64_t wal;
    int64_t file;
    int64_t admit;
    int64_t aim;
    int64_t step; /* what one pass of retention should free */

    /* Rollups give way only above this. It ignores the floor unless the store is a large part of
     * the disk, so that a disk that others fill costs no totals. */
    int64_t rollups_aim;
};

struct room room_plan(const struct room_limits *limits, const struct room_readings *now);

/* Whether more launches may be stored. */
bool room_admits(const struct room *room);

#endif
