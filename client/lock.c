#include "client/lock.h"

#include <pthread.h>

#include "base/clock.h"
#include "client/bell.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void library_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void library_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* pthread_mutex_timedlock() goes by the wall clock, which can step back. */
bool mutex_lock_until(pthread_mutex_t *any, int64_t until_ns)
{
    struct bell silent = {0};
    while (pthread_mutex_trylock(any) != 0) {
        int64_t now = clock_steady_ns();
        if (now >= until_ns)
            return false;
        bell_wait(&silent, 0, now + 100 * NS_PER_US);
    }
    return true;
}

bool library_lock_until(int64_t until_ns)
{
    return mutex_lock_until(&mutex, until_ns);
}
