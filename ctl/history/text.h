/* What `history` shows people: the charts, with words above and below them. */
#ifndef CTL_HISTORY_TEXT_H
#define CTL_HISTORY_TEXT_H

#include "ctl/history/figure.h"
#include "ctl/kernel_totals.h"
#include "ctl/output/terminal.h"

struct history {
    struct series series;
    struct coverage coverage;
    struct courses courses;
    struct kernel_totals kernels; /* those that --kernel matches */
    const char *kernel_text;      /* or NULL */
    int64_t asked_step_ns;        /* or 0 */
    struct terminal terminal;
};

/* For a series that has buckets. */
void history_put(struct buf *out, const struct history *history);

/* The sentences that a reader of JSON or CSV should see too, a line each. They are printable. */
void history_put_notes(struct buf *out, const struct history *history);

#endif
