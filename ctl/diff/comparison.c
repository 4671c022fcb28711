#include "ctl/diff/comparison.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "ctl/diff/noise.h"

/* The chance that noise passes any test of a whole comparison. */
#define FALSE_ALARMS 0.01

#define WORST_SHARE_MIN 0.01

static bool is_wanted(const struct pair *pair, const char *wanted)
{
    for (size_t side = 0; wanted && side < SIDES; side++) {
        const struct side_kernel *kernel = pair->kernels[side];
        if (kernel && (strstr(kernel->raw_name, wanted) || strstr(kernel->name, wanted)))
            return true;
    }
    return !wanted;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(round(fabs(change_effect_ns(b))), round(fabs(change_effect_ns(a))));
    if (order == 0)
        order = COMPARE(b->baseline_ns, a->baseline_ns);
    return order ? order : strcmp(pair_kernel(&a->pair)->raw_name, pair_kernel(&b->pair)->raw_name);
}

static int find_changes(struct comparison *comparison, const struct pair *pairs, size_t count,
                        const char *wanted)
{
    /* Kernels that are not wanted count too, so that a filter never changes a verdict. */
    double sigmas = noise_sigmas(FALSE_ALARMS / (CHANGE_TESTS * (double)count));
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        if (!is_wanted(pair, wanted))
            continue;
        struct change *change = &comparison->changes[comparison->count++];
        if (change_find(change, pair, &comparison->scale, sigmas) < 0)
            return -ENOMEM;
        comparison->significant += change_is_significant(change);
        comparison->untimed += !change->timed;
        comparison->baseline_ns += change->baseline_ns;
        comparison->effect_ns += change_effect_ns(change);
        comparison->significant_ns += change_significant_ns(change);
    }
    qsort(comparison->changes, comparison->count, sizeof(*comparison->changes), compare_changes);
    return 0;
}

int comparison_make(struct comparison *comparison, const struct side sides[SIDES],
                    const char *wanted)
{
    *comparison = (struct comparison){0};
    size_t count = 0;
    struct pair *pairs = pairs_make(sides, &count);
    comparison->changes = pairs ? calloc(count + 1, sizeof(*comparison->changes)) : NULL;

    int rc = comparison->changes ? scale_find(&comparison->scale, sides, pairs, count) : -ENOMEM;
    if (rc == 0)
        rc = find_changes(comparison, pairs, count, wanted);
    free(pairs);
    return rc;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes);
}

double comparison_slowdown(const struct comparison *comparison)
{
    if (comparison->baseline_ns > 0)
        return comparison->significant_ns / comparison->baseline_ns;
    return comparison->significant_ns > 0 ? INFINITY : 0;
}

const struct change *comparison_worst(const struct comparison *comparison, double *fraction)
{
    const struct change *worst = NULL;
    double run_ns = comparison->baseline_ns + comparison->effect_ns;
    *fraction = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct change *change = &comparison->changes[i];
        double added_ns = change->time.significant_ns + change->shape.significant_ns;
        double before_ns = change->baseline_ns + change->share.ns; /* for as many launches */
        double now_ns = change->baseline_ns + change_effect_ns(change);
        if (before_ns > 0 && now_ns >= WORST_SHARE_MIN * run_ns &&
            added_ns > *fraction * before_ns) {
            worst = change;
            *fraction = added_ns / before_ns;
        }
    }
    return worst;
}
