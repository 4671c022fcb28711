#include "ctl/last/verdict.h"

#include "base/arith.h"
#include "base/array.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/rank_list.h"
#include "ctl/output/sentences.h"
#include "ctl/output/units.h"

enum {
    NAME_WIDTH = 60,
};

/* Each follows "Rank 7" or "Ranks 2-3". */
static const struct {
    const char *name;
    const char *one;
    const char *many; /* NULL: the same */
} oddities[ODDITIES] = {
    [ODD_NO_GOODBYE] = {"no_goodbye", "went away without a goodbye", NULL},
    [ODD_STOPPED] = {"stopped", "is stopped by a signal or a debugger",
                     "are stopped by a signal or a debugger"},
    [ODD_UNRESPONSIVE] = {"unresponsive", "is connected, but has not called in for over a minute",
                          "are connected, but have not called in for over a minute"},
    [ODD_ENDED] = {"ended", "ended before the others", NULL},
    [ODD_BEHIND] = {"behind", "is behind", "are behind"},
    [ODD_EARLY] = {"silent_first", "fell silent before the others", NULL},
    [ODD_KERNEL] = {"other_kernel", "came to rest after", NULL},
    [ODD_ACTIVE] = {"active", "is still launching, and the others are not",
                    "are still launching, and the others are not"},
    [ODD_ALIVE] = {"alive", "is still alive, and the others are not",
                   "are still alive, and the others are not"},
    [ODD_AHEAD] = {"ahead", "has more collectives than most", "have more collectives than most"},
};

static const struct {
    const char *name;
    const char *reason;
} doubts[DOUBTS] = {
    [DOUBT_RESTARTED] = {"restarted", "more than one process had the rank. Give a --since between "
                                      "the two runs"},
    [DOUBT_WINDOW] = {"window",
                      "the start of the window cuts each rank at another place. Leave out "
                      "--since and --window"},
    [DOUBT_MISSING] = {"missing", "launches may be missing from the recording"},
    [DOUBT_RUNNING] = {"running", "kernels were still finishing, so the counts were moving"},
    [DOUBT_GROUP] = {"group", "no other rank with a whole count launches the same collectives at "
                              "the same pace"},
};

const char *oddity_name(enum oddity oddity)
{
    return oddities[oddity].name;
}

const char *doubt_name(enum doubt doubt)
{
    return doubts[doubt].name;
}

/* The figures are those of the one rank, or for several the most that any of them has. */
static void put_detail(struct buf *out, const struct job_standing *job, enum oddity oddity,
                       const struct standing *only)
{
    int64_t behind = 0;
    int64_t early_ns = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        if (job->ranks[i]->oddities & 1U << oddity) {
            behind = max_i64(behind, job->ranks[i]->behind);
            early_ns = max_i64(early_ns, job->ranks[i]->early_ns);
        }
    }
    if (oddity == ODD_BEHIND) {
        buf_puts(out, only || behind == 1 ? " by " : " by up to ");
        units_put_counted(out, behind, "collective", "collectives");
    } else if (oddity == ODD_EARLY) {
        buf_puts(out, only ? ", by " : ", by up to ");
        units_put_duration(out, early_ns);
    } else if (oddity == ODD_KERNEL) {
        buf_putc(out, ' ');
        kernel_name_put_short(
            out, only ? row_text(json_object_get(only->row, "last"), "name") : "another kernel",
            NAME_WIDTH);
        buf_puts(out, ", and the others after ");
        kernel_name_put_short(out, job->usual_kernel, NAME_WIDTH);
    } else if (only && (oddity == ODD_NO_GOODBYE || oddity == ODD_ENDED)) {
        buf_puts(out, " at ");
        units_put_time(out, row_number(only->row, "ended_ns"), false);
    }
}

static bool put_oddity(struct buf *out, const struct job_standing *job, enum oddity oddity)
{
    struct rank_list ranges = {0};
    const struct standing *odd = NULL;
    for (size_t i = 0; i < job->rank_count; i++) {
        if (job->ranks[i]->oddities & 1U << oddity) {
            odd = job->ranks[i];
            rank_list_add(&ranges, odd->rank, odd->rank);
        }
    }
    if (!ranges.count)
        return false;

    const struct standing *only = ranges.count == 1 ? odd : NULL;
    rank_list_put(out, " Rank", &ranges);
    buf_printf(out, " %s",
               only || !oddities[oddity].many ? oddities[oddity].one : oddities[oddity].many);
    put_detail(out, job, oddity, only);
    buf_putc(out, '.');
    return true;
}

