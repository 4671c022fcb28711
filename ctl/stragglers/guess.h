/* Guesses at which two collectives of two members ended together. */
#ifndef CTL_STRAGGLERS_GUESS_H
#define CTL_STRAGGLERS_GUESS_H

#include "ctl/stragglers/fit.h"

enum {
    GUESS_PROBES = 4,
    GUESSES_MAX = 2 * GUESS_PROBES + 3,
};

/* Each is for another difference between the clocks, and has been tried on all the collectives. */
struct guesses {
    struct fit fits[GUESSES_MAX];
    size_t count;
    const struct fit *simultaneous; /* the one of them in which the clocks agree, or NULL */
};

void guesses_make(struct fitting *fitting, struct guesses *out);

#endif
