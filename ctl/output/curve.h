/* A fraction over evenly spaced values, drawn in characters. */
#ifndef CTL_OUTPUT_CURVE_H
#define CTL_OUTPUT_CURVE_H

#include "base/buf.h"

struct curve {
    double (*height_at)(const void *context, size_t point); /* 0 to 1 */
    const void *context;
    size_t point_count; /* at least 1 */
    size_t marked;      /* the point with a ^ under it, or SIZE_MAX */

    int64_t first; /* the values at the ends of the axis, and what they count */
    int64_t last;
    const char *unit;
};

void curve_put(struct buf *out, const struct curve *curve, size_t terminal_width);

#endif
