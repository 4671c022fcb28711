/* The bounded memory in which launches wait, and their way from a recording thread to the sender.
 *
 * A thread takes a block, which joins the backlog at once, and fills it. The sender reads whatever
 * a block holds so far, so a quiet thread delays nothing, and frees the block once it is full and
 * all of it is stored. Neither side takes a lock. Pages are touched only as blocks are first used,
 * and the block freed last is taken next, so a sender that keeps up keeps the pool small. */
#ifndef CLIENT_POOL_H
#define CLIENT_POOL_H

#include <stdatomic.h>

#include "client/bell.h"
#include "proto/record.h"

struct block {
    _Atomic uint32_t next;  /* in the one list that the block is in; numbers start at 1 */
    _Atomic uint32_t count; /* launches written; only the block's thread raises it */
    uint32_t sent;          /* the sender's: in a batch, or stored */
    uint32_t stored;        /* the sender's */
    struct launch launches[];
};

struct pool {
    uint8_t *memory;
    uint32_t block_bytes;
    uint32_t block_launches;
    uint32_t blocks;
    struct bell *alarm_bell;

    _Alignas(64) _Atomic uint64_t free; /* a stack: its top, and above that a count of changes */
    _Atomic uint32_t touched;           /* blocks that were ever used */
    _Atomic uint32_t arrivals;          /* a stack of taken blocks that the sender has not seen */
    _Atomic uint64_t takes;
    _Atomic uint64_t alarm; /* the take that rings the bell, or 0 */

    uint32_t oldest; /* the sender's: the backlog, in the order of taking */
    uint32_t newest;
};

/* `bytes` is at least 64 KiB. Returns 0 or -ENOMEM. */
int pool_open(struct pool *pool, size_t bytes, struct bell *alarm_bell);
void pool_close(struct pool *pool);

/* In a forked child: every block is free. */
void pool_reset(struct pool *pool);

/* An empty block for the calling thread to fill, or NULL. The thread must not touch the block
 * after it has raised `count` to `block_launches`. */
struct block *pool_take(struct pool *pool);

/* The rest is the sender's. */

/* Adds the blocks that were taken since the last call to the backlog. */
void pool_collect(struct pool *pool);

/* The backlog's block after `block`, or its first for NULL. NULL at the end. */
struct block *pool_next(const struct pool *pool, struct block *block);

/* Marks the `launches` that are sent but not stored as stored, and frees the finished blocks. */
void pool_commit(struct pool *pool, uint64_t launches);

/* Marks them as not sent. */
void pool_rewind(struct pool *pool);

#endif
