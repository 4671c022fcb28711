/* The answers to the request "gaps", merged. */
#ifndef CTL_GAPS_IDLENESS_H
#define CTL_GAPS_IDLENESS_H

#include "ctl/question.h"

struct idleness {
    /* Rows for the three tables: the idlest GPU first, the shortest length, the longest gap. */
    json_t *gpus;
    json_t *lengths;
    json_t *longest;

    int64_t gaps[GAP_DECADES];
    int64_t gap_ns[GAP_DECADES];
    int64_t span_ns;
    int64_t unknown_ns;
    int64_t vacant_ns;
    size_t longest_max;
    bool from_epoch; /* a GPU's first launch starts at 0 */
    bool own_only;   /* a daemon left out other users' processes */
    struct coverage coverage;
};

/* Of the gaps it keeps the `longest_max` longest. It must be freed also after a failure. */
int idleness_gather(struct idleness *idleness, struct invocation *invocation, size_t longest_max);
void idleness_free(struct idleness *idleness);

#endif
