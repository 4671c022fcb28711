#include "ctl/diff/change.h"

#include <math.h>

#include "ctl/diff/noise.h"
#include "ctl/diff/strata.h"
#include "gpu/collective.h"

/* What clocks, temperature and the timer's tick do to a mean between two healthy runs. No number of
 * launches averages that out. It also exceeds what the histogram's bins can add. */
#define DRIFT 0.02
#define TICK_NS 32

#define TRIM 0.1
#define TRIM_LAUNCHES_MIN 10

struct study {
    struct change *change;
    const struct side *sides;
    struct strata strata;
    double sigmas;
    double launches; /* the run's, of which the timed ones stand for all */
    double timed[SIDES];
    double sharers[SIDES];
};

static double share_of(const struct study *study, const struct stratum *stratum, size_t side)
{
    return (double)stratum->stats[side].timed / study->timed[side];
}

static struct moments moments_in(const struct study *study, const struct stratum *stratum,
                                 size_t side, double trim)
{
    return moments_of(&stratum->stats[side], trim, study->sharers[side]);
}

/* Over the strata that both sides have, of the same shape or of another. Returns the noise. */
static double compare_within(const struct study *study, bool same_shape, double trim, double *ns)
{
    struct estimate estimate = {0};
    double drift_ns = 0;
    for (size_t i = 0; i < study->strata.count; i++) {
        const struct stratum *stratum = &study->strata.items[i];
        if (!stratum_has_both(stratum) || stratum->same_shape != same_shape)
            continue;
        bool enough = stratum->stats[SIDE_RUN].timed >= TRIM_LAUNCHES_MIN &&
                      stratum->stats[SIDE_BASELINE].timed >= TRIM_LAUNCHES_MIN;
        struct moments now = moments_in(study, stratum, SIDE_RUN, enough ? trim : 0);
        struct moments before = moments_in(study, stratum, SIDE_BASELINE, enough ? trim : 0);
        double launches = study->launches * share_of(study, stratum, SIDE_RUN);
        estimate_add(&estimate, launches, now, before);
        drift_ns += launches * fmax(DRIFT * before.mean, TICK_NS);
    }
    *ns = estimate.value;
    return drift_ns > 0 ? hypot(estimate_noise(&estimate, study->sigmas), drift_ns) : INFINITY;
}

/* One stalled launch can hide a slowdown of all the others from the mean, so the middle of the
 * durations gets a test of its own. Returns whether it took that one. */
static bool judge_within(const struct study *study, bool same_shape, struct part *part,
                         double *noise_ns)
{
    *noise_ns = compare_within(study, same_shape, 0, &part->ns);
    if (fabs(part->ns) > *noise_ns) {
        part->significant_ns = part->ns;
        return false;
    }
    double trimmed_ns;
    double trimmed_noise_ns = compare_within(study, same_shape, TRIM, &trimmed_ns);
    part->significant_ns = fabs(trimmed_ns) > trimmed_noise_ns ? trimmed_ns : 0;
    return part->significant_ns != 0;
}

/* A side's launches, had each taken the baseline's mean for its shape where there is one. `range`
 * is how far apart those means lie. */
static struct moments mix_of(const struct study *study, size_t side, double *range)
{
    struct moments mix = {.count = fmax(study->timed[side] / study->sharers[side], 1)};
    double low = INFINITY;
    double high = 0;
    for (size_t i = 0; i < study->strata.count; i++) {
        const struct stratum *stratum = &study->strata.items[i];
        if (!stratum->stats[side].timed)
            continue;
        bool on_both = stratum_has_both(stratum);
        struct moments own = moments_in(study, stratum, on_both ? SIDE_BASELINE : side, 0);
        double share = share_of(study, stratum, side);
        mix.mean += share * own.mean;
        mix.variance += share * (own.mean * own.mean + (on_both ? 0 : own.variance));
        low = fmin(low, own.mean);
        high = fmax(high, own.mean);
    }
    mix.variance = fmax(mix.variance - mix.mean * mix.mean, 0);
    *range = high - low;
    return mix;
}

static struct part judge_mix(const struct study *study)
{
    struct moments mixes[SIDES];
    double missing_ns = 0; /* the missing launches may all have been of one shape */
    for (size_t side = 0; side < SIDES; side++) {
        double range;
        mixes[side] = mix_of(study, side, &range);
        missing_ns += range * fmin(study->sides[side].missing / study->timed[side], 1);
    }

    struct estimate estimate = {0};
    estimate_add(&estimate, 1, mixes[SIDE_RUN], mixes[SIDE_BASELINE]);
    double drift_ns = fmax(DRIFT * mixes[SIDE_BASELINE].mean, TICK_NS);
    double noise_ns = hypot(estimate_noise(&estimate, study->sigmas), drift_ns) + missing_ns;
    double ns = study->launches * estimate.value;
    return (struct part){ns, fabs(estimate.value) > noise_ns ? ns : 0};
}

/* The stratum with the most time among those in which this side has a shape that the other lacks.
 */
static const struct stratum *find_unmatched(const struct study *study, size_t side, size_t *count)
{
    const struct stratum *found = NULL;
    for (size_t i = 0; i < study->strata.count; i++) {
        const struct stratum *stratum = &study->strata.items[i];
        if (stratum->same_shape || !stratum->stats[side].timed)
            continue;
        ++*count;
        if (!found || stratum->stats[side].total_ns > found->stats[side].total_ns)
            found = stratum;
    }
    return found;
}

