/* A collective ends for all at once, so whoever spent least time in it came last. A member's delay
 * is how much less time it spent in all of them than a typical member did. That is a net figure on
 * purpose: ranks that take turns come out even, and so does one that is late at one collective only
 * because it waited for a straggler at another. */
#include "ctl/stragglers/lateness.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/stragglers/fit.h"

#define DELAY_SHARE_MIN 0.03 /* of its time. GPUs of one model differ by less */
#define OWN_SHARE_MIN 0.02
#define PRESENCE_MIN 0.9 /* of the median, for the typical member */
#define QUARTILE 0.6745  /* of a normal distribution, in standard deviations */
#define OUTLIER 4.0      /* the same */
#define PLAIN_SHARE 0.2  /* a delay that is no part of any healthy spread */

enum {
    SPREAD_MEMBERS_MIN = 8,
};

/* The smaller a delay, the surer it must be. `chance` is for any member of a healthy group. */
static const struct {
    double share;
    double chance;
} standards[] = {{PLAIN_SHARE, 5e-3}, {0.06, 2e-4}, {DELAY_SHARE_MIN, 1e-5}};

/* Neighbouring collectives are not independent, so sums over stretches are tested. */
static const size_t batch_counts[] = {5, 10, 20};

struct record {
    const struct seat *seat;
    double lead_ns;  /* over each round's median duration, added up */
    double lateness; /* its places in the order of arrival, from their mean */
    double variance; /* of that, if the order is random */
};

struct arrival {
    int64_t duration_ns;
    struct record *record;
};

static const struct beat *beat_of(const struct seat *seat, size_t round)
{
    int32_t index = seat->partners[round];
    return index == NO_PARTNER ? NULL : &seat->member->beats.items[index];
}

static int by_duration(const void *a, const void *b)
{
    return COMPARE(((const struct arrival *)a)->duration_ns,
                   ((const struct arrival *)b)->duration_ns);
}

static void note_beat(struct member *member, const struct beat *beat, int64_t longest_ns)
{
    struct lateness *lateness = &member->lateness;
    if (lateness->matched++ == 0)
        lateness->since_ns = beat->end_ns - beat->duration_ns;
    lateness->until_ns = beat->end_ns;
    lateness->span_ns =
        add_saturated(lateness->span_ns,
                      beat == member->beats.items ? longest_ns : beat->end_ns - beat[-1].end_ns);
}

static void judge_round(struct record *records, size_t count, size_t round,
                        struct arrival *arrivals)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        const struct beat *beat = beat_of(records[i].seat, round);
        if (beat)
            arrivals[present++] = (struct arrival){beat->duration_ns, &records[i]};
    }
    if (present < 2)
        return;
    qsort(arrivals, present, sizeof(*arrivals), by_duration);

    int64_t median_ns = arrivals[present / 2].duration_ns;
    for (size_t i = 0, tie = 0, tie_end = 0; i < present; i++) {
        if (i == tie_end)
            for (tie = i; tie_end < present && by_duration(&arrivals[tie_end], &arrivals[i]) == 0;)
                tie_end++;
        struct record *record = arrivals[i].record;
        struct member *member = record->seat->member;
        record->lead_ns += (double)(median_ns - arrivals[i].duration_ns);
        record->lateness += ((double)present - (double)(tie + tie_end)) / 2;
        record->variance += (double)(present * present - 1) / 12;

        note_beat(member, beat_of(record->seat, round), arrivals[present - 1].duration_ns);
        member->lateness.times_last += tie_end == 1;
        member->lateness.waited_ns = add_saturated(
            member->lateness.waited_ns, arrivals[i].duration_ns - arrivals[0].duration_ns);
    }
}

static int64_t matched_of(const struct record *record)
{
    return record->seat->member->lateness.matched;
}

static double mean_lead_ns(const struct record *record)
{
    return record->lead_ns / (double)max_i64(matched_of(record), 1);
}

static int by_presence(const void *a, const void *b)
{
    return COMPARE(matched_of(b), matched_of(a));
}

static int by_lead(const void *a, const void *b)
{
    return COMPARE(mean_lead_ns(a), mean_lead_ns(b));
}

static double normal_tail(double z)
{
    return erfc(z / M_SQRT2) / 2;
}

/* Student's t over the sums of batches, by Wallace's approximation. */
static double chance_of_batches(const double *delays, size_t count, size_t batches)
{
    batches = min_size(batches, count);
    double sum = 0;
    double squares = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        size_t first = batch * count / batches;
        size_t end = (batch + 1) * count / batches;
        double mean = 0;
        for (size_t i = first; i < end; i++)
            mean += delays[i] / (double)(end - first);
        sum += mean;
        squares += mean * mean;
    }
    if (batches < FIT_BEATS_MIN || sum <= 0)
        return 1;

    double freedom = (double)batches - 1;
    double explained = sum * sum / (double)batches;
    double ratio = explained / fmax(squares - explained, 1);
    return normal_tail(sqrt(freedom * log1p(ratio)) * (8 * freedom + 1) / (8 * freedom + 3));
}

