/* Whether a process is still there, and for how long it has been recorded doing nothing. */
#ifndef DAEMON_QUERY_LIFE_H
#define DAEMON_QUERY_LIFE_H

#include "daemon/store/selection.h"

struct life {
    const char *state; /* docs/methods.md lists them */
    int64_t ended_ns;  /* or UNKNOWN */
    int64_t silent_ns; /* or UNKNOWN */
    const char *hole;  /* the cause of one that came after its last kernel, or NULL */
    bool all_sent;     /* it went without a goodbye, but long after its last launch */
};

/* As of `moment_ns`, by which its last kernel had ended at `last_end_ns`, or UNKNOWN. */
int life_find(struct life *life, struct db *db, const struct selected_process *owner,
              int64_t last_end_ns, int64_t moment_ns);

#endif
