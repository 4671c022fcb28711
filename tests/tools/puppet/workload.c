/* The ways in which the puppet records. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "tests/tools/puppet/puppet.h"

enum {
    THREADS_MAX = 256
};

struct tally tally;

static struct kstat_launch next_launch(void)
{
    static _Atomic int64_t made;
    int64_t number = made++;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    launch.name = number % 2 ? "by_handle" : "by_name";
    launch.start_ns = FIRST_START_NS + number;
    launch.duration_ns = 1 + number % 1000;
    return launch;
}

static bool count(const struct kstat_launch *launch, int rc)
{
    require(rc == 0 || rc == -ENOBUFS);
    if (rc == 0) {
        tally.accepted++;
        tally.total_ns += launch->duration_ns;
    } else {
        tally.dropped++;
    }
    return rc == 0;
}

bool record_next(void)
{
    struct kstat_launch launch = next_launch();
    uint32_t shape;
    if (launch.start_ns % 2 == 0)
        return count(&launch, kstat_record(client, &launch));
    require(kstat_register_shape(client, &launch, &shape) == 0);
    return count(&launch, kstat_record_shape(client, shape, &launch));
}

/* The recording commands answer with how many launches were accepted. */
int64_t record(int64_t launches)
{
    int64_t accepted = 0;
    for (int64_t i = 0; i < launches; i++)
        accepted += record_next();
    return accepted;
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

struct crew {
    int64_t launches;
    pthread_barrier_t done; /* keeps every thread alive until all have recorded */
};

static void *record_in_crew(void *argument)
{
    struct crew *crew = argument;
    record(crew->launches);
    pthread_barrier_wait(&crew->done);
    return NULL;
}

int64_t record_in_threads(int64_t threads, int64_t launches_each)
{
    require(threads <= THREADS_MAX);
    int64_t before = tally.accepted;
    struct crew crew = {.launches = launches_each};
    pthread_t members[THREADS_MAX];
    require(pthread_barrier_init(&crew.done, NULL, (unsigned)threads) == 0);
    for (int64_t i = 0; i < threads; i++)
        members[i] = start_thread(record_in_crew, &crew);
    for (int64_t i = 0; i < threads; i++)
        pthread_join(members[i], NULL);
    pthread_barrier_destroy(&crew.done);
    return tally.accepted - before;
}

int64_t record_in_passing_threads(int64_t threads, int64_t launches_each)
{
    int64_t accepted = 0;
    for (int64_t i = 0; i < threads; i += 4)
        accepted += record_in_threads(4, launches_each);
    return accepted;
}

static bool record_new_shape(void)
{
    static _Atomic uint32_t grid;
    struct kstat_launch launch = next_launch();
    launch.name = "dynamic";
    launch.grid[0] = ++grid;
    return count(&launch, kstat_record(client, &launch));
}

int64_t record_new_shapes(int64_t launches)
{
    int64_t accepted = 0;
    for (int64_t i = 0; i < launches; i++)
        accepted += record_new_shape();
    return accepted;
}

static pthread_t background[THREADS_MAX];
static size_t background_count;
static atomic_bool stopping;

static void *record_until_stopped(void *unused)
{
    while (!stopping) {
        record(100);
        record_new_shape();
        usleep(500);
    }
    return unused;
}

int64_t start_background(int64_t threads)
{
    require(threads <= THREADS_MAX);
    stopping = false;
    for (background_count = 0; background_count < (size_t)threads; background_count++)
        background[background_count] = start_thread(record_until_stopped, NULL);
    return 0;
}

int64_t stop_background(void)
{
    stopping = true;
    while (background_count)
        pthread_join(background[--background_count], NULL);
    return 0;
}

/* Two launches each of two names of that length, which differ only in their last byte. */
int64_t record_long_names(int64_t len)
{
    char *name = calloc((size_t)len + 1, 1);
    require(name);
    memset(name, 'k', (size_t)len);
    int64_t accepted = 0;
    for (int i = 0; i < 4; i++) {
        struct kstat_launch launch = next_launch();
        name[len - 1] = i % 2 ? 'a' : 'b';
        launch.name = name;
        accepted += count(&launch, kstat_record(client, &launch));
    }
    free(name);
    return accepted;
}

static _Atomic int64_t trapped;

static void count_trap(int number)
{
    (void)number;
    trapped++;
}

/* From here on, the calling thread's system calls are counted instead of made. */
static void trap_system_calls(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0), /* where there is no vDSO */
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {.len = ARRAY_LEN(rules), .filter = rules};
    require(sigaction(SIGSYS, &(struct sigaction){.sa_handler = count_trap}, NULL) == 0);
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

struct watch {
    int64_t launches;
    int64_t gap_ns;
    atomic_bool done;
};

/* It cannot end, since that takes system calls, so it spins until the process does. */
static void *record_watched(void *argument)
{
    struct watch *watch = argument;
    record(2);
    trap_system_calls();
    (void)getppid(); /* shows that the trap works */
    for (int64_t i = 0; i < watch->launches; i++) {
        for (int64_t due_ns = clock_steady_ns() + watch->gap_ns; clock_steady_ns() < due_ns;)
            continue;
        record_next();
    }
    for (watch->done = true; watch->done;)
        continue;
    return NULL;
}

int64_t count_system_calls(int64_t launches, int64_t gap_ns)
{
    static struct watch watch;
    watch.launches = launches;
    watch.gap_ns = gap_ns;
    start_thread(record_watched, &watch);
    while (!watch.done)
        usleep(1000);
    require(trapped >= 1);
    return trapped - 1;
}
