#include "ctl/stragglers/groups.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "ctl/output/row.h"
#include "ctl/stragglers/align.h"
#include "ctl/stragglers/lateness.h"
#include "ctl/stragglers/speed.h"

/* Trying every member against every other would take a large job minutes. */
enum {
    LEADERS_TRIED_ON_ALL = 4,
    NEIGHBOURS = 15, /* on either side, for later leaders: subgroups are runs of ranks */
    LONE_LEADERS_MAX = 32,
};

struct candidate {
    struct member *member;
    size_t index;
    size_t unusual; /* how far its count of collectives is from the median */
    bool has_holes;
};

struct grouping {
    struct member *const *members;
    size_t count;
    bool *open;         /* it can be aligned, is in no group, and has not led */
    struct seat *seats; /* by member, in the group that is forming */
    size_t rounds;      /* its leader's collectives */
    size_t groups;
};

static enum mismatch find_obstacle(const struct member *member)
{
    if (member->beats.count >= FIT_BEATS_MIN)
        return MISMATCH_NONE;
    if (row_number(member->about, "collectives") <= 0)
        return MISMATCH_NO_COLLECTIVES;
    if (row_number(member->about, "timed_collectives") <= 0)
        return MISMATCH_UNTIMED;
    if (member->shed)
        return MISMATCH_SHED;
    return member->beats.items ? MISMATCH_TOO_FEW : MISMATCH_ALONE;
}

static int by_count(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->member->beats.count,
                   ((const struct candidate *)b)->member->beats.count);
}

/* What the leader lacks is lost to its whole group, so the most ordinary member leads. */
static int by_fitness_to_lead(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->has_holes != b->has_holes)
        return COMPARE(a->has_holes, b->has_holes);
    return a->unusual != b->unusual ? COMPARE(a->unusual, b->unusual) : COMPARE(a->index, b->index);
}

static size_t list_leaders(struct grouping *grouping, struct candidate *leaders)
{
    size_t count = 0;
    for (size_t i = 0; i < grouping->count; i++) {
        struct member *member = grouping->members[i];
        member->mismatch = find_obstacle(member);
        grouping->open[i] = member->mismatch == MISMATCH_NONE;
        if (!grouping->open[i])
            continue;
        member->mismatch = MISMATCH_ALONE;
        leaders[count++] =
            (struct candidate){member, i, .has_holes = row_flag(member->about, "has_holes")};
    }
    qsort(leaders, count, sizeof(*leaders), by_count);
    for (size_t i = 0; i < count; i++) {
        size_t own = leaders[i].member->beats.count;
        size_t median = leaders[count / 2].member->beats.count;
        leaders[i].unusual = max_size(own, median) - min_size(own, median);
    }
    qsort(leaders, count, sizeof(*leaders), by_fitness_to_lead);
    return count;
}

static void note_mismatch(struct member *member, int mismatch)
{
    if (mismatch > (int)member->mismatch)
        member->mismatch = (enum mismatch)mismatch;
}

/* Stages of a pipeline keep step without meeting, and the lag between them looks like one between
 * clocks. Nor are they meant to take equally long. */
static bool are_stages(const struct member *a, const struct member *b)
{
    size_t sends = 0;
    for (size_t i = 0; i < b->beats.count; i++)
        sends += !kernel_is_of_group(b->beats.items[i].kernel);
    return 2 * sends > b->beats.count && a->work.count && b->work.count &&
           !speed_is_comparable(&a->work, &b->work);
}

/* Seats the member if it matches the host, who has a seat. */
static int invite(struct grouping *grouping, const struct seat *host, size_t index)
{
    struct member *member = grouping->members[index];
    const struct beats *beats = &host->member->beats;
    int32_t *direct = calloc(beats->count, sizeof(*direct));
    int32_t *partners = calloc(grouping->rounds, sizeof(*partners));
    int rc = direct && partners ? MISMATCH_STAGES : -ENOMEM;
    if (rc > 0 && !are_stages(host->member, member))
        rc = align_beats(beats, &member->beats, direct);
    if (rc == MISMATCH_NONE) {
        for (size_t i = 0; i < grouping->rounds; i++)
            partners[i] = host->partners[i] == NO_PARTNER ? NO_PARTNER : direct[host->partners[i]];
        grouping->seats[index] = (struct seat){member, partners};
        grouping->open[index] = false;
    } else {
        note_mismatch(host->member, rc);
        note_mismatch(member, rc);
        free(partners);
    }
    free(direct);
    return rc < 0 ? rc : 0;
}

