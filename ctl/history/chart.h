/* One figure over time, drawn in characters. */
#ifndef CTL_HISTORY_CHART_H
#define CTL_HISTORY_CHART_H

#include "ctl/history/figure.h"

/* The columns to the left of the first bucket. */
#define CHART_MARGIN (FIGURE_WIDTH + 2)

/* What the charts of one series have in common. */
struct chart {
    const struct series *series;
    size_t first; /* the buckets that are drawn, which are not slivers */
    size_t end;
    size_t bucket_width; /* in columns */
    size_t width;        /* that they and the times under them may take */
    bool utf8;
};

/* For a series that has buckets. */
struct chart chart_fit(const struct series *series, size_t width, bool utf8);

/* Rates and shares are bars from zero. Durations are a line on a scale around their values. A ? is
 * a value that is not known; on the axis, ! is a hole and ^ the shift. */
void chart_put(struct buf *out, const struct chart *chart, const struct course *course);

#endif
