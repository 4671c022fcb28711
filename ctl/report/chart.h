/* Bar charts as inline SVG. Places are fractions of the width, so a chart fits any screen with its
 * labels at their own size, and no script draws anything. */
#ifndef CTL_REPORT_CHART_H
#define CTL_REPORT_CHART_H

#include <jansson.h>

#include "base/buf.h"
#include "ctl/output/column.h"

struct chart {
    struct buf *out;
    double top; /* the value at the upper edge */
    size_t ticks;
};

/* Begins a figure with a vertical axis from 0 to a round value that holds `largest`. `unit` is
 * UNIT_COUNT, UNIT_DURATION or UNIT_FRACTION. */
struct chart chart_open(struct buf *out, const char *caption, int height, double largest,
                        enum unit unit);
void chart_close(struct chart *chart);

/* A bar of the class `style`, with the words that pointing at it shows. Empties them. A value above
 * 0 is never too small to see. */
void chart_put_bar(struct chart *chart, double from, double to, double value, const char *style,
                   struct buf *words);

/* A mark on the horizontal axis, from left to right. Empties the words. */
void chart_put_tick(struct chart *chart, double at, struct buf *words);

/* The marks of an axis of time: by the local clock, or for a short one from its start. Returns
 * whether it is by the clock. */
bool chart_put_time_ticks(struct chart *chart, int64_t since_ns, int64_t until_ns);

/* The least of 1, 2, 5, 10, 20 and so on that is not below `least`. */
double chart_round_step(double least);

/* The largest of an array's numbers, or with a key of its rows' values. At least 0. */
double chart_largest(const json_t *values, const char *key);

/* A chart without axes for a table's cell: the array's numbers in the middle of `slots`. A null is
 * drawn as not known. */
void chart_put_small(struct buf *out, const json_t *values, size_t slots, double top);

/* A fraction as a filled track. Nothing for one that is not known. */
void chart_put_meter(struct buf *out, const json_t *fraction);

#endif
