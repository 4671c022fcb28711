/* The ranks that come from outside a file's content: from the options, or from its path. */
#ifndef CTL_IMPORT_RANKS_H
#define CTL_IMPORT_RANKS_H

#include "ctl/import/recording.h"

struct rank_plan {
    int64_t rank;  /* of the next process, in place of the file's; or UNKNOWN */
    bool counting; /* each process that is given it raises it by one */
};

enum rank_origin {
    RANK_FROM_CONTENT, /* or from nowhere */
    RANK_FROM_PATH,
    RANK_FROM_OPTIONS,
};

/* Sets the ranks of the processes that have launches. `path` may be NULL. Returns an enum
 * rank_origin, or a failure. */
int ranks_assign(struct rank_plan *plan, struct recording *recording, const char *path,
                 struct error *error);

#endif
