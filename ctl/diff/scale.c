#include "ctl/diff/scale.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"

/* A kernel with fewer launches in a process has that much less of a vote. */
#define FULL_VOTE_LAUNCHES 32

/* A count that drifts by less than this part of itself has not changed. */
#define COUNT_DRIFT 0.02

struct vote {
    double value;
    double weight;
};

static int compare_votes(const void *left, const void *right)
{
    return COMPARE(((const struct vote *)left)->value, ((const struct vote *)right)->value);
}

/* Where the votes are split evenly between two values, the one nearer to 1. */
static double quantile_of(struct vote *votes, size_t count, double fraction)
{
    qsort(votes, count, sizeof(*votes), compare_votes);
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += fraction * votes[i].weight;

    size_t at = 0;
    for (; at + 1 < count; at++) {
        left -= votes[at].weight;
        if (left < 0 || (left == 0 && votes[at].value * votes[at + 1].value >= 1))
            break;
    }
    return votes[at].value;
}

static double launches_of(const struct pair *pair, enum side_name side)
{
    return pair->kernels[side] ? (double)pair->kernels[side]->stats.launches : 0;
}

static double fewest_in_a_process(const struct side sides[SIDES], const struct pair *pair)
{
    return fmin(launches_of(pair, SIDE_RUN) / (double)sides[SIDE_RUN].processes,
                launches_of(pair, SIDE_BASELINE) / (double)sides[SIDE_BASELINE].processes);
}

int scale_find(struct scale *scale, const struct side sides[SIDES], const struct pair *pairs,
               size_t count)
{
    *scale = (struct scale){
        .sides = sides,
        .factor = (double)sides[SIDE_RUN].launches / (double)sides[SIDE_BASELINE].launches,
        .steps = INFINITY,
    };
    struct vote *ratios = calloc(2 * count + 1, sizeof(*ratios));
    if (!ratios)
        return -ENOMEM;

    struct vote *counts = ratios + count;
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        if (!pair_is_whole(pair))
            continue;
        double fewest = fewest_in_a_process(sides, pair);
        double weight = fmin(fewest, FULL_VOTE_LAUNCHES);
        counts[scale->common] = (struct vote){fewest, weight};
        ratios[scale->common++] =
            (struct vote){launches_of(pair, SIDE_RUN) / launches_of(pair, SIDE_BASELINE), weight};
    }
    if (scale->common) {
        scale->factor = quantile_of(ratios, scale->common, 0.5);
        scale->steps = quantile_of(counts, scale->common, 0.25);
    }
    free(ratios);
    return 0;
}

/* The longer side tells: in a short one, start-up may be most of the time. */
static bool is_brief(const struct scale *scale, const struct pair *pair)
{
    enum side_name longer = scale->factor > 1 ? SIDE_RUN : SIDE_BASELINE;
    return pair_is_whole(pair) &&
           side_kernel_is_brief(&scale->sides[longer], pair->kernels[longer]);
}

double scale_expected(const struct scale *scale, const struct pair *pair)
{
    double before = launches_of(pair, SIDE_BASELINE);
    double scaled = before * scale->factor;
    if (!is_brief(scale, pair))
        return scaled;

    /* Work that a process does once grows with the processes, and not with the steps. */
    double once = before * (double)scale->sides[SIDE_RUN].processes /
                  (double)scale->sides[SIDE_BASELINE].processes;
    return fmin(fmax(launches_of(pair, SIDE_RUN), fmin(once, scaled)), fmax(once, scaled));
}

/* The most that missing launches can move a count: they may all be of this kernel, or all of those
 * that gave the factor. */
static double missing_reach(const struct scale *scale, double count)
{
    const struct side *run = &scale->sides[SIDE_RUN];
    const struct side *baseline = &scale->sides[SIDE_BASELINE];
    double lost_share =
        run->missing / (double)run->launches + baseline->missing / (double)baseline->launches;
    return fmax(run->missing + scale->factor * baseline->missing, lost_share * count);
}

bool scale_count_changed(const struct scale *scale, const struct pair *pair, double sigmas)
{
    double now = launches_of(pair, SIDE_RUN);
    double before = launches_of(pair, SIDE_BASELINE);
    double expected = scale_expected(scale, pair);

    /* Where n launches are due, chance gives none once in e^n times. */
    double due_min = sigmas * sigmas / 2;
    if (before == 0)
        return now / scale->factor - scale->sides[SIDE_BASELINE].missing >= due_min;
    if (now == 0)
        return expected - scale->sides[SIDE_RUN].missing >= due_min;

    /* Launches fall on either side by chance, and a window can cut a step at each end. */
    double chance = sigmas * sqrt((now + before) * scale->factor);
    double edges = fmin(now, expected) * fmax(2 / scale->steps, COUNT_DRIFT);
    return fabs(now - expected) > hypot(chance, edges) + missing_reach(scale, fmax(now, expected));
}
