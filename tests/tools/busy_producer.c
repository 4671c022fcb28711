/* Records from several threads until SIGTERM, then waits until all is stored and prints, as JSON,
 * what kstat_record() told it. The books are its own, not the library's counters. */
#include <errno.h>
#include <inttypes.h>
#include <kstat/kstat.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"

enum {
    THREADS = 3,
    BURST = 40,
    PAUSE_US = 2000,
    KERNELS = 16,
    LAUNCHES_PER_NEW_GRID = 5000, /* so that definitions are in flight at a crash too */
    FLUSH_TIMEOUT_MS = 60000,
    LIFETIME_SECONDS = 300,
};

struct books {
    int64_t accepted;
    int64_t total_ns;
    int64_t refused;
};

struct thread {
    pthread_t id;
    uint32_t index;
    struct books books;
};

static struct kstat_client *client;
static atomic_bool stopping;

static void check(int rc, const char *call)
{
    if (rc != 0) {
        fprintf(stderr, "busy_producer: %s returned %d\n", call, rc);
        exit(1);
    }
}

static int record_by_handle(const struct kstat_launch *launch)
{
    uint32_t shape = 0;
    check(kstat_register_shape(client, launch, &shape), "kstat_register_shape");
    return kstat_record_shape(client, shape, launch);
}

/* The launches lie in the past and run through many minutes, so crashes also hit rollups. */
static void *produce(void *argument)
{
    struct thread *thread = argument;
    uint64_t seed = (uint64_t)getpid() * THREADS + thread->index;
    char name[32];
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = name;
    launch.stream = thread->index;
    launch.start_ns = clock_wall_ns() - NS_PER_DAY;

    for (uint32_t i = 1; !atomic_load(&stopping); i++) {
        snprintf(name, sizeof(name), "kernel_%" PRIu32, random_below(&seed, KERNELS));
        launch.grid[0] = 1 + i / LAUNCHES_PER_NEW_GRID;
        launch.duration_ns = 1 + random_below(&seed, NS_PER_MS);
        launch.start_ns += NS_PER_MS;

        int rc = thread->index == 0 ? record_by_handle(&launch) : kstat_record(client, &launch);
        if (rc == -ENOBUFS) {
            thread->books.refused++;
        } else {
            check(rc, "kstat_record");
            thread->books.accepted++;
            thread->books.total_ns += launch.duration_ns;
        }
        if (i % BURST == 0)
            usleep(PAUSE_US);
    }
    return NULL;
}

int main(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    check(pthread_sigmask(SIG_BLOCK, &stop, NULL), "pthread_sigmask");
    alarm(LIFETIME_SECONDS);
    check(kstat_open(&client, NULL), "kstat_open");

    struct thread threads[THREADS] = {0};
    for (uint32_t i = 0; i < THREADS; i++) {
        threads[i].index = i;
        check(pthread_create(&threads[i].id, NULL, produce, &threads[i]), "pthread_create");
    }
    int signal_number;
    check(sigwait(&stop, &signal_number), "sigwait");
    atomic_store(&stopping, true);

    struct books all = {0};
    for (uint32_t i = 0; i < THREADS; i++) {
        check(pthread_join(threads[i].id, NULL), "pthread_join");
        all.accepted += threads[i].books.accepted;
        all.total_ns += threads[i].books.total_ns;
        all.refused += threads[i].books.refused;
    }
    check(kstat_flush(client, FLUSH_TIMEOUT_MS), "kstat_flush");
    kstat_close(client);

    printf("{\"pid\": %d, \"accepted\": %" PRId64 ", \"total_ns\": %" PRId64
           ", \"refused\": %" PRId64 "}\n",
           getpid(), all.accepted, all.total_ns, all.refused);
    return 0;
}
