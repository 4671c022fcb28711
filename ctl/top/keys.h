/* What each key does. */
#ifndef CTL_TOP_KEYS_H
#define CTL_TOP_KEYS_H

#include "ctl/top/view.h"

/* `key` is what screen_wait() returned. Returns 0 or -ENOMEM. */
int keys_apply(struct view *view, int key);

/* The page of help. */
void keys_put_help(struct buf *out);

#endif
