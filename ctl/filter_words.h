/* A filter as people read it. */
#ifndef CTL_FILTER_WORDS_H
#define CTL_FILTER_WORDS_H

#include "proto/query.h"

/* "job 'a', rank 3, from 2025-06-30 03:12:00", or "everything". The text may hold any bytes. */
void filter_put_words(struct buf *out, const struct filter *filter);

#endif
