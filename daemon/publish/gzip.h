/* Text that is compressed as it is written, so that only the result takes memory. */
#ifndef DAEMON_PUBLISH_GZIP_H
#define DAEMON_PUBLISH_GZIP_H

#define ZLIB_CONST
#include <zlib.h>

#include "base/buf.h"

/* A zeroed one is empty. It must not be moved. */
struct gzip {
    struct buf out;
    size_t plain_bytes;
    z_stream stream;
};

/* These return 0 or -ENOMEM, also for a text that has failed. `out` is whole after the second. */
int gzip_put(struct gzip *gzip, const struct buf *text);
int gzip_finish(struct gzip *gzip);

/* Leaves it empty. */
void gzip_free(struct gzip *gzip);

#endif
