/* Which ranks stand out by their state, by when they fell silent, or by their last kernel. */
#include <stdlib.h>

#include "base/arith.h"
#include "ctl/last/standing.h"

/* --until cuts each host at its own clock's time, and so long a rest outlasts their difference. */
#define QUIET_ACROSS_HOSTS_NS NS_PER_MINUTE

typedef int64_t measure_fn(const struct standing *rank);

/* Of the ranks for which the measure is known. With an even number of them there are two. */
struct middle {
    int64_t lower;
    int64_t upper;
};

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static struct middle middle_of(const struct job_standing *job, measure_fn *measure, int64_t *room)
{
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        room[count] = measure(job->ranks[i]);
        count += room[count] != UNKNOWN;
    }
    qsort(room, count, sizeof(*room), by_value);
    return count ? (struct middle){room[(count - 1) / 2], room[count / 2]}
                 : (struct middle){UNKNOWN, UNKNOWN};
}

static int64_t end_of_process(const struct standing *rank)
{
    return rank->ended_ns;
}

/* The last kernel before a hole may not have been the last. */
static int64_t end_of_work(const struct standing *rank)
{
    return *row_text(rank->row, "hole") ? UNKNOWN : rank->last_end_ns;
}

static int64_t length_of_work(const struct standing *rank)
{
    int64_t first_ns = row_number(rank->row, "first_ns");
    int64_t end_ns = row_number(rank->row, "last_end_ns");
    return first_ns == UNKNOWN || end_ns < first_ns ? UNKNOWN : end_ns - first_ns;
}

static size_t count_state(const struct job_standing *job, const char *state)
{
    size_t count = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        count += standing_is(job->ranks[i], state);
    return count;
}

static void find_settled(struct job_standing *job)
{
    bool one_host = true;
    for (size_t i = 1; i < job->rank_count; i++)
        one_host &=
            !strcmp(row_text(job->ranks[i]->row, "host"), row_text(job->ranks[0]->row, "host")) &&
            !standing_is(job->ranks[i], "imported");

    for (size_t i = 0; i < job->rank_count; i++) {
        struct standing *rank = job->ranks[i];
        bool later = standing_has(rank, "later");
        bool over = standing_is(rank, "ended") || standing_is(rank, "imported");
        int64_t quiet_ns = later && !one_host ? QUIET_ACROSS_HOSTS_NS : QUIET_NS;
        rank->settled = (over && !later) || row_number(rank->row, "silent_ns") >= quiet_ns;
    }
}

static void find_by_state(struct job_standing *job, int64_t *room)
{
    size_t half = job->rank_count / 2;
    size_t vanished = count_state(job, "no_goodbye");
    size_t gone = vanished + count_state(job, "ended");
    size_t stopped = count_state(job, "stopped");
    size_t unresponsive = count_state(job, "unresponsive");
    int64_t usual_ns = middle_of(job, end_of_process, room).upper;

    for (size_t i = 0; i < job->rank_count; i++) {
        struct standing *rank = job->ranks[i];
        bool first = gone <= half || rank->ended_ns <= usual_ns - QUIET_NS;
        if (standing_is(rank, "no_goodbye") && (first || vanished <= half))
            rank->oddities |= 1U << ODD_NO_GOODBYE;
        else if (standing_is(rank, "ended") && first)
            rank->oddities |= 1U << ODD_ENDED;
        else if (standing_is(rank, "stopped") && stopped <= half)
            rank->oddities |= 1U << ODD_STOPPED;
        else if (standing_is(rank, "unresponsive") && unresponsive <= half)
            rank->oddities |= 1U << ODD_UNRESPONSIVE;
        else if (standing_is(rank, "alive") && gone > half)
            rank->oddities |= 1U << ODD_ALIVE;
    }
}

/* Nothing is known of an import's clock, so it must also have run for less long. */
static void find_by_time(struct job_standing *job, int64_t *room)
{
    struct middle end = middle_of(job, end_of_work, room);
    int64_t length_ns = middle_of(job, length_of_work, room).upper;
    size_t settled = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        settled += job->ranks[i]->settled;

    for (size_t i = 0; i < job->rank_count; i++) {
        struct standing *rank = job->ranks[i];
        int64_t end_ns = end_of_work(rank);
        if (end_ns == UNKNOWN)
            continue;
        rank->early_ns = end.upper - end_ns;
        if (standing_is(rank, "imported"))
            rank->early_ns = min_i64(rank->early_ns, length_ns - max_i64(length_of_work(rank), 0));

        if (rank->settled && rank->early_ns >= QUIET_NS)
            rank->oddities |= 1U << ODD_EARLY;
        else if (standing_is(rank, "alive") && row_number(rank->row, "silent_ns") < QUIET_NS &&
                 settled > job->rank_count / 2 && end_ns - QUIET_NS >= end.lower)
            rank->oddities |= 1U << ODD_ACTIVE;
    }
}

/* A process that ended in good order right after its last kernel was not waiting for anything. */
static const char *resting_kernel(const struct standing *rank)
{
    bool finished = standing_is(rank, "ended") && row_number(rank->row, "silent_ns") < QUIET_NS;
    if (!rank->settled || finished || *row_text(rank->row, "hole"))
        return "";
    return row_text(json_object_get(rank->row, "last"), "name");
}

/* The ranks that wait in a collective all got there by the same kernel. */
static void find_by_kernel(struct job_standing *job)
{
    const char *usual = "";
    size_t votes = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const char *name = resting_kernel(job->ranks[i]);
        usual = votes ? usual : name;
        votes = strcmp(usual, name) == 0 ? votes + 1 : votes - 1;
    }
    votes = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        votes += strcmp(usual, resting_kernel(job->ranks[i])) == 0;
    if (!*usual || 3 * votes < 2 * job->rank_count)
        return;

    job->usual_kernel = usual;
    for (size_t i = 0; i < job->rank_count; i++) {
        const char *name = resting_kernel(job->ranks[i]);
        if (*name && strcmp(name, usual) != 0)
            job->ranks[i]->oddities |= 1U << ODD_KERNEL;
    }
}

int oddities_find(struct job_standing *job)
{
    int64_t *room = calloc(job->rank_count, sizeof(*room));
    if (!room)
        return -ENOMEM;
    find_settled(job);
    find_by_state(job, room);
    find_by_time(job, room);
    find_by_kernel(job);
    free(room);
    return 0;
}
