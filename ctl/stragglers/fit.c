#include "ctl/stragglers/fit.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"

/* Two ends are together if they differ by less than the sum of these three. */
#define SLACK_NS 5e3
#define SLACK_OF_SPACING 0.02
#define SLACK_OF_TRANSFER 0.1

#define DRIFT_MAX 500e-6   /* the fastest that NTP slews a clock */
#define DRIFT_FOLLOWED 0.5 /* of each difference; the rest is taken for noise */
#define RESOLUTION_NS 1e3  /* many traces have no finer times */

/* A few scores can be alike by luck, so so many more are assumed, with a variance of 1. */
#define SCORES_ASSUMED 4

enum {
    DETOUR_MAX = 64, /* pairs that may be chance, if the order of before them resumes after them */
};

static double mean_spacing_ns(const struct beats *beats)
{
    /* By the median of some runs, so that a long stop does not count. */
    enum {
        RUNS = 9
    };
    size_t length = max_size((beats->count - 1) / RUNS, 1);
    double sorted[RUNS];
    size_t count = 0;
    for (size_t at = 0; count < RUNS && at + length < beats->count; at += length) {
        double spacing =
            (double)(beats->items[at + length].end_ns - beats->items[at].end_ns) / (double)length;
        size_t place = count++;
        for (; place > 0 && sorted[place - 1] > spacing; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = spacing;
    }
    return count ? sorted[count / 2] : 0;
}

int fitting_open(struct fitting *fitting, const struct beats *ours, const struct beats *theirs)
{
    struct link *links = calloc(theirs->count, sizeof(*links));
    size_t shorter = min_size(ours->count, theirs->count);
    double spacing_ns = fmin(mean_spacing_ns(ours), mean_spacing_ns(theirs));
    *fitting = (struct fitting){ours, theirs, SLACK_NS + SLACK_OF_SPACING * spacing_ns,
                                min_size(shorter, FIT_TOGETHER_MIN), links};
    return links ? 0 : -ENOMEM;
}

void fitting_close(struct fitting *fitting)
{
    free(fitting->links);
}

/* How much later our end is than theirs, with both counted from a pair that ended together. */
static double miss_ns(const struct fitting *fitting, struct link from, struct link link)
{
    const struct beat *ours = fitting->ours->items;
    const struct beat *theirs = fitting->theirs->items;
    return (double)(ours[link.ours].end_ns - ours[from.ours].end_ns) -
           (double)(theirs[link.theirs].end_ns - theirs[from.theirs].end_ns);
}

/* The shorter of the two did not wait, so it is the transfer, which ranks finish a little apart. */
static double slack_ns(const struct fitting *fitting, struct link link)
{
    int64_t transfer_ns = min_i64(fitting->ours->items[link.ours].duration_ns,
                                  fitting->theirs->items[link.theirs].duration_ns);
    return fitting->slack_ns + SLACK_OF_TRANSFER * (double)transfer_ns;
}

static bool holds(const struct beats *beats, int32_t index)
{
    return index >= 0 && (size_t)index < beats->count;
}

/* Appends the pairs that end together, going one way from the anchor, and sets `reach` to the last
 * collectives that it looked at. Returns the new count. */
static size_t walk(struct fitting *fitting, struct link anchor, int32_t step, size_t count,
                   struct link *reach)
{
    const struct beat *ours = fitting->ours->items;
    struct link at = {anchor.ours + step, anchor.theirs + step};
    int32_t last = anchor.ours;
    double drift_ns = 0;

    while (holds(fitting->ours, at.ours) && holds(fitting->theirs, at.theirs)) {
        double miss = miss_ns(fitting, anchor, at) - drift_ns;
        double room_ns = DRIFT_MAX * fabs((double)(ours[at.ours].end_ns - ours[last].end_ns));
        struct link next_ours = {at.ours + step, at.theirs};
        struct link next_theirs = {at.ours, at.theirs + step};
        struct link next = miss * step < 0 ? next_ours : next_theirs;

        /* Of collectives in quick succession several are within the slack: take the nearest. */
        bool nearest = !holds(fitting->ours, next.ours) || !holds(fitting->theirs, next.theirs) ||
                       fabs(miss_ns(fitting, anchor, next) - drift_ns) >= fabs(miss);
        if (nearest && fabs(miss) <= slack_ns(fitting, at) &&
            ours[at.ours].kernel == fitting->theirs->items[at.theirs].kernel) {
            fitting->links[count++] = at;
            drift_ns += fmax(-room_ns, fmin(DRIFT_FOLLOWED * miss, room_ns));
            last = at.ours;
            next = (struct link){at.ours + step, at.theirs + step};
        }
        at = next;
    }
    *reach = (struct link){at.ours - step, at.theirs - step};
    return count;
}

static void find_links(struct fitting *fitting, struct fit *fit)
{
    struct link *links = fitting->links;
    struct link first;
    struct link last;
    size_t count = walk(fitting, fit->anchor, -1, 0, &first);
    for (size_t i = 0; i < count / 2; i++) {
        struct link swapped = links[i];
        links[i] = links[count - 1 - i];
        links[count - 1 - i] = swapped;
    }
    links[count++] = fit->anchor;
    fit->together = walk(fitting, fit->anchor, 1, count, &last);
    fit->overlap = 1 + (size_t)min_i64(last.ours - first.ours, last.theirs - first.theirs);
}

/* Each pair scores the logarithm of how much more closely the spacing of its ends from the pair
 * before agrees than it had to. A repeating job also fits one step off, but only to within the
 * jitter of its steps. */
static void score_links(const struct fitting *fitting, struct fit *fit)
{
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < fit->together; i++) {
        struct link link = fitting->links[i];
        fit->in_groups += kernel_is_of_group(fitting->ours->items[link.ours].kernel);
        if (i == 0)
            continue;
        double miss = fabs(miss_ns(fitting, fitting->links[i - 1], link));
        double score = log1p(fitting->slack_ns / (miss + RESOLUTION_NS));
        sum += score;
        squares += score * score;
    }
    double count = (double)max_size(fit->overlap, 2) - 1;
    fit->score = sum / count;
    double scatter = fmax(squares - sum * fit->score, 0) + SCORES_ASSUMED;
    fit->error = sqrt(scatter / (count + SCORES_ASSUMED) / count);
}

