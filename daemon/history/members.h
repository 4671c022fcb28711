/* The tracks that a history is of, and when each has anything to add to it. */
#ifndef DAEMON_HISTORY_MEMBERS_H
#define DAEMON_HISTORY_MEMBERS_H

#include "daemon/store/selection.h"

struct member {
    const struct selected_process *owner;
    const struct track *track; /* NULL for a process that has holes and nothing else */
    int64_t gpu_id;            /* or UNKNOWN */

    /* From the first start to the last end, and from the first hole to the last. Zeroed if empty.
     */
    struct window active;
    struct window holed;
};

struct members {
    struct member *items; /* by GPU; freed with free() */
    size_t count;
    struct window window; /* the selection's, with its open ends drawn in; or zeroed */
    int64_t stored;       /* launches in the chunks of the minutes that it touches */
};

int members_load(struct members *members, struct reader *reader, const struct selection *selection,
                 int64_t now_ns);

#endif
