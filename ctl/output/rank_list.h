/* Rising ranks, written as "ranks 0-3, 7 and 12 more". A zeroed one is empty. */
#ifndef CTL_OUTPUT_RANK_LIST_H
#define CTL_OUTPUT_RANK_LIST_H

#include "base/buf.h"

enum {
    RANK_LIST_RUNS = 8,
};

struct rank_list {
    int64_t runs[RANK_LIST_RUNS][2];
    size_t run_count;
    int64_t count;
    int64_t unlisted;
    int64_t last;
};

/* From `first` to `last`, which may be none. Ranks that it has already are passed over. */
void rank_list_add(struct rank_list *list, int64_t first, int64_t last);

/* `noun` ends in "rank" or "Rank", and gets its plural. */
void rank_list_put(struct buf *out, const char *noun, const struct rank_list *list);

#endif
