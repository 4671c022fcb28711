/* A job repeats itself, so wrong guesses fit fairly well too. The best is believed only if it
 * stands out from the rest or wins a tie, and if it gives both members the same sequence of
 * collectives. */
#include "ctl/stragglers/align.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "ctl/stragglers/guess.h"

#define STANDS_OUT 4.0     /* standard errors */
#define ADVANTAGE_MIN 0.35 /* less can come from how the ranks leave a collective */
#define CLOSER_MIN 0.5
#define CHANCE_SCORE 0.3 /* more than unrelated ends reach */
#define MOSTLY 0.75

enum {
    OVERLAP_MIN = 24, /* or half of the shorter one: a few at the very ends can agree by luck */
    KERNELS_COUNTED = 16,
    KERNELS_TRIED = 2,

    /* Recordings start and stop in the middle of things. */
    BREAKS_FORGIVEN = 2,
    PAIRS_PER_BREAK = 50,
    PAIRS_PER_BREAK_MIN = 5,
};

static bool is_better(const struct fit *a, const struct fit *b)
{
    return a->score - b->score > fmax(STANDS_OUT * hypot(a->error, b->error), ADVANTAGE_MIN);
}

static double total_score(const struct fit *fit)
{
    return fit->score * (double)(fit->overlap - 1);
}

/* A rival that overlaps little has a score too unsure to be held against it. Ranks that never meet
 * can keep pace for a while by luck, which gives more pairs but no closer ones. */
static bool stands_out(const struct guesses *guesses, const struct fit *best)
{
    double scores = 0;
    double pairs = 0;
    for (const struct fit *fit = guesses->fits; fit < guesses->fits + guesses->count; fit++) {
        if (fit == best || 4 * fit->overlap < best->overlap)
            continue;
        if (!is_better(best, fit))
            return false;
        scores += total_score(fit);
        pairs += (double)fit->together - 1;
    }
    if (pairs == 0)
        return is_better(best, &(struct fit){.score = CHANCE_SCORE});
    return total_score(best) / (double)(best->together - 1) > scores / pairs + CLOSER_MIN;
}

static bool mostly_together(const struct fit *fit)
{
    return (double)fit->together >= MOSTLY * (double)fit->overlap;
}

static bool rivals(const struct fit *fit, const struct fit *best)
{
    return mostly_together(fit) && !is_better(best, fit);
}

/* Among guesses that the spacing cannot tell apart, the one in which the clocks agree, or else the
 * one that leaves no collective over. */
static const struct fit *break_tie(const struct fitting *fitting, const struct guesses *guesses,
                                   const struct fit *best)
{
    if (guesses->simultaneous && rivals(guesses->simultaneous, best))
        return guesses->simultaneous;
    if (fitting->ours->count != fitting->theirs->count)
        return NULL;
    for (const struct fit *fit = guesses->fits; fit < guesses->fits + guesses->count; fit++)
        if (fit->anchor.ours == fit->anchor.theirs && rivals(fit, best))
            return fit;
    return NULL;
}

static enum mismatch find_anchor(struct fitting *fitting, struct link *anchor)
{
    struct guesses guesses;
    guesses_make(fitting, &guesses);
    if (guesses.count == 0)
        return MISMATCH_APART;

    const struct fit *best = guesses.fits;
    for (const struct fit *fit = best; fit < guesses.fits + guesses.count; fit++)
        best = fit_assured_score(fit) > fit_assured_score(best) ? fit : best;
    size_t shorter = min_size(fitting->ours->count, fitting->theirs->count);
    bool overlaps = best->overlap >= min_size(OVERLAP_MIN, shorter / 2);
    const struct fit *chosen =
        overlaps && stands_out(&guesses, best) ? best : break_tie(fitting, &guesses, best);
    if (!chosen)
        return overlaps && mostly_together(best) ? MISMATCH_AMBIGUOUS : MISMATCH_APART;
    *anchor = chosen->anchor;
    return MISMATCH_NONE;
}

