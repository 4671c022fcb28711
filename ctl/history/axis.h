/* The times under a chart, in the local zone. */
#ifndef CTL_HISTORY_AXIS_H
#define CTL_HISTORY_AXIS_H

#include "ctl/history/chart.h"

struct axis {
    const struct chart *chart;
    int64_t tick_ns;   /* a multiple of the step, far enough apart for the times to fit */
    int64_t origin_ns; /* the start of one bucket that has a tick */
};

struct axis axis_of(const struct chart *chart);
bool axis_has_tick(const struct axis *axis, size_t bucket);

/* A line on which each time begins under its tick. */
void axis_put_times(struct buf *out, const struct axis *axis);

#endif
