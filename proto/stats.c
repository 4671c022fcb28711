#include "proto/stats.h"

#include "base/arith.h"

void stats_free(struct stats *stats)
{
    histogram_free(&stats->durations);
    *stats = (struct stats){0};
}

static inline void add_span(struct stats *stats, int64_t launches, int64_t first_ns, int64_t end_ns)
{
    stats->first_ns = stats->launches ? min_i64(stats->first_ns, first_ns) : first_ns;
    stats->end_ns = max_i64(stats->end_ns, end_ns);
    stats->launches = add_saturated(stats->launches, launches);
}

static inline void add_times(struct stats *stats, int64_t timed, int64_t total_ns, int64_t min_ns,
                             int64_t max_ns)
{
    stats->min_ns = stats->timed ? min_i64(stats->min_ns, min_ns) : min_ns;
    stats->max_ns = max_i64(stats->max_ns, max_ns);
    stats->total_ns = add_saturated(stats->total_ns, total_ns);
    stats->timed = add_saturated(stats->timed, timed);
}

int stats_add(struct stats *stats, const struct launch *launch)
{
    add_span(stats, 1, launch->start_ns, launch_end_ns(launch));
    if (launch->achieved != UNKNOWN) {
        stats->achieved_launches++;
        stats->achieved_sum += launch->achieved;
    }
    if (launch->duration_ns == UNKNOWN)
        return 0;
    add_times(stats, 1, launch->duration_ns, launch->duration_ns, launch->duration_ns);
    return histogram_add(&stats->durations, histogram_bin(launch->duration_ns), 1);
}

int stats_merge(struct stats *into, const struct stats *from)
{
    if (from->launches)
        add_span(into, from->launches, from->first_ns, from->end_ns);
    if (from->timed)
        add_times(into, from->timed, from->total_ns, from->min_ns, from->max_ns);
    into->achieved_launches = add_saturated(into->achieved_launches, from->achieved_launches);
    into->achieved_sum = add_saturated(into->achieved_sum, from->achieved_sum);
    into->theoretical_launches =
        add_saturated(into->theoretical_launches, from->theoretical_launches);
    into->theoretical_sum += from->theoretical_sum;
    return histogram_merge(&into->durations, &from->durations);
}

int64_t stats_total_ns(const struct stats *stats)
{
    bool known = (stats->timed || !stats->launches) && stats->total_ns != INT64_MAX;
    return known ? stats->total_ns : UNKNOWN;
}

int64_t stats_mean_ns(const struct stats *stats)
{
    if (!stats->timed || stats->total_ns == INT64_MAX)
        return UNKNOWN;
    int64_t rest = stats->total_ns % stats->timed;
    return stats->total_ns / stats->timed + (rest >= stats->timed - rest);
}

int64_t stats_min_ns(const struct stats *stats)
{
    return stats->timed ? stats->min_ns : UNKNOWN;
}

int64_t stats_max_ns(const struct stats *stats)
{
    return stats->timed ? stats->max_ns : UNKNOWN;
}

int64_t stats_percentile_ns(const struct stats *stats, int percent)
{
    int64_t middle = histogram_percentile(&stats->durations, percent);
    return middle < 0 ? UNKNOWN : min_i64(max_i64(middle, stats->min_ns), stats->max_ns);
}

double stats_achieved_occupancy(const struct stats *stats)
{
    if (!stats->achieved_launches)
        return UNKNOWN;
    return (double)stats->achieved_sum / ((double)stats->achieved_launches * OCCUPANCY_ONE);
}

double stats_theoretical_occupancy(const struct stats *stats)
{
    if (!stats->theoretical_launches)
        return UNKNOWN;

    /* The last bits of a sum of doubles depend on its order, and an answer must not. */
    double mean = stats->theoretical_sum / (double)stats->theoretical_launches;
    return mean >= 0 && mean < 1 ? (double)(((int64_t)(mean * 2e12) + 1) >> 1) / 1e12 : 1;
}
