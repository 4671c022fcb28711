/* Adds up the pages of the request "history", from any number of daemons, into a series. */
#ifndef CTL_HISTORY_MERGE_H
#define CTL_HISTORY_MERGE_H

#include "ctl/history/series.h"

struct merge {
    struct series *series;
    bool by_gpu;
    size_t gpu_capacity;
    int64_t expired_until_ns; /* whole processes may be missing up to these times */
    int64_t lost_until_ns;

    json_t *uuid;  /* of the GPU whose rows are coming; NULL before a daemon's first */
    bool gpu_used; /* whether it has been counted */
};

/* For an empty series that has its step. */
struct merge merge_begin(struct series *series, const struct series_request *request);

/* A page_fn whose context is the merge. */
int merge_page(void *context, const struct page *page, struct error *error);

/* Works out rates and shares. Call it after a failure too. */
void merge_end(struct merge *merge);

#endif
