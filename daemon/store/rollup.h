/* Rolling up a cell: its new chunks become a segment, are merged, and its busy time is kept. */
#ifndef DAEMON_STORE_ROLLUP_H
#define DAEMON_STORE_ROLLUP_H

#include "daemon/store/editor.h"

enum {
    /* One pass takes about this many launches, which bounds its memory and its transaction. It
     * takes fewer if the WAL is small. */
    ROLLUP_LAUNCHES = 1 << 20,
};

/* One pass. Returns -ESTALE if the cell has nothing pending. */
int rollup_cell(struct editor *editor, int64_t cell_id);

#endif