/* By the size of the delays, or by the order of arrival, which one huge delay does not upset. */
static double chance_of(const struct record *record, const double *delays, size_t count)
{
    double chance = normal_tail((record->lateness - 0.5) / sqrt(fmax(record->variance, 1)));
    size_t tests = 1; /* with few rounds, the finer divisions are all the same one */
    while (tests < ARRAY_LEN(batch_counts) && batch_counts[tests - 1] < count)
        tests++;
    for (size_t i = 0; i < tests; i++)
        chance = fmin(chance, (double)tests * chance_of_batches(delays, count, batch_counts[i]));
    return chance;
}

/* Returns the number of rounds that both took part in, whose differences are put in `delays`. */
static size_t compare(const struct seat *seat, const struct seat *typical, size_t rounds,
                      double *delays)
{
    struct lateness *lateness = &seat->member->lateness;
    size_t count = 0;
    size_t accounted = 0;
    for (size_t round = 0; round < rounds; round++) {
        const struct beat *own = beat_of(seat, round);
        const struct beat *usual = beat_of(typical, round);
        if (!own || !usual)
            continue;
        int64_t delay_ns = usual->duration_ns - own->duration_ns;
        delays[count++] = (double)delay_ns;
        lateness->delay_ns = add_saturated(lateness->delay_ns, delay_ns);
        if (own->busy_ns < 0 || own->idle_ns < 0 || usual->busy_ns < 0 || usual->idle_ns < 0)
            continue;
        accounted++;
        lateness->busy_ns = add_saturated(lateness->busy_ns, own->busy_ns);
        if (delay_ns <= 0)
            continue;
        lateness->extra_busy_ns =
            add_saturated(lateness->extra_busy_ns, own->busy_ns - usual->busy_ns);
        lateness->extra_idle_ns =
            add_saturated(lateness->extra_idle_ns, own->idle_ns - usual->idle_ns);
    }
    lateness->accounted = 2 * accounted > count;
    lateness->delay_ns = max_i64(lateness->delay_ns, 0);
    return count;
}

/* Where collectives overlap with compute, a rank that falls a little behind is late by that much to
 * every one that follows in the step. What counts is how far it fell behind. */
static bool loses_little(const struct lateness *lateness)
{
    double own_ns = (double)lateness->extra_busy_ns + (double)lateness->extra_idle_ns;
    return lateness->accounted && own_ns < OWN_SHARE_MIN * (double)lateness->span_ns;
}

static bool meets_a_standard(const struct lateness *lateness, double chance, double spread_ns)
{
    double share = (double)lateness->delay_ns / (double)max_i64(lateness->span_ns, 1);
    bool is_outlier = (double)lateness->delay_ns >= OUTLIER * spread_ns * (double)lateness->matched;
    if (share < PLAIN_SHARE && (!is_outlier || loses_little(lateness)))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(standards); i++)
        if (share >= standards[i].share && chance < standards[i].chance)
            return true;
    return false;
}

static void judge_members(struct record *records, size_t count, size_t rounds, double *delays)
{
    qsort(records, count, sizeof(*records), by_presence);
    size_t regulars = 1;
    while (regulars < count && (double)matched_of(&records[regulars]) >=
                                   PRESENCE_MIN * (double)matched_of(&records[count / 2]))
        regulars++;
    qsort(records, regulars, sizeof(*records), by_lead);

    /* Among many healthy GPUs some are always the slowest. Their spread is measured on the early
     * side, where stragglers do not add to it. */
    const struct record *typical = &records[(regulars - 1) / 2];
    double spread_ns = 0;
    if (regulars >= SPREAD_MEMBERS_MIN)
        spread_ns = (mean_lead_ns(typical) - mean_lead_ns(&records[regulars / 4])) / QUARTILE;

    for (const struct record *record = records; record < records + count; record++) {
        struct lateness *lateness = &record->seat->member->lateness;
        size_t shared = compare(record->seat, typical->seat, rounds, delays);
        double chance = (double)count * chance_of(record, delays, shared);
        lateness->straggler = meets_a_standard(lateness, chance, spread_ns);
        if (shared == 0)
            *lateness = (struct lateness){0};
    }
}

int lateness_judge(const struct seat *seats, size_t count, size_t rounds)
{
    struct record *records = calloc(count, sizeof(*records));
    struct arrival *arrivals = calloc(count, sizeof(*arrivals));
    double *delays = calloc(rounds, sizeof(*delays));
    int rc = records && arrivals && delays ? 0 : -ENOMEM;
    if (rc == 0) {
        for (size_t i = 0; i < count; i++)
            records[i].seat = &seats[i];
        for (size_t round = 0; round < rounds; round++)
            judge_round(records, count, round, arrivals);
        judge_members(records, count, rounds, delays);
    }
    free(delays);
    free(arrivals);
    free(records);
    return rc;
}
