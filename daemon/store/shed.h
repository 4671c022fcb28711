/* Deleting one user's oldest chunks. Their rollups and their busy time stay. */
#ifndef DAEMON_STORE_SHED_H
#define DAEMON_STORE_SHED_H

#include "daemon/store/editor.h"

/* What a chunk takes beyond its data. sql/001-schema.sql has the like for other rows. */
#define CHUNK_OVERHEAD "80"

struct shed_order {
    int64_t uid;
    int64_t bytes; /* about how many to free */

    /* A process's final seconds are spared: the chunks so close to its last launch, but at most so
     * many bytes of a cell, and at least one chunk. */
    int64_t final_ns;
    int64_t final_bytes;
    bool take_spared; /* those, and no others */
};

/* One pass, which deletes chunks, or first rolls them up, or finds that they are to be spared.
 * Returns 1 if it did any of that, and 0 if the user has no such chunks. */
int shed_chunks(struct editor *editor, const struct shed_order *order);

#endif
