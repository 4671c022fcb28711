#include "client/bell.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

static void futex(struct bell *bell, int operation, unsigned value, const struct timespec *timeout)
{
    int saved_errno = errno;
    (void)syscall(SYS_futex, &bell->rings, operation, value, timeout, NULL, 0);
    errno = saved_errno;
}

void bell_ring(struct bell *bell)
{
    atomic_fetch_add(&bell->rings, 1);
    futex(bell, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
}

void bell_wait(struct bell *bell, unsigned peeked, int64_t until_ns)
{
    int64_t left = until_ns - clock_steady_ns();
    struct timespec timeout = {.tv_sec = left / NS_PER_SECOND, .tv_nsec = left % NS_PER_SECOND};
    if (left > 0)
        futex(bell, FUTEX_WAIT_PRIVATE, peeked, &timeout);
}
