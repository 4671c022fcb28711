/* A filter as people read it, and as they would type it. */
#ifndef CTL_FILTER_WORDS_H
#define CTL_FILTER_WORDS_H

#include "proto/query.h"

/* "job 'a', rank 3, since 2025-06-30 03:12:00", or "everything". The text may hold any bytes. */
void filter_put_words(struct buf *out, const struct filter *filter);

/* The options that select it, each after a space and as a shell reads it back. It has no
 * `window_ns`, which would select other launches later. */
void filter_put_options(struct buf *out, const struct filter *filter);

/* One word, quoted if a shell needs that. */
void filter_put_shell_word(struct buf *out, const char *word);

#endif
