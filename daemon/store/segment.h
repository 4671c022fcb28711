/* The segment format: a tally, compressed. docs/storage.md has the bytes. */
#ifndef DAEMON_STORE_SEGMENT_H
#define DAEMON_STORE_SEGMENT_H

#include "daemon/store/pack.h"
#include "daemon/store/tally.h"

/* Appends a segment. Returns 0 or -ENOMEM. */
int segment_encode(struct packer *packer, const struct tally *tally, struct buf *out);

/* Adds a segment to the tally. Returns 0, -ENOMEM or -EBADMSG; a failed checksum adds nothing. */
int segment_decode(struct packer *packer, const void *data, size_t len, struct tally *tally);

#endif
