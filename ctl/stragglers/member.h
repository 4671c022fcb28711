/* What is known of one process of a job on one GPU. A rank is nearly always one member. */
#ifndef CTL_STRAGGLERS_MEMBER_H
#define CTL_STRAGGLERS_MEMBER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arith.h"
#include "proto/record.h"

/* One collective, by the member's own clock. */
struct beat {
    int64_t end_ns;
    int64_t duration_ns;
    int64_t busy_ns; /* on the way to it; both UNKNOWN if launches may be missing there */
    int64_t idle_ns;
    uint32_t kernel; /* stands for its name, and is odd for one that is point-to-point */
};

static inline bool kernel_is_of_group(uint32_t kernel)
{
    return kernel % 2 == 0;
}

struct beats {
    struct beat *items; /* by rising end */
    size_t count;
};

/* The launches of one name and shape. */
struct chore {
    int64_t key;
    double launches;
    double mean_ns;
    double deviation_ns;
};

/* For qsort() and bsearch(). */
static inline int chore_by_key(const void *a, const void *b)
{
    return COMPARE(((const struct chore *)a)->key, ((const struct chore *)b)->key);
}

struct chores {
    struct chore *items; /* by rising key */
    size_t count;
};

/* Its kernels, against those of the members that do the same work. */
struct speed {
    bool known;
    bool apart;      /* most members do the same work, and this one other work */
    bool slow;       /* by much, and beyond noise */
    double slowdown; /* 0.25: they take a quarter longer. Not below 0 */
};

/* Its arrivals, against those of the others in its group. */
struct lateness {
    int64_t matched; /* collectives; 0: nothing here is known */
    int64_t since_ns;
    int64_t until_ns;
    int64_t span_ns; /* from each of them back to the one before, added up */
    int64_t times_last;
    int64_t waited_ns;
    int64_t delay_ns;
    bool straggler;

    bool accounted; /* the rest is known */
    int64_t busy_ns;
    /* Over the typical member, on the way to where it came later than that one. */
    int64_t extra_busy_ns;
    int64_t extra_idle_ns;
};

enum standing {
    STANDING_COMPARED,
    STANDING_RESTARTED, /* a later process has taken its rank */
    STANDING_HELPER,    /* it has no collectives, and another member of its rank has */
};

/* Why a member is in no group. Of several reasons the later is given, which came nearer a match. */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_NO_COLLECTIVES,
    MISMATCH_UNTIMED,
    MISMATCH_SHED,
    MISMATCH_TOO_FEW,
    MISMATCH_ALONE,
    MISMATCH_STAGES,
    MISMATCH_APART,
    MISMATCH_SEQUENCE,
    MISMATCH_AMBIGUOUS,
    MISMATCHES,
};

struct member {
    json_t *about; /* its row of the request "ranks", with "node" and without "work" */
    int64_t rank;
    enum standing standing;
    bool restarted; /* an earlier process had its rank */

    struct chores all_work; /* in the whole window */
    struct chores work;     /* in the stretch that `beats` are from */
    struct beats beats;
    bool shed; /* the stretch begins where chunks have been shed */

    size_t group; /* from 1; 0: none */
    enum mismatch mismatch;
    struct speed overall_speed;
    struct speed speed;
    struct lateness lateness;
};

#endif
