/* The histogram of a kernel's durations, on the screen. */
#ifndef CTL_TOP_DURATIONS_H
#define CTL_TOP_DURATIONS_H

#include "ctl/top/canvas.h"
#include "proto/stats.h"

enum {
    DURATIONS_FRAME_LINES = 3, /* the title and the axis */
};

/* From the shortest to the longest. Some of the launches must be timed. */
void durations_draw(const struct stats *stats, struct area area);

#endif
