#include "ctl/import/clip.h"

#include <inttypes.h>

#include "base/arith.h"

/* FNV-1a takes a byte at a time, so it does not matter where the pieces were cut. */
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

void clip_put(struct clip *clip, const char *piece, size_t len)
{
    size_t kept = min_size(len, CLIP_MAX - clip->text.len);
    buf_put(&clip->text, piece, kept);
    if (kept == len)
        return;

    uint64_t hash = clip->cut ? clip->hash : FNV_BASIS;
    for (size_t i = kept; i < len; i++)
        hash = (hash ^ (uint8_t)piece[i]) * FNV_PRIME;
    clip->hash = hash;
    clip->cut = true;
}

int clip_finish(struct clip *clip)
{
    if (clip->cut)
        buf_printf(&clip->text, "%016" PRIx64, clip->hash);
    buf_text(&clip->text);
    return buf_status(&clip->text);
}