static const struct stratum *find_most_moved(const struct study *study)
{
    const struct stratum *found = NULL;
    double most_ns = 0;
    for (size_t i = 0; i < study->strata.count; i++) {
        const struct stratum *stratum = &study->strata.items[i];
        double moved = share_of(study, stratum, SIDE_RUN) - share_of(study, stratum, SIDE_BASELINE);
        double ns = fabs(moved) * (double)stats_mean_ns(&stratum->stats[SIDE_BASELINE]);
        if (stratum->same_shape && ns > most_ns) {
            found = stratum;
            most_ns = ns;
        }
    }
    return found;
}

/* A kernel that was compiled anew has its new registers with every grid. */
static void include_rebuilt_alike(const struct study *study, const struct stratum *chosen,
                                  struct reshaping *reshaping)
{
    for (size_t i = 0; i < study->strata.count; i++) {
        const struct stratum *stratum = &study->strata.items[i];
        if (stratum == chosen || stratum->same_shape || !stratum_has_both(stratum) ||
            !strata_built_alike(stratum, chosen))
            continue;
        for (size_t side = 0; side < SIDES; side++)
            reshaping->shares[side] += share_of(study, stratum, side);
        reshaping->unmatched -= SIDES;
    }
}

static struct reshaping describe_shapes(const struct study *study, bool mix_changed)
{
    struct reshaping reshaping = {0};
    const struct stratum *chosen[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        chosen[side] = find_unmatched(study, side, &reshaping.unmatched);

    if (chosen[SIDE_RUN] && stratum_has_both(chosen[SIDE_RUN]))
        chosen[SIDE_BASELINE] = chosen[SIDE_RUN];
    if (chosen[SIDE_RUN])
        reshaping.kind = chosen[SIDE_BASELINE] ? RESHAPING_REPLACED : RESHAPING_NEW;
    else if (chosen[SIDE_BASELINE])
        reshaping.kind = RESHAPING_GONE;
    else if (mix_changed && (chosen[SIDE_RUN] = chosen[SIDE_BASELINE] = find_most_moved(study)))
        reshaping.kind = RESHAPING_MIX;

    for (size_t side = 0; side < SIDES; side++) {
        if (!chosen[side])
            continue;
        reshaping.traits[side] = chosen[side]->traits[side];
        reshaping.shares[side] = share_of(study, chosen[side], side);
        reshaping.unmatched -= !chosen[side]->same_shape;
    }
    if (reshaping.kind == RESHAPING_REPLACED && chosen[SIDE_RUN] == chosen[SIDE_BASELINE])
        include_rebuilt_alike(study, chosen[SIDE_RUN], &reshaping);
    return reshaping;
}

static void split_time_per_launch(const struct study *study)
{
    struct change *change = study->change;
    double rebuilt_noise_ns;
    change->despite_tails = judge_within(study, true, &change->time, &change->time_noise_ns);
    judge_within(study, false, &change->shape, &rebuilt_noise_ns);

    struct part mix = judge_mix(study);
    change->shape.ns += mix.ns;
    change->shape.significant_ns += mix.significant_ns;
    change->reshaping = describe_shapes(study, mix.significant_ns != 0);
}

static int study_launches(struct change *change, const struct side sides[SIDES], double sigmas)
{
    const struct side_kernel *const *kernels = change->pair.kernels;
    struct study study = {.change = change,
                          .sides = sides,
                          .sigmas = sigmas,
                          .launches = (double)kernels[SIDE_RUN]->stats.launches};

    /* All ranks wait in a collective for the same latecomer. */
    bool is_collective = collective_kind(kernels[SIDE_RUN]->name) != COLLECTIVE_NONE;
    for (size_t side = 0; side < SIDES; side++) {
        study.timed[side] = (double)kernels[side]->stats.timed;
        study.sharers[side] = is_collective ? (double)sides[side].processes : 1;
    }

    int rc = strata_make(&change->pair, &study.strata);
    if (rc == 0)
        split_time_per_launch(&study);
    strata_free(&study.strata);
    return rc;
}

int change_find(struct change *change, const struct pair *pair, const struct scale *scale,
                double sigmas)
{
    const struct side_kernel *now = pair->kernels[SIDE_RUN];
    const struct side_kernel *before = pair->kernels[SIDE_BASELINE];
    *change = (struct change){
        .pair = *pair,
        .expected_launches = scale_expected(scale, pair),
        .count_changed = scale_count_changed(scale, pair, sigmas),
        .timed = (!now || now->stats.timed) && (!before || before->stats.timed),
        .time_noise_ns = INFINITY,
    };
    if (!change->timed)
        return 0;

    double mean_ns = change_mean_ns(change, before ? SIDE_BASELINE : SIDE_RUN);
    change->baseline_ns = change->expected_launches * mean_ns;
    change->share.ns = (now ? (double)now->stats.launches * mean_ns : 0) - change->baseline_ns;
    change->share.significant_ns = change->count_changed ? change->share.ns : 0;
    return now && before ? study_launches(change, scale->sides, sigmas) : 0;
}

int64_t change_whole(double value)
{
    return llround(fmax(fmin(value, 9e18), -9e18));
}
