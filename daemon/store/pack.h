/* Compression with a checksum, for chunks and segments. One thread at a time; a zeroed packer is
 * ready, and keeps its working memory between calls. */
#ifndef DAEMON_STORE_PACK_H
#define DAEMON_STORE_PACK_H

#include "base/buf.h"
#include "base/bytes.h"

struct packer {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    struct buf unpacked;
};

enum pack_effort {
    PACK_TIGHT,
    PACK_QUICK, /* without entropy codes, for what will soon be packed again */
};

void packer_free(struct packer *packer);

/* Appends one zstd frame of the parts, one after another. Packed tightly, each large part gets an
 * entropy code of its own, which is what makes columns small. Returns 0 or -ENOMEM. */
int pack(struct packer *packer, const struct bytes *parts, size_t count, enum pack_effort effort,
         struct buf *out);

/* The content lasts until the next call. Returns 0, -ENOMEM, or -EBADMSG if the frame is damaged or
 * holds more than `len_max` bytes. */
int unpack(struct packer *packer, const void *frame, size_t len, size_t len_max,
           struct bytes *content);

#endif
