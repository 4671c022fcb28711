/* How each process stands, from the answers to the request "last", and how the ranks of a job
 * compare. docs/methods.md has the rules. */
#ifndef CTL_LAST_STANDING_H
#define CTL_LAST_STANDING_H

#include "ctl/question.h"

/* Longer than a finished launch takes to arrive. */
#define QUIET_NS (3 * NS_PER_SECOND)

/* What sets a rank apart from the rest of its job, the most telling first. */
enum oddity {
    ODD_NO_GOODBYE,
    ODD_STOPPED,
    ODD_UNRESPONSIVE,
    ODD_ENDED,
    ODD_BEHIND,
    ODD_EARLY,
    ODD_KERNEL,
    ODD_ACTIVE,
    ODD_ALIVE,
    ODD_AHEAD,
    ODDITIES,
};

/* Why a rank's count of collectives is not compared. */
enum doubt {
    DOUBT_NONE,
    DOUBT_RESTARTED,
    DOUBT_WINDOW,
    DOUBT_MISSING,
    DOUBT_RUNNING,
    DOUBT_GROUP,
    DOUBTS,
};

struct standing {
    json_t *row; /* the daemon's, with "node", and its launches as "kernels" */
    int64_t rank;
    int64_t last_end_ns; /* these two by this machine's clock; or UNKNOWN */
    int64_t ended_ns;

    bool settled; /* it has come to rest, so that the moment of asking does not matter */
    unsigned oddities;
    enum doubt doubt;
    int64_t behind;   /* collectives, or UNKNOWN */
    int64_t early_ns; /* with ODD_EARLY */
};

struct standings {
    struct standing *items;
    size_t count;
    size_t capacity;
    struct coverage coverage;
};

/* The processes of one user's job. */
struct job_standing {
    struct standing *processes;
    size_t process_count;

    /* For each rank, by rising number, the process that launched last. */
    struct standing **ranks;
    size_t rank_count;

    size_t groups;            /* of ranks whose collectives were compared with each other's */
    const char *usual_kernel; /* with ODD_KERNEL: the name of the others' last */
};

/* Sorted by job, rank and last end. They must be freed also after a failure. */
int standings_gather(struct standings *standings, struct invocation *invocation);
void standings_free(struct standings *standings);

/* Compares the ranks of the job that starts at `first`. Returns 0 or -ENOMEM. The job's `ranks` are
 * to be freed in either case. */
int standings_compare(struct standings *standings, size_t first, struct job_standing *job);

/* Its two steps, for two ranks or more. The first sets `settled`, and the oddities of state, time
 * and last kernel; the second `doubt`, `behind` and the oddities of the counts. */
int oddities_find(struct job_standing *job);
int counts_compare(struct job_standing *job);

static inline bool standing_is(const struct standing *standing, const char *state)
{
    return strcmp(row_text(standing->row, "state"), state) == 0;
}

static inline bool standing_has(const struct standing *standing, const char *flag)
{
    return row_flag(standing->row, flag);
}

#endif
