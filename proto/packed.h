/* A row of "kernels" in binary, which kstatctl asks for because JSON would cost more than the rest
 * of a question to many nodes. docs/protocol.md has the bytes. */
#ifndef PROTO_PACKED_H
#define PROTO_PACKED_H

#include "base/buf.h"
#include "base/bytes.h"
#include "proto/stats.h"

/* No text is NULL. */
struct packed_row {
    const char *raw_name;
    const char *name;
    const char *shape; /* a JSON object, or "" */
};

void packed_put(struct buf *out, const struct packed_row *row, const struct stats *stats);

/* The texts point into the input, and `stats` must be empty. Returns 0, -EBADMSG or -ENOMEM; the
 * statistics must be freed either way. */
int packed_take(struct bytes *in, struct packed_row *row, struct stats *stats);

#endif
