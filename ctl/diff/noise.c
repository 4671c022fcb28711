#include "ctl/diff/noise.h"

#include <math.h>

/* Of the mean. Bins are too wide to show less, and a few equal durations are not proof of none. */
#define DEVIATION_MIN 0.005

#define FREEDOM_MIN 1.9

static double value_of(const struct stats *stats, size_t index)
{
    double middle = (double)histogram_middle(stats->durations.entries[index].bin);
    return fmin(fmax(middle, (double)stats->min_ns), (double)stats->max_ns);
}

/* The duration that `rank` launches are shorter than. */
static double value_at(const struct stats *stats, double rank)
{
    size_t i = 0;
    for (; i + 1 < stats->durations.count; i++) {
        rank -= (double)stats->durations.entries[i].count;
        if (rank < 0)
            break;
    }
    return value_of(stats, i);
}

/* Yuen's: the trimmed mean varies as the durations do when their tails are moved in to the cuts. */
struct moments moments_of(const struct stats *stats, double trim, double sharers)
{
    double count = (double)stats->timed;
    struct moments moments = {(double)stats->total_ns / count, 0, fmax(count / sharers, 1)};
    if (stats->durations.count == 0)
        return moments;

    double low = value_at(stats, trim * count);
    double high = value_at(stats, count - trim * count - 0.5);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < stats->durations.count; i++) {
        double above = fmin(fmax(value_of(stats, i), low), high) - low;
        sum += above * (double)stats->durations.entries[i].count;
        squares += above * above * (double)stats->durations.entries[i].count;
    }

    double kept = 1 - 2 * trim;
    if (trim > 0)
        moments.mean = low + fmax(sum / count - trim * (high - low), 0) / kept;
    double variance = fmax(squares - sum * sum / count, 0) / fmax(count - 1, 1);
    moments.variance = fmax(variance / (kept * kept), pow(DEVIATION_MIN * moments.mean, 2));
    return moments;
}

static void add_variance(struct estimate *estimate, double variance, double count)
{
    estimate->variance += variance;
    estimate->unsteadiness += variance * variance / fmax(count - 1, 1);
}

void estimate_add(struct estimate *estimate, double weight, struct moments a, struct moments b)
{
    double difference = weight * (a.mean - b.mean);
    estimate->value += difference;

    /* Two single launches show no spread but their own difference. */
    double freedom = a.count + b.count - 2;
    if (freedom < 1) {
        add_variance(estimate, difference * difference, 1);
        return;
    }

    /* A small set that happens to lack the long launches of a large one looks steadier than it
     * is, so neither counts as steadier than the two together. */
    double pooled = (a.variance * (a.count - 1) + b.variance * (b.count - 1)) / freedom;
    add_variance(estimate, weight * weight * fmax(a.variance, pooled) / a.count, a.count);
    add_variance(estimate, weight * weight * fmax(b.variance, pooled) / b.count, b.count);
}

/* Student's t from the normal quantile, by Peizer and Pratt's approximation. With few degrees of
 * freedom that errs on the high side. */
double estimate_noise(const struct estimate *estimate, double sigmas)
{
    if (estimate->unsteadiness <= 0)
        return sigmas * sqrt(estimate->variance);
    double freedom = estimate->variance * estimate->variance / estimate->unsteadiness;
    if (freedom < FREEDOM_MIN)
        return INFINITY;

    double ratio = sigmas / (freedom - 2.0 / 3 + 0.1 / freedom);
    double t_squared = freedom * expm1(ratio * ratio * (freedom - 5.0 / 6));
    return sqrt(t_squared * estimate->variance);
}

double noise_sigmas(double probability)
{
    double low = 0;
    double high = 40;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        if (erfc(middle / M_SQRT2) > probability)
            low = middle;
        else
            high = middle;
    }
    return high;
}
