#include "ctl/history/shift.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

enum {
    VALUES_MIN = 12,
    SIDE_MIN = 3,
    STRAYS_ONE_IN = 10,

    /* The least gap between the levels, in median distances from them. A steady drift has 4. */
    GAP_IN_SPREADS = 5,
};

#define CHANGE_MIN 0.02

struct search {
    double *values; /* the known ones */
    size_t count;
    double *scratch;
};

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double sort_for_median(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double median(const struct search *search, size_t first, size_t end)
{
    memcpy(search->scratch, search->values + first, (end - first) * sizeof(double));
    return sort_for_median(search->scratch, end - first);
}

static struct shift levels_around(const struct search *search, size_t at)
{
    return (struct shift){at, median(search, 0, at), median(search, at, search->count)};
}

/* The median of a value and its neighbours, so that a single spike does not draw the split. */
static double smoothed(const struct search *search, size_t at)
{
    size_t first = min_size(max_size(at, 1) - 1, search->count - 3);
    return median(search, first, first + 3);
}

static size_t split_by_squares(const struct search *search)
{
    double total = 0;
    for (size_t i = 0; i < search->count; i++)
        total += smoothed(search, i);

    size_t best = SIDE_MIN;
    double best_score = 0;
    double sum = 0;
    for (size_t at = 1; at + SIDE_MIN <= search->count; at++) {
        sum += smoothed(search, at - 1);
        double left = (double)at;
        double right = (double)(search->count - at);
        double gap = sum / left - (total - sum) / right;
        if (at >= SIDE_MIN && gap * gap * left * right > best_score) {
            best_score = gap * gap * left * right;
            best = at;
        }
    }
    return best;
}

static bool sides_hold(const struct search *search, const struct shift *shift)
{
    size_t strays[2] = {0};
    for (size_t i = 0; i < search->count; i++) {
        bool later = i >= shift->at;
        search->scratch[i] = fabs(search->values[i] - (later ? shift->after : shift->before));
        strays[later] += search->scratch[i] >= fabs(shift->after - shift->before) / 2;
    }
    return strays[0] <= shift->at / STRAYS_ONE_IN &&
           strays[1] <= (search->count - shift->at) / STRAYS_ONE_IN &&
           fabs(shift->after - shift->before) >=
               GAP_IN_SPREADS * sort_for_median(search->scratch, search->count);
}

int shift_find(const double *values, size_t count, struct shift *shift)
{
    struct search search = {.values = calloc(2 * count + 1, sizeof(double))};
    if (!search.values)
        return -ENOMEM;
    search.scratch = search.values + count;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= 0)
            search.values[search.count++] = values[i];

    bool found = search.count >= VALUES_MIN;
    if (found) {
        *shift = levels_around(&search, split_by_squares(&search));
        found = fabs(shift->after - shift->before) > CHANGE_MIN * shift->before &&
                sides_hold(&search, shift);
    }
    for (size_t i = 0; found && i <= shift->at; i++)
        shift->at += values[i] < 0;
    free(search.values);
    return found;
}
