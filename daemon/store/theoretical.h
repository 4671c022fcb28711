/* The theoretical occupancy of a shape on a track's GPU. It is computed when asked for and never
 * stored, so that old launches gain from a GPU that kstat learns later. */
#ifndef DAEMON_STORE_THEORETICAL_H
#define DAEMON_STORE_THEORETICAL_H

#include "daemon/store/entity.h"

struct theoretical {
    double occupancy;  /* 0 to 1, or UNKNOWN */
    char limiters[64]; /* "registers+shared_memory"; empty unless kstat computed the value */
};

/* Computed where the architecture, block, registers and shared memory are known and such a launch
 * can run; otherwise what the producer supplied, if anything. For AMD it is always what the
 * producer supplied, with limiters if the record bears that out. */
struct theoretical theoretical_of(const struct shape *shape, const struct track *track);

#endif
