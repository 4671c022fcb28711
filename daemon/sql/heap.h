/* A bound on the memory of one SQL statement.
 *
 * SQLite's own heap limit is for the whole process, so a statement that reached it would fail the
 * writer's next commit. This one counts what SQLite allocates on one thread. */
#ifndef DAEMON_SQL_HEAP_H
#define DAEMON_SQL_HEAP_H

#include "daemon/store/db.h"

struct sql_heap {
    int64_t bytes_max;
    const struct db *watched; /* allocations also fail once it is interrupted */
    int64_t bytes;
    int64_t peak_bytes;
    unsigned calls;
    bool exhausted;
};

/* Call it before the process first uses SQLite. Without it, no statement runs. */
void sql_heap_install(void);

/* Between these two, what SQLite allocates on this thread counts against the heap. The first
 * returns false if nothing can be counted. */
bool sql_heap_enter(struct sql_heap *heap);
void sql_heap_leave(void);

/* Counts memory that is not SQLite's; a negative amount gives it back. Returns 0, or -ENOMEM if the
 * heap is now past its bound. */
int sql_heap_charge(struct sql_heap *heap, int64_t bytes);

#endif
