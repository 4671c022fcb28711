/* A text that is collected in pieces and may have any length, kept in bounded memory.
 *
 * Past CLIP_MAX the rest is replaced by its hash, so different texts stay different. That is far
 * above the longest name that kstat keeps: libkstat does the cutting that people see. A zeroed one
 * is empty. */
#ifndef CTL_IMPORT_CLIP_H
#define CTL_IMPORT_CLIP_H

#include "base/buf.h"

enum {
    CLIP_MAX = 512 * 1024
};

struct clip {
    struct buf text;
    bool cut;
    uint64_t hash;
};

static inline void clip_clear(struct clip *clip)
{
    buf_clear(&clip->text);
    clip->cut = false;
}

void clip_put(struct clip *clip, const char *piece, size_t len);

/* Completes `text`. Returns 0 or -ENOMEM. */
int clip_finish(struct clip *clip);

#endif
