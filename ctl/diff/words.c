#include "ctl/diff/words.h"

#include <inttypes.h>
#include <math.h>

#include "base/units.h"

/* A mean that moved by less is called unchanged, and one that moved by more within noise. */
#define UNCHANGED_WITHIN 0.02

/* Fewer launches do not show what the noise is. */
#define JUDGED_LAUNCHES_MIN 3

static const char *const trait_names[TRAITS] = {
    "grid", "block", "cluster", "registers", "shared memory", "local memory",
};

static double extra_launches(const struct change *change)
{
    return (double)change->pair.kernels[SIDE_RUN]->stats.launches - change->expected_launches;
}

const char *change_verdict(const struct change *change)
{
    if (!pair_is_whole(&change->pair))
        return change->pair.kernels[SIDE_RUN] ? "new" : "vanished";

    double each_ns = change->time.significant_ns + change->shape.significant_ns;
    if (change->count_changed && fabs(change->share.ns) >= fabs(each_ns))
        return extra_launches(change) > 0 ? "more often" : "less often";
    if (change_is_significant(change))
        return each_ns > 0 ? "slower" : "faster";
    if (!change->timed)
        return "untimed";

    double before_ns = change_mean_ns(change, SIDE_BASELINE);
    bool same_time =
        fabs(change_mean_ns(change, SIDE_RUN) - before_ns) <= UNCHANGED_WITHIN * before_ns;
    bool same_count = fabs(extra_launches(change)) <= fmax(0.1 * change->expected_launches, 1);
    if (same_time && same_count)
        return "unchanged";
    bool few = change->pair.kernels[SIDE_RUN]->stats.timed < JUDGED_LAUNCHES_MIN ||
               change->pair.kernels[SIDE_BASELINE]->stats.timed < JUDGED_LAUNCHES_MIN;
    return few ? "too few" : "within noise";
}

static void put_trait(struct buf *out, const struct traits *traits, size_t trait)
{
    const int64_t *value = traits->of[trait];
    if (value[0] < 0) {
        buf_puts(out, "unknown");
    } else if (trait > TRAIT_REGISTERS) {
        units_put_bytes(out, value[0]);
    } else {
        size_t used = value[2] > 1 ? 3 : value[1] > 1 ? 2 : 1;
        for (size_t i = 0; i < used; i++)
            buf_printf(out, "%s%" PRId64, i ? "x" : "", value[i]);
    }
}

static void put_shape(struct buf *out, const struct traits *traits)
{
    size_t start = out->len;
    for (size_t trait = 0; trait < TRAITS; trait++) {
        if (traits->of[trait][0] <= 0 || (trait == TRAIT_CLUSTER && traits->of[trait][0] == 1))
            continue;
        buf_printf(out, "%s%s ", out->len > start ? ", " : "", trait_names[trait]);
        put_trait(out, traits, trait);
    }
    if (out->len == start)
        buf_puts(out, "not recorded");
}

static void put_replacement(struct buf *out, const struct traits traits[SIDES])
{
    const char *separator = "The shape changed: ";
    for (size_t trait = 0; trait < TRAITS; trait++) {
        if (memcmp(traits[SIDE_RUN].of[trait], traits[SIDE_BASELINE].of[trait],
                   sizeof(traits->of[trait])) == 0)
            continue;
        buf_printf(out, "%s%s from ", separator, trait_names[trait]);
        put_trait(out, &traits[SIDE_BASELINE], trait);
        buf_puts(out, " to ");
        put_trait(out, &traits[SIDE_RUN], trait);
        separator = ", ";
    }
}

static void put_reshaping(struct buf *out, const struct reshaping *reshaping)
{
    static const char *const openings[] = {
        [RESHAPING_NEW] = "A shape is new (",
        [RESHAPING_GONE] = "A shape is gone (",
        [RESHAPING_MIX] = "The mix of shapes changed (",
    };
    enum side_name side = reshaping->kind == RESHAPING_GONE ? SIDE_BASELINE : SIDE_RUN;
    if (reshaping->kind == RESHAPING_REPLACED) {
        put_replacement(out, reshaping->traits);
    } else {
        buf_puts(out, openings[reshaping->kind]);
        put_shape(out, &reshaping->traits[side]);
        buf_putc(out, ')');
    }

    if (reshaping->shares[side] < 0.999 || reshaping->kind != RESHAPING_REPLACED) {
        buf_puts(out, ", for ");
        units_put_fraction(out, reshaping->shares[side]);
        buf_puts(out, " of the launches");
    }
    if (reshaping->kind == RESHAPING_MIX) {
        buf_puts(out, " instead of ");
        units_put_fraction(out, reshaping->shares[SIDE_BASELINE]);
    }
    buf_puts(out, ". ");
    if (reshaping->unmatched) {
        units_put_counted(out, (int64_t)reshaping->unmatched, "more shape is", "more shapes are");
        buf_puts(out, " on one side only. ");
    }
}

static void put_time(struct buf *out, const struct change *change)
{
    double launches = (double)change->pair.kernels[SIDE_RUN]->stats.launches;
    double ns = change->time.significant_ns;
    buf_puts(out, "At the same shape, a launch takes ");
    units_put_duration(out, change_whole(fabs(ns) / launches));
    buf_puts(out, ns > 0 ? " more" : " less");
    buf_puts(out, change->despite_tails ? ", the shortest and longest tenth aside. " : ". ");
}

static void put_count(struct buf *out, const struct change *change)
{
    buf_puts(out, "It has ");
    units_put_counted(out, change->pair.kernels[SIDE_RUN]->stats.launches, "launch", "launches");
    buf_puts(out, " where a run of this length had ");
    units_put_count(out, change_whole(change->expected_launches));
    buf_puts(out, ". ");
}

void change_put_explanation(struct buf *out, const struct change *change)
{
    if (!pair_is_whole(&change->pair))
        return;
    size_t start = out->len;
    if (change->time.significant_ns != 0)
        put_time(out, change);
    if (change->reshaping.kind != RESHAPING_NONE)
        put_reshaping(out, &change->reshaping);
    if (change->count_changed)
        put_count(out, change);
    out->len -= out->len > start; /* the last space */
}
