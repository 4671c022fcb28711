/* How well two members' collectives agree, given that a certain two of them ended together.
 *
 * A collective ends at about the same moment on all its ranks. So if the guess is right, the same
 * difference between the two clocks also brings the other ends together. */
#ifndef CTL_STRAGGLERS_FIT_H
#define CTL_STRAGGLERS_FIT_H

#include "ctl/stragglers/member.h"

#define NO_PARTNER (-1)

enum {
    FIT_TOGETHER_MIN = 4, /* fewer ends than this, picked from many, can agree by chance */
    FIT_BEATS_MIN = 3,    /* enough if they are all that a member has */
};

/* Indexes of a collective of each. */
struct link {
    int32_t ours;
    int32_t theirs;
};

struct fit {
    struct link anchor;
    size_t overlap;   /* our collectives in the time that both cover, or theirs if they are fewer */
    size_t together;  /* pairs that ended together */
    size_t in_groups; /* of those, the ones that are not point-to-point */
    size_t breaks;    /* with `partners`: where they differ, and no hole explains it */
    double score;     /* how closely the ends agree, on average over the overlap; 0: not at all */
    double error;     /* the score's standard error */
};

/* A score that it surely has, which keeps a short and lucky overlap from coming first. */
static inline double fit_assured_score(const struct fit *fit)
{
    return fit->score - 2 * fit->error;
}

struct fitting {
    const struct beats *ours;
    const struct beats *theirs;
    double slack_ns;     /* what any two ends may differ by */
    size_t together_min; /* the pairs that a match needs */
    struct link *links;  /* working room */
};

/* Both have at least FIT_BEATS_MIN collectives. Returns 0 or -ENOMEM. */
int fitting_open(struct fitting *fitting, const struct beats *ours, const struct beats *theirs);
void fitting_close(struct fitting *fitting);

/* Unless it is NULL, `partners` gets for each of our collectives the index of theirs that stands at
 * the same place in the program, or NO_PARTNER. Between two pairs that ended together those are
 * paired in order if both have the same kernels there, as parallel subgroups do. */
struct fit fitting_try(struct fitting *fitting, struct link anchor, int32_t *partners);

#endif
