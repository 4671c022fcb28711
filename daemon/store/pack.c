#include "daemon/store/pack.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    TIGHT_LEVEL = 1,
    QUICK_LEVEL = -3,    /* below 0, zstd looks only for repeats */
    MATCH_MIN = 7,       /* shorter ones are mostly chance, in jitter */
    HASH_LOG = 11,       /* the level's own table is larger than a chunk, and is cleared for each */
    OWN_BLOCK_MIN = 128, /* a smaller part would not pay for its code table */
    BLOCK_OVERHEAD = 32,
};

void packer_free(struct packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    buf_free(&packer->unpacked);
    *packer = (struct packer){0};
}

static int begin_frame(struct packer *packer, size_t len, enum pack_effort effort)
{
    if (!packer->compressor)
        packer->compressor = ZSTD_createCCtx();
    if (!packer->compressor)
        return -ENOMEM;
    ZSTD_CCtx_reset(packer->compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel,
                           effort == PACK_QUICK ? QUICK_LEVEL : TIGHT_LEVEL);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_hashLog, HASH_LOG);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_minMatch, MATCH_MIN);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(packer->compressor, len);
    return 0;
}

static int put_part(struct packer *packer, const struct bytes *part, ZSTD_EndDirective directive,
                    ZSTD_outBuffer *out)
{
    ZSTD_inBuffer in = {part->at, part->left, 0};
    size_t unwritten = ZSTD_compressStream2(packer->compressor, out, &in, directive);
    bool whole = in.pos == in.size && (directive == ZSTD_e_continue || unwritten == 0);
    return !ZSTD_isError(unwritten) && whole ? 0 : -ENOMEM;
}

int pack(struct packer *packer, const struct bytes *parts, size_t count, enum pack_effort effort,
         struct buf *out)
{
    size_t len = 0;
    for (size_t i = 0; i < count; i++)
        len += parts[i].left;

    ZSTD_outBuffer frame = {.size = ZSTD_compressBound(len) + count * BLOCK_OVERHEAD};
    frame.dst = buf_room(out, frame.size);
    int rc = frame.dst ? begin_frame(packer, len, effort) : -ENOMEM;

    for (size_t i = 0; rc == 0 && i < count; i++) {
        bool own_block = effort == PACK_TIGHT && parts[i].left >= OWN_BLOCK_MIN;
        ZSTD_EndDirective directive = ZSTD_e_end;
        if (i + 1 < count)
            directive = own_block ? ZSTD_e_flush : ZSTD_e_continue;
        rc = put_part(packer, &parts[i], directive, &frame);
    }
    if (rc == 0)
        out->len += frame.pos;
    return rc;
}

int unpack(struct packer *packer, const void *frame, size_t len, size_t len_max,
           struct bytes *content)
{
    /* Its values for "unknown" and "error" are beyond any limit. */
    unsigned long long size = ZSTD_getFrameContentSize(frame, len);
    if (size > len_max)
        return -EBADMSG;

    if (!packer->decompressor)
        packer->decompressor = ZSTD_createDCtx();
    buf_clear(&packer->unpacked);
    char *room = buf_room(&packer->unpacked, size);
    if (!packer->decompressor || !room)
        return -ENOMEM;

    size_t result = ZSTD_decompressDCtx(packer->decompressor, room, size, frame, len);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return -ENOMEM;
    *content = bytes_over(room, size);
    return result == size ? 0 : -EBADMSG;
}
