/* What became of one kernel, and how much of that is beyond noise. docs/methods.md has the method.
 *
 * Times are nanoseconds that the run spent more than the baseline would have in a run as long. */
#ifndef CTL_DIFF_CHANGE_H
#define CTL_DIFF_CHANGE_H

#include "ctl/diff/scale.h"

/* How many tests one kernel is put to, at most. */
enum {
    CHANGE_TESTS = 6
};

struct part {
    double ns;
    double significant_ns; /* 0 if it is within noise */
};

/* The largest difference between the shapes of the two sides. */
struct reshaping {
    enum {
        RESHAPING_NONE,
        RESHAPING_REPLACED, /* the baseline's shape gave way to the run's */
        RESHAPING_NEW,      /* only the run has it */
        RESHAPING_GONE,     /* only the baseline has it */
        RESHAPING_MIX,      /* both have it, for different parts of their launches */
    } kind;
    struct traits traits[SIDES];
    double shares[SIDES]; /* of the kernel's timed launches */
    size_t unmatched;     /* how many other shapes only one side has */
};

struct change {
    struct pair pair;
    double expected_launches;
    bool count_changed;

    /* The rest is 0 unless each side that has the kernel has a duration for it. */
    bool timed;
    double baseline_ns; /* what the expected launches would have taken */
    struct part time;   /* launches of the same shape took longer */
    struct part shape;  /* they had other shapes or registers */
    struct part share;  /* there were more of them */

    double time_noise_ns; /* INFINITY: too few launches to tell, or no shape in common */
    bool despite_tails;   /* only without its shortest and longest launches is it significant */
    struct reshaping reshaping;
};

/* A test is passed at `sigmas` standard deviations. Returns 0 or -ENOMEM. */
int change_find(struct change *change, const struct pair *pair, const struct scale *scale,
                double sigmas);

/* The nearest whole number that an int64_t and its negation can hold. */
int64_t change_whole(double value);

static inline double change_effect_ns(const struct change *change)
{
    return change->time.ns + change->shape.ns + change->share.ns;
}

static inline double change_significant_ns(const struct change *change)
{
    return change->time.significant_ns + change->shape.significant_ns +
           change->share.significant_ns;
}

static inline bool change_is_significant(const struct change *change)
{
    return change->count_changed || change->time.significant_ns != 0 ||
           change->shape.significant_ns != 0;
}

/* The mean duration on a side that has one. */
static inline double change_mean_ns(const struct change *change, enum side_name side)
{
    const struct stats *stats = &change->pair.kernels[side]->stats;
    return (double)stats->total_ns / (double)stats->timed;
}

#endif
