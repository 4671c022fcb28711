/* Short runs of one member's collectives are slid along the other's. The two places where the
 * spacing of a run agrees best become guesses: the second shows how well a wrong one can fit. */
#include "ctl/stragglers/guess.h"

#include <math.h>

#include "base/arith.h"

enum {
    RUN_LENGTH = 12,
};

static double offset_ns(const struct fitting *fitting, struct link link)
{
    return (double)(fitting->ours->items[link.ours].end_ns -
                    fitting->theirs->items[link.theirs].end_ns);
}

/* For the fit that was tried last, whose links are still there. Clocks drift, so the same fit can
 * come with another offset. */
static bool is_same(const struct fitting *fitting, const struct fit *fit, const struct fit *known)
{
    for (size_t i = 0; i < fit->together; i++)
        if (fitting->links[i].ours == known->anchor.ours &&
            fitting->links[i].theirs == known->anchor.theirs)
            return true;
    return fabs(offset_ns(fitting, fit->anchor) - offset_ns(fitting, known->anchor)) <=
           fitting->slack_ns;
}

/* Returns where it is among the guesses, or NULL if too few ends agree. */
static const struct fit *try_guess(struct fitting *fitting, struct link anchor,
                                   struct guesses *guesses)
{
    struct fit fit = fitting_try(fitting, anchor, NULL);
    if (fit.together < fitting->together_min)
        return NULL;
    struct fit *known = guesses->fits;
    while (known < guesses->fits + guesses->count && !is_same(fitting, &fit, known))
        known++;
    if (known == guesses->fits + guesses->count)
        guesses->fits[guesses->count++] = fit;
    else if (fit_assured_score(&fit) > fit_assured_score(known))
        *known = fit;
    return known;
}

/* The first two that ended together if the clocks are taken at their word. */
static bool find_simultaneous(const struct fitting *fitting, struct link *out)
{
    struct link at = {0, 0};
    while ((size_t)at.ours < fitting->ours->count && (size_t)at.theirs < fitting->theirs->count) {
        double offset = offset_ns(fitting, at);
        if (fabs(offset) <= fitting->slack_ns &&
            fitting->ours->items[at.ours].kernel == fitting->theirs->items[at.theirs].kernel) {
            *out = at;
            return true;
        }
        if (offset < 0)
            at.ours++;
        else
            at.theirs++;
    }
    return false;
}

/* By how much the two differ in their distance from the one before. */
static double spacing_miss_ns(const struct beat *one, const struct beat *other)
{
    if (one->kernel != other->kernel)
        return INFINITY;
    return fabs((double)(one->end_ns - one[-1].end_ns) -
                (double)(other->end_ns - other[-1].end_ns));
}

/* A spacing counts for no more than `cap_ns`, so that a drop within the run does not spoil it. */
static void slide(const struct beat *run, size_t length, const struct beats *along, double cap_ns,
                  const struct beat *places[2])
{
    double costs[2] = {INFINITY, INFINITY};
    for (size_t at = 0; at + length <= along->count; at++) {
        const struct beat *place = &along->items[at];
        double cost = 0;
        for (size_t i = 1; i < length && cost < costs[1]; i++) {
            double miss = spacing_miss_ns(&run[i], &place[i]);
            cost += miss < cap_ns ? miss : cap_ns;
        }
        for (size_t i = 2; i-- > 0 && cost < costs[i];) {
            costs[1] = costs[i];
            places[1] = places[i];
            costs[i] = cost;
            places[i] = place;
        }
    }
}

/* Not every pair of a run need have ended together. */
static size_t surest_in_run(const struct beat *run, const struct beat *place, size_t length)
{
    size_t best = 1;
    for (size_t i = 2; i < length; i++)
        if (spacing_miss_ns(&run[i], &place[i]) < spacing_miss_ns(&run[best], &place[best]))
            best = i;
    return best;
}

/* The runs are from the shorter one, and include its two ends, so some lie in any overlap. */
void guesses_make(struct fitting *fitting, struct guesses *out)
{
    const struct beats *ours = fitting->ours;
    const struct beats *theirs = fitting->theirs;
    const struct beats *runs = ours->count < theirs->count ? ours : theirs;
    const struct beats *along = runs == ours ? theirs : ours;
    size_t length = min_size(max_size(runs->count / 2, fitting->together_min), RUN_LENGTH);

    out->count = 0;
    try_guess(fitting, (struct link){0, 0}, out);
    try_guess(fitting, (struct link){(int32_t)ours->count - 1, (int32_t)theirs->count - 1}, out);
    for (size_t probe = 0; probe < GUESS_PROBES; probe++) {
        const struct beat *run = &runs->items[probe * (runs->count - length) / (GUESS_PROBES - 1)];
        const struct beat *places[2] = {NULL, NULL};
        slide(run, length, along, fitting->slack_ns, places);
        for (size_t i = 0; i < 2 && places[i]; i++) {
            size_t at = surest_in_run(run, places[i], length);
            int32_t one = (int32_t)(&run[at] - runs->items);
            int32_t other = (int32_t)(&places[i][at] - along->items);
            try_guess(fitting, runs == ours ? (struct link){one, other} : (struct link){other, one},
                      out);
        }
    }

    struct link anchor;
    out->simultaneous =
        find_simultaneous(fitting, &anchor) ? try_guess(fitting, anchor, out) : NULL;
}