static void put_states(struct buf *out, const struct job_standing *job)
{
    static const char *const states[][2] = {
        {"alive", "alive"},
        {"stopped", "stopped"},
        {"unresponsive", "unresponsive"},
        {"ended", "ended"},
        {"no_goodbye", "gone without a goodbye"},
        {"imported", "imported"},
    };
    size_t total = job->rank_count ? job->rank_count : job->process_count;
    if (job->rank_count)
        units_put_counted(out, (int64_t)total, "rank", "ranks");
    else
        units_put_counted(out, (int64_t)total, "process", "processes");

    const char *separator = ": ";
    for (size_t state = 0; state < ARRAY_LEN(states); state++) {
        size_t count = 0;
        for (size_t i = 0; i < total; i++)
            count +=
                standing_is(job->rank_count ? job->ranks[i] : &job->processes[i], states[state][0]);
        if (count == total)
            buf_printf(out, ", %s", states[state][1]);
        else if (count)
            buf_printf(out, "%s%zu %s", separator, count, states[state][1]);
        separator = count ? ", " : separator;
    }
}

/* The shortest silence says when the job as a whole was last at work. */
static void put_silence(struct buf *out, const struct job_standing *job)
{
    struct rank_list unwatched = {0};
    int64_t shortest_ns = INT64_MAX;
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct standing *rank = job->ranks[i];
        int64_t silent_ns = row_number(rank->row, "silent_ns");
        if (*row_text(rank->row, "hole"))
            rank_list_add(&unwatched, rank->rank, rank->rank);
        if (rank->ended_ns == UNKNOWN && silent_ns != UNKNOWN)
            shortest_ns = min_i64(shortest_ns, silent_ns);
    }
    if (shortest_ns >= QUIET_NS && shortest_ns < INT64_MAX) {
        buf_puts(out, " No kernel has been seen to finish for ");
        units_put_duration(out, shortest_ns);
        buf_putc(out, '.');
    }
    if (unwatched.count) {
        rank_list_put(out, " A hole in the recording follows the last kernel of rank", &unwatched);
        buf_puts(out, ", and does not count as silence.");
    }
}

static void put_absent(struct buf *out, const struct job_standing *job)
{
    struct rank_list absent = {0};
    for (size_t i = 1; i < job->rank_count; i++)
        if (job->ranks[i]->rank > job->ranks[i - 1]->rank + 1)
            rank_list_add(&absent, job->ranks[i - 1]->rank + 1, job->ranks[i]->rank - 1);
    if (absent.count) {
        rank_list_put(out, " Nothing was found of rank", &absent);
        buf_putc(out, '.');
    }
}

static void put_counts(struct buf *out, const struct job_standing *job)
{
    struct rank_list level = {0};
    bool any = false;
    int64_t behind = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        any |= job->ranks[i]->doubt || job->ranks[i]->behind != UNKNOWN;
        behind = max_i64(behind, job->ranks[i]->behind);
        if (job->ranks[i]->behind == 0)
            rank_list_add(&level, job->ranks[i]->rank, job->ranks[i]->rank);
    }
    if (!any)
        buf_puts(out, " There are no collectives to compare; sends and receives do not count.");
    if (job->groups > 1)
        buf_printf(out, " The ranks form %zu groups by their collectives, each compared by itself.",
                   job->groups);
    if (level.count > 1 && behind == 0) {
        rank_list_put(out, " Rank", &level);
        buf_puts(out, " are level in collectives.");
    }

    for (enum doubt doubt = DOUBT_NONE + 1; doubt < DOUBTS; doubt++) {
        struct rank_list ranges = {0};
        for (size_t i = 0; i < job->rank_count; i++)
            if (job->ranks[i]->doubt == doubt)
                rank_list_add(&ranges, job->ranks[i]->rank, job->ranks[i]->rank);
        if (ranges.count) {
            rank_list_put(out, " Collectives are not compared for rank", &ranges);
            buf_printf(out, ": %s.", doubts[doubt].reason);
        }
    }
}

void verdict_add(json_t **sentences, const struct job_standing *job, bool whole)
{
    const char *name = row_text(job->processes->row, "job");
    struct buf text = {0};
    bool odd = false;

    buf_printf(&text, "%s%s (", *name ? "Job " : "No job", name);
    put_states(&text, job);
    buf_puts(&text, ").");
    for (enum oddity oddity = 0; oddity < ODDITIES; oddity++)
        odd |= put_oddity(&text, job, oddity);
    if (!odd && job->rank_count > 1)
        buf_puts(&text, " No rank stands out.");
    if (whole)
        put_absent(&text, job);
    put_silence(&text, job);
    if (job->rank_count > 1)
        put_counts(&text, job);
    sentences_add(sentences, &text);
}
