#include "ctl/kernel_order.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

static double total_of(const struct stats *stats)
{
    return (double)stats_total_ns(stats);
}

static double launches_of(const struct stats *stats)
{
    return (double)stats->launches;
}

static double mean_of(const struct stats *stats)
{
    return (double)stats_mean_ns(stats);
}

static double min_of(const struct stats *stats)
{
    return (double)stats_min_ns(stats);
}

static double max_of(const struct stats *stats)
{
    return (double)stats_max_ns(stats);
}

static double p50_of(const struct stats *stats)
{
    return (double)stats_percentile_ns(stats, 50);
}

static double p95_of(const struct stats *stats)
{
    return (double)stats_percentile_ns(stats, 95);
}

static double p99_of(const struct stats *stats)
{
    return (double)stats_percentile_ns(stats, 99);
}

/* Low occupancy is what one looks for, so it comes first. */
static const struct kernel_order orders[] = {
    {"total", "total_ns", true, total_of},
    {"launches", "launches", true, launches_of},
    {"mean", "mean_ns", true, mean_of},
    {"min", "min_ns", true, min_of},
    {"max", "max_ns", true, max_of},
    {"p50", "p50_ns", true, p50_of},
    {"p95", "p95_ns", true, p95_of},
    {"p99", "p99_ns", true, p99_of},
    {"occupancy", "theoretical_occupancy", false, stats_theoretical_occupancy},
    {"achieved", "achieved_occupancy", false, stats_achieved_occupancy},
    {"name", "name", false, NULL},
};

const struct kernel_order *kernel_order_named(const char *word)
{
    for (size_t i = 0; word && i < ARRAY_LEN(orders); i++)
        if (strcmp(orders[i].word, word) == 0)
            return &orders[i];
    return &orders[0];
}

static int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strverscmp(a, b);
}

static int break_tie(const struct kernel_total *a, const struct kernel_total *b)
{
    int order = COMPARE(stats_total_ns(&b->stats), stats_total_ns(&a->stats));
    if (order == 0)
        order = COMPARE(b->stats.launches, a->stats.launches);
    if (order == 0)
        order = compare_texts(a->name, b->name);
    if (order == 0)
        order = compare_texts(a->raw_name, b->raw_name);
    return order == 0 ? compare_texts(a->shape, b->shape) : order;
}

static int compare_ranked(const void *a_address, const void *b_address, void *context)
{
    const struct kernel_order *by = context;
    const struct ranked_kernel *a = a_address;
    const struct ranked_kernel *b = b_address;

    int order = by->value_of ? (a->value < 0) - (b->value < 0)
                             : compare_texts(a->total->name, b->total->name);
    if (order == 0)
        order = by->falling ? COMPARE(b->value, a->value) : COMPARE(a->value, b->value);
    return order == 0 ? break_tie(a->total, b->total) : order;
}

struct ranked_kernel *kernel_order_apply(const struct kernel_order *order,
                                         const struct kernel_totals *totals)
{
    size_t count = totals->kernels.count;
    struct ranked_kernel *ranked = calloc(count + 1, sizeof(*ranked));
    if (!ranked)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        ranked[i].total = dict_value(&totals->kernels, i);
        ranked[i].value = order->value_of ? order->value_of(&ranked[i].total->stats) : 0;
    }
    qsort_r(ranked, count, sizeof(*ranked), compare_ranked, (void *)order);
    return ranked;
}
