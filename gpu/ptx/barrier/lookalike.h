/* What compilers make of correct code that looks like a missed barrier. */
#ifndef GPU_PTX_BARRIER_LOOKALIKE_H
#define GPU_PTX_BARRIER_LOOKALIKE_H

#include "gpu/ptx/barrier/trial.h"

enum ptx_lookalike {
    PTX_LIKE_NOTHING,
    /* An early return that sets a flag, goes through common clean-up code, and tests the flag. */
    PTX_LIKE_RETURN_FLAG,
    /* `if (a) { *p = 0; return; } ...; *p = b;` as one store, of a register that each path sets. */
    PTX_LIKE_MERGED_RETURN,
    /* `if (a) x; barrier; if (a) y;` after jump threading: a full arm and a bare one. */
    PTX_LIKE_COPIES,
    /* A loop over the grid in a kernel that is written for one size of block. Libraries run such
     * loops to a bound that the host has rounded up to whole blocks. */
    PTX_LIKE_PADDED_LOOP,
};

/* Returns one of the above, or -ENOMEM. */
int ptx_lookalike_of(struct ptx_program *program, const struct ptx_outcome *outcome);

#endif
