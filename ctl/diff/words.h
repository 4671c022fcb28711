/* A change as people read it. */
#ifndef CTL_DIFF_WORDS_H
#define CTL_DIFF_WORDS_H

#include "base/buf.h"
#include "ctl/diff/change.h"

/* "slower", "new", "within noise": docs/methods.md lists them. */
const char *change_verdict(const struct change *change);

/* Printable sentences on what the numbers do not show, or nothing. */
void change_put_explanation(struct buf *out, const struct change *change);

#endif
