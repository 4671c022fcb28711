/* The activity buffers that are lent to CUPTI. Any thread; nothing here locks or allocates.
 *
 * CUPTI returns a buffer only once every kernel in it has ended. A busy program always has a kernel
 * pending in the newest one, so that comes back only after it is full, and forcing it would cost
 * the pending kernels their times. So each loan carries a limit on its records, set by how fast the
 * program launches and its kernels run: a slow program gets a buffer for each launch. */
#ifndef CLIENT_INJECT_BUFFERS_H
#define CLIENT_INJECT_BUFFERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BUFFER_BYTES = 128 << 10,
    BUFFER_COUNT = 512, /* only those that were ever out at one time take memory */
    BUFFER_RECORDS_MAX = 512,
};

struct buffers {
    uint8_t *memory;
    _Atomic int64_t lent_ns[BUFFER_COUNT]; /* 0: free */
    atomic_int lent;
    _Atomic int64_t last_lent_ns;
    _Atomic int64_t last_limit;
    _Atomic int64_t launch_ns; /* the mean duration in a recent buffer */
    uint64_t token;            /* lent when all are out */
};

struct loan {
    uint8_t *data; /* never NULL, on which CUPTI before 12.9 can crash */
    size_t size;   /* too small for any record if all are out: CUPTI then counts a drop */
    size_t records_max;
};

/* `buffers` is zeroed. They are never freed, since CUPTI may keep one. Returns 0 or -ENOMEM. */
int buffers_open(struct buffers *buffers);

/* Times are on the wall clock. */
struct loan buffers_lend(struct buffers *buffers, int64_t now_ns);

/* When the buffer was lent, or 0 if it is not one of these. */
int64_t buffers_lent_ns(struct buffers *buffers, const uint8_t *data);

/* For one of these. `launch_ns` is the mean duration of its launches, or 0 if it had none. */
void buffers_take_back(struct buffers *buffers, const uint8_t *data, int64_t launch_ns);

/* When the oldest that is out was lent; INT64_MAX if none is. */
int64_t buffers_oldest_ns(struct buffers *buffers);

static inline bool buffers_are_scarce(struct buffers *buffers)
{
    return buffers->lent >= BUFFER_COUNT / 8;
}

#endif