/* Up to KERNELS_TRIED, the rarest first. None if there is only one. */
static size_t find_rare_kernels(const struct beats *beats, uint32_t *rare)
{
    uint32_t kernels[KERNELS_COUNTED];
    size_t counts[KERNELS_COUNTED] = {0};
    size_t kinds = 0;
    for (size_t i = 0; i < beats->count; i++) {
        size_t kind = 0;
        while (kind < kinds && kernels[kind] != beats->items[i].kernel)
            kind++;
        if (kind == KERNELS_COUNTED)
            continue;
        kinds += kind == kinds;
        kernels[kind] = beats->items[i].kernel;
        counts[kind]++;
    }

    size_t found = 0;
    for (size_t taken = 0; kinds > 1 && taken < kinds && found < KERNELS_TRIED; taken++) {
        size_t rarest = 0;
        for (size_t kind = 1; kind < kinds; kind++)
            rarest = counts[kind] < counts[rarest] ? kind : rarest;
        if (counts[rarest] >= FIT_TOGETHER_MIN && kernel_is_of_group(kernels[rarest]))
            rare[found++] = kernels[rarest];
        counts[rarest] = SIZE_MAX;
    }
    return found;
}

static struct beats select_kernel(const struct beats *beats, uint32_t kernel)
{
    struct beats some = {calloc(beats->count, sizeof(*some.items)), 0};
    for (size_t i = 0; some.items && i < beats->count; i++)
        if (beats->items[i].kernel == kernel)
            some.items[some.count++] = beats->items[i];
    return some;
}

static int32_t index_of_nth(const struct beats *beats, uint32_t kernel, int32_t nth)
{
    int32_t index = 0;
    while (beats->items[index].kernel != kernel || nth-- > 0)
        index++;
    return index;
}

/* Ranks of different subgroups share only a few collectives, which the others drown out. */
static int find_anchor_by_kernel(const struct fitting *whole, uint32_t kernel, struct link *anchor)
{
    struct beats ours = select_kernel(whole->ours, kernel);
    struct beats theirs = select_kernel(whole->theirs, kernel);
    struct fitting fitting = {0};
    int rc = ours.items && theirs.items ? MISMATCH_APART : -ENOMEM;
    if (min_size(ours.count, theirs.count) >= FIT_TOGETHER_MIN)
        rc = fitting_open(&fitting, &ours, &theirs);
    if (rc == 0)
        rc = (int)find_anchor(&fitting, anchor);
    if (rc == MISMATCH_NONE)
        *anchor = (struct link){index_of_nth(whole->ours, kernel, anchor->ours),
                                index_of_nth(whole->theirs, kernel, anchor->theirs)};
    fitting_close(&fitting);
    free(ours.items);
    free(theirs.items);
    return rc;
}

static enum mismatch check_sequence(struct fitting *fitting, struct link anchor, int32_t *partners)
{
    /* That a send ends with its receive does not put two ranks at one place in the program. */
    struct fit fit = fitting_try(fitting, anchor, partners);
    if (fit.in_groups < fitting->together_min && !mostly_together(&fit))
        return MISMATCH_APART;
    if (fit.breaks > min_size(BREAKS_FORGIVEN + fit.together / PAIRS_PER_BREAK,
                              fit.together / PAIRS_PER_BREAK_MIN))
        return MISMATCH_SEQUENCE;

    size_t paired = 0;
    for (size_t i = 0; i < fitting->ours->count; i++)
        paired += partners[i] != NO_PARTNER;
    return paired < fitting->together_min ? MISMATCH_SEQUENCE : MISMATCH_NONE;
}

int align_beats(const struct beats *ours, const struct beats *theirs, int32_t *partners)
{
    struct fitting fitting;
    struct link anchor = {0};
    int rc = fitting_open(&fitting, ours, theirs);
    if (rc == 0)
        rc = (int)find_anchor(&fitting, &anchor);

    uint32_t rare[KERNELS_TRIED];
    size_t rare_count = rc > 0 ? find_rare_kernels(theirs, rare) : 0;
    for (size_t i = 0; rc > 0 && i < rare_count; i++) {
        int outcome = find_anchor_by_kernel(&fitting, rare[i], &anchor);
        rc = outcome <= 0 ? outcome : rc;
    }
    if (rc == MISMATCH_NONE)
        rc = (int)check_sequence(&fitting, anchor, partners);
    fitting_close(&fitting);
    return rc;
}
