/* Which ranks are behind in collectives, where their counts can be compared at all. */
#include <stdlib.h>

#include "base/arith.h"
#include "ctl/last/standing.h"

enum {
    /* Ranks of one group can be so far apart with no time between them. */
    COLLECTIVES_IN_FLIGHT = 2,

    /* Collectives come in bursts, at up to about this many times their mean rate. */
    BURSTINESS = 4,
};

static int64_t count_of(const struct standing *rank)
{
    return max_i64(row_number(rank->row, "collectives"), 0);
}

static int64_t signature_of(const struct standing *rank)
{
    return row_number(rank->row, "signature");
}

static int by_kind_and_count(const void *left, const void *right)
{
    const struct standing *a = *(struct standing *const *)left;
    const struct standing *b = *(struct standing *const *)right;
    if (signature_of(a) != signature_of(b))
        return COMPARE(signature_of(a), signature_of(b));
    return count_of(a) != count_of(b) ? COMPARE(count_of(b), count_of(a))
                                      : COMPARE(a->rank, b->rank);
}

/* A rank that lacks many collectives of its own group must have stopped sooner. One that kept going
 * for as long belongs to another. Each length of time is by one clock. */
static bool may_share_group(const struct standing *leader, const struct standing *rank)
{
    double length = (double)row_number(leader->row, "collective_span_ns");
    double sooner = length - (double)row_number(rank->row, "collective_span_ns");
    int64_t lacking = count_of(leader) - count_of(rank);
    return signature_of(leader) == signature_of(rank) &&
           (lacking <= COLLECTIVES_IN_FLIGHT ||
            (double)lacking * length <= BURSTINESS * (double)count_of(leader) * sooner);
}

static enum doubt doubt_of(const struct standing *rank)
{
    if (rank->doubt)
        return rank->doubt;
    if (standing_has(rank, "earlier"))
        return DOUBT_WINDOW;
    bool cannot_send = standing_is(rank, "stopped") || standing_is(rank, "unresponsive");
    return cannot_send || *row_text(rank->row, "missing") ? DOUBT_MISSING : DOUBT_NONE;
}

/* A rank that is still launching cannot be called behind, nor can another be ahead of it. */
static void compare_group(struct standing **group, size_t count)
{
    int64_t usual = count_of(group[(count - 1) / 2]);
    bool at_rest = true;
    for (size_t i = 0; i < count; i++)
        at_rest &= group[i]->settled;

    for (size_t i = 0; i < count; i++) {
        struct standing *rank = group[i];
        if (!rank->settled) {
            rank->doubt = DOUBT_RUNNING;
            continue;
        }
        rank->behind = count_of(group[0]) - count_of(rank);
        if (count_of(rank) < usual)
            rank->oddities |= 1U << ODD_BEHIND;
        else if (count_of(rank) > usual && at_rest)
            rank->oddities |= 1U << ODD_AHEAD;
    }
}

int counts_compare(struct job_standing *job)
{
    struct standing **whole =
        (struct standing **)calloc(job->rank_count, sizeof(struct standing *));
    if (!whole)
        return -ENOMEM;

    bool any = false;
    for (size_t i = 0; i < job->rank_count; i++)
        any |= count_of(job->ranks[i]) > 0 || standing_has(job->ranks[i], "earlier");

    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        struct standing *rank = job->ranks[i];
        rank->doubt = any ? doubt_of(rank) : DOUBT_NONE;
        if (any && !rank->doubt)
            whole[count++] = rank;
    }
    qsort((void *)whole, count, sizeof(struct standing *), by_kind_and_count);

    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && may_share_group(whole[first], whole[end]);)
            end++;
        bool comparable = end - first > 1 && count_of(whole[first]) > 0;
        job->groups += comparable;
        if (comparable)
            compare_group(whole + first, end - first);
        for (size_t i = first; !comparable && i < end; i++)
            whole[i]->doubt = DOUBT_GROUP;
    }
    free((void *)whole);
    return 0;
}
