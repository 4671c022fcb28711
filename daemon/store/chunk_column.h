/* One column of a chunk: a list of varints whose first bytes, the heads, stand apart from the rest,
 * the tails, since the two are spread quite differently. One that is all zero is left out.
 *
 * Jitter makes the length of the next varint a toss of a coin. So values go in and out by the run,
 * and those of up to three bytes without a branch. */
#ifndef DAEMON_STORE_CHUNK_COLUMN_H
#define DAEMON_STORE_CHUNK_COLUMN_H

#include "base/bytes.h"

/* `heads` has room for a byte for each value, and `tails` for VARINT_MAX_SIZE - 1. */
struct column_writer {
    uint8_t *heads;
    uint8_t *tails;
    size_t head_len;
    size_t tail_len;
    bool any; /* value is not 0 */
};

struct column_reader {
    struct bytes heads;
    struct bytes tails;
    bool left_out;
};

void column_put(struct column_writer *column, const uint64_t *values, size_t count);

/* Sets `tails.failed`, and gives zeros, where the column has too few bytes. */
void column_get(struct column_reader *column, uint64_t *values, size_t count);

#endif
