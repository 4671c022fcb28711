/* One thread sleeps until another rings. It is a bare futex: it has no descriptor that the program
 * could close, and no state that a fork could leave locked.
 *
 * Peek, test the condition, then wait with what the peek gave, and no ring is missed. */
#ifndef CLIENT_BELL_H
#define CLIENT_BELL_H

#include <stdatomic.h>
#include <stdint.h>

struct bell {
    atomic_uint rings;
};

static inline unsigned bell_peek(struct bell *bell)
{
    return atomic_load(&bell->rings);
}

/* Wakes every waiter. */
void bell_ring(struct bell *bell);

/* Sleeps until a ring or the steady clock's `until_ns`, and may return sooner. Keeps errno. */
void bell_wait(struct bell *bell, unsigned peeked, int64_t until_ns);

#endif
