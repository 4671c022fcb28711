/* The busy share of each GPU over the window, for the sparklines.
 *
 * It is the dearest of top's questions, so it is asked again only once it can have a new bucket. */
#ifndef CTL_TOP_TREND_H
#define CTL_TOP_TREND_H

#include "ctl/history/series.h"
#include "ctl/top/subject.h"

/* A zeroed one has never been asked for. */
struct trend {
    struct series series;
    enum top_window window;
    int64_t good_until_ns; /* by the steady clock */
};

/* Gives each row of `gpus` the keys "history" (shares, oldest first; null where not known),
 * "history_floors" (true where launches are missing), "history_since_ns", "history_step_ns" and
 * "busy_share_now" (the last share, if that is of the last few seconds). */
int trend_add(struct trend *trend, struct invocation *invocation, const struct filter *filter,
              enum top_window window, json_t *gpus);
void trend_free(struct trend *trend);

#endif
