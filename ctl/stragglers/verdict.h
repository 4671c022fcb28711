/* The answer in words. Each call writes whole lines. */
#ifndef CTL_STRAGGLERS_VERDICT_H
#define CTL_STRAGGLERS_VERDICT_H

#include "ctl/stragglers/gather.h"

/* One member for each rank, the worst first. */
struct ranking {
    const struct member **members;
    size_t count;
};

/* What kept ranks from being compared or matched, without a newline. Nothing if nothing did. */
void verdict_put_obstacles(struct buf *out, const struct roster *roster);

/* Who holds the job back, or that nobody does. */
void verdict_put_findings(struct buf *out, const struct ranking *ranking);

/* What part of the selection all this rests on. */
void verdict_put_scope(struct buf *out, const struct roster *roster, const struct ranking *ranking);

#endif