/* For the collectives after `from`, up to and with `to`. */
static bool has_hole(const struct beats *beats, int32_t from, int32_t to)
{
    while (from < to)
        if (beats->items[++from].busy_ns == UNKNOWN)
            return true;
    return false;
}

static bool either_has_hole(const struct fitting *fitting, struct link from, struct link to)
{
    return has_hole(fitting->ours, from.ours, to.ours) ||
           has_hole(fitting->theirs, from.theirs, to.theirs);
}

/* Collectives on two streams may end in either order, so only the sum of the kernels is held to.
 * Behind a hole, equal counts prove nothing. */
static bool same_between(const struct fitting *fitting, struct link from, struct link to)
{
    int32_t count = to.ours - from.ours;
    if (count != to.theirs - from.theirs || (count > 1 && either_has_hole(fitting, from, to)))
        return false;
    uint32_t difference = 0;
    for (int32_t i = 1; i <= count; i++)
        difference += fitting->ours->items[from.ours + i].kernel -
                      fitting->theirs->items[from.theirs + i].kernel;
    return difference == 0;
}

static void pair_up(const struct fitting *fitting, struct fit *fit, int32_t *partners)
{
    const struct link *links = fitting->links;
    for (size_t i = 0; i < fitting->ours->count; i++)
        partners[i] = NO_PARTNER;

    for (size_t at = 0, next; at + 1 < fit->together; at = next) {
        size_t end = min_size(at + DETOUR_MAX, fit->together);
        for (next = at + 1; next < end && !same_between(fitting, links[at], links[next]);)
            next++;
        if (next == end) {
            next = at + 1;
            fit->breaks += !either_has_hole(fitting, links[at], links[next]);
            continue;
        }
        for (int32_t i = at ? 1 : 0; i <= links[next].ours - links[at].ours; i++)
            partners[links[at].ours + i] = links[at].theirs + i;
    }
}

struct fit fitting_try(struct fitting *fitting, struct link anchor, int32_t *partners)
{
    struct fit fit = {.anchor = anchor};
    find_links(fitting, &fit);
    score_links(fitting, &fit);
    if (partners)
        pair_up(fitting, &fit, partners);
    return fit;
}
