/* What is deleted, and in which order: for want of room, and for age. docs/operations.md has the
 * rules. */
#ifndef DAEMON_STORE_RETENTION_H
#define DAEMON_STORE_RETENTION_H

#include "daemon/store/editor.h"

struct retention_policy {
    int64_t hourly_after_ns;
    int64_t keep_for_ns; /* 0: there is no retention at all */
    int64_t keep_final_ns;
    bool awaits_clickhouse; /* age alone does not fold minutes that are still to be sent */
};

/* How far a search for old data has come. A zeroed one is at its start. */
struct sweep {
    int stage;
    int64_t place;
};

/* These take one step, and return 1 if there may be more to do. `age_ns` is the clock of age.h. */
int retention_make_room(struct editor *editor, const struct retention_policy *policy,
                        int64_t age_ns);
int retention_sweep(struct editor *editor, const struct retention_policy *policy, int64_t age_ns,
                    struct sweep *sweep);

#endif
