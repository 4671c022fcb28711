#include "ctl/diff/gate.h"

#include "ctl/output/kernel_name.h"

enum {
    NAME_WIDTH = 80,
};

/* A slowdown of exactly the limit passes, however it was rounded. */
#define ROUNDING 1e-9

static const char *const side_nouns[SIDES] = {"run", "baseline"};

static bool has_durations(const struct comparison *comparison, size_t side)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const struct side_kernel *kernel = comparison->changes[i].pair.kernels[side];
        if (kernel && kernel->stats.timed)
            return true;
    }
    return false;
}

/* A gate must not pass on what it could not look at. */
static int check_judgeable(const struct comparison *comparison, struct error *error)
{
    for (size_t side = 0; side < SIDES; side++)
        if (!has_durations(comparison, side))
            return error_set(
                error, -EINVAL,
                "--fail-over cannot judge: the %s has no selected launch with a duration",
                side_nouns[side]);
    if (comparison->scale.common == 0)
        return error_set(error, -EINVAL, "--fail-over cannot judge: no kernel is on both sides");
    if (comparison->untimed == comparison->count)
        return error_set(error, -EINVAL,
                         "--fail-over cannot judge: no kernel has durations on both sides");
    return 0;
}

static int refuse_kernel(const struct change *change, double fraction, double limit,
                         struct error *error)
{
    struct buf shortened = {0};
    kernel_name_put_short(&shortened, pair_kernel(&change->pair)->name, NAME_WIDTH);
    error_format(error, "a launch of %s takes %.1f%% longer, which is over --fail-over %g",
                 buf_text(&shortened), 100 * fraction, 100 * limit);
    buf_free(&shortened);
    return -ERANGE;
}

int gate_check(const struct comparison *comparison, double limit, struct error *error)
{
    int rc = check_judgeable(comparison, error);
    if (rc < 0)
        return rc;
    double fraction;
    const struct change *worst = comparison_worst(comparison, &fraction);
    if (worst && fraction > limit + ROUNDING)
        return refuse_kernel(worst, fraction, limit, error);

    fraction = comparison_slowdown(comparison);
    if (fraction > limit + ROUNDING && comparison->baseline_ns <= 0)
        return error_set(error, -ERANGE, "all of the time is new, which is over --fail-over %g",
                         100 * limit);
    if (fraction > limit + ROUNDING)
        return error_set(error, -ERANGE,
                         "significant changes add %.1f%% to kernel time, which is over "
                         "--fail-over %g",
                         100 * fraction, 100 * limit);
    return 0;
}
