/* The figures that `history` follows over time. */
#ifndef CTL_HISTORY_FIGURE_H
#define CTL_HISTORY_FIGURE_H

#include "ctl/history/series.h"
#include "ctl/history/shift.h"

/* In place of a value, like UNKNOWN: there is nothing to have one, as for the mean of no launches.
 */
#define FIGURE_NONE (-2.0)

enum figure_unit {
    FIGURE_RATE,
    FIGURE_SHARE,
    FIGURE_DURATION,
};

struct figure {
    const char *key; /* of its column in JSON and CSV */
    const char *title;
    enum figure_unit unit;
    double (*of)(const struct series_point *point);
};

/* A figure in one series. */
struct course {
    const struct figure *figure;
    double *values; /* one for each bucket */
    bool shifted;
    struct shift shift;
};

enum {
    COURSES_MAX = 4,
};

struct courses {
    struct course items[COURSES_MAX];
    size_t count;
};

/* In this order: launch rate, busy share, and with `durations` the mean and p99. Returns 0 or
 * -ENOMEM, and has to be freed in either case. */
int courses_follow(struct courses *courses, const struct series *series, bool durations);
void courses_free(struct courses *courses);

/* In at most FIGURE_WIDTH columns: 12.5k/s, 37.5%, 410 us. */
#define FIGURE_WIDTH 8
void figure_put(struct buf *out, const struct figure *figure, double value);

#endif
