/* What top says about a sample. All of it is printable. */
#ifndef CTL_TOP_WORDS_H
#define CTL_TOP_WORDS_H

#include "ctl/top/sample.h"

/* Whose launches these are: the node, the number of nodes or the file, and the command line's
 * filter. `sample` may be NULL. */
void words_put_source(struct buf *out, const struct options *options, const struct sample *sample);

/* What follows a pane's title: " of GPU 3, last 5m". */
void words_put_scope(struct buf *out, const struct sample *sample, enum pane_kind pane);

/* If the pane is narrowed to a node that has not answered, says so and returns true. */
bool words_put_missing_choice(struct buf *out, const struct sample *sample, enum pane_kind pane);

/* The coverage in a few words. Returns whether there is nothing more to say. */
bool words_put_coverage(struct buf *out, const struct sample *sample);

/* The same in full, as paragraphs. */
void words_put_coverage_in_full(struct buf *out, const struct sample *sample);

/* The sentences on launches that have no start time or no duration, if there are any. */
void words_put_caveats(struct buf *out, const struct sample *sample);

#endif