/* With tensor and data parallelism most ranks share no collective with the leader, but each shares
 * some with a neighbour who does. So the group spreads from each seat to the ranks beside it. */
static int invite_neighbours(struct grouping *grouping, size_t leader, bool upwards)
{
    int rc = 0;
    for (size_t i = 1; rc == 0 && i < grouping->count; i++) {
        size_t guest = upwards ? i : grouping->count - 1 - i;
        size_t host = upwards ? guest - 1 : guest + 1;
        if (grouping->open[guest] && grouping->seats[host].member && host != leader)
            rc = invite(grouping, &grouping->seats[host], guest);
    }
    return rc;
}

static int fill_seats(struct grouping *grouping, size_t index, size_t reach)
{
    struct seat *seat = &grouping->seats[index];
    grouping->rounds = grouping->members[index]->beats.count;
    grouping->open[index] = false;
    *seat = (struct seat){grouping->members[index], calloc(grouping->rounds, sizeof(int32_t))};
    int rc = seat->partners ? 0 : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < grouping->rounds; i++)
        seat->partners[i] = (int32_t)i;

    size_t end = min_size(index + reach + 1, grouping->count);
    for (size_t i = index - min_size(index, reach); rc == 0 && i < end; i++)
        rc = grouping->open[i] ? invite(grouping, seat, i) : 0;
    if (rc == 0)
        rc = invite_neighbours(grouping, index, true);
    return rc < 0 ? rc : invite_neighbours(grouping, index, false);
}

/* Returns 1 if the leader found a group, 0 if not, or -ENOMEM. */
static int lead(struct grouping *grouping, size_t index, size_t reach)
{
    struct seat *seats = grouping->seats;
    int rc = fill_seats(grouping, index, reach);
    size_t seated = 0;
    for (size_t i = 0; i < grouping->count; i++)
        if (seats[i].member)
            seats[seated++] = seats[i];

    bool found = rc == 0 && seated > 1;
    grouping->groups += found;
    if (found)
        rc = lateness_judge(seats, seated, grouping->rounds);
    for (size_t i = 0; i < seated; i++) {
        struct member *member = seats[i].member;
        member->group = member->lateness.matched ? grouping->groups : 0;
        if (found)
            member->mismatch = member->group ? MISMATCH_NONE : MISMATCH_APART;
        free(seats[i].partners);
    }
    memset(seats, 0, grouping->count * sizeof(*seats));
    return rc < 0 ? rc : found;
}

int groups_find(struct member *const *members, size_t count)
{
    struct grouping grouping = {
        members, count, calloc(count + 1, sizeof(bool)), calloc(count + 1, sizeof(struct seat)),
        0,       0};
    struct candidate *leaders = calloc(count + 1, sizeof(*leaders));
    int rc = grouping.open && grouping.seats && leaders ? 0 : -ENOMEM;
    size_t leader_count = rc == 0 ? list_leaders(&grouping, leaders) : 0;

    size_t led = 0;
    size_t lone = 0;
    for (size_t i = 0; rc >= 0 && i < leader_count && lone < LONE_LEADERS_MAX; i++) {
        if (!grouping.open[leaders[i].index])
            continue;
        rc = lead(&grouping, leaders[i].index, led++ < LEADERS_TRIED_ON_ALL ? count : NEIGHBOURS);
        lone += rc == 0;
    }
    free(leaders);
    free(grouping.seats);
    free(grouping.open);
    return rc < 0 ? rc : (int)grouping.groups;
}
