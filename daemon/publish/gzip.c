#include "daemon/publish/gzip.h"

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8,
    STEP_BYTES = 16 * 1024,
};

static int compress_into(struct gzip *gzip, const void *data, size_t len, int flush)
{
    z_stream *stream = &gzip->stream;
    if (!stream->state && deflateInit2(stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                                       MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return -ENOMEM;

    gzip->plain_bytes += len;
    stream->next_in = data;
    stream->avail_in = (uInt)len;
    do {
        stream->next_out = (Bytef *)buf_room(&gzip->out, STEP_BYTES);
        if (!stream->next_out)
            return -ENOMEM;
        stream->avail_out = STEP_BYTES;
        (void)deflate(stream, flush);
        gzip->out.len += STEP_BYTES - stream->avail_out;
    } while (stream->avail_out == 0);
    return 0;
}

int gzip_put(struct gzip *gzip, const struct buf *text)
{
    return text->failed ? -ENOMEM : compress_into(gzip, text->data, text->len, Z_NO_FLUSH);
}

int gzip_finish(struct gzip *gzip)
{
    return compress_into(gzip, NULL, 0, Z_FINISH);
}

void gzip_free(struct gzip *gzip)
{
    if (gzip->stream.state)
        (void)deflateEnd(&gzip->stream);
    buf_free(&gzip->out);
    *gzip = (struct gzip){0};
}
