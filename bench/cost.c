#include "bench/cost.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"

enum {
    KIB = 1024,
};

static int64_t ns_of(struct timeval time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
}

/* Not by fork(), which takes longer the more memory the benchmark has. */
struct cost cost_of_running(const char *const *argv, const char *out)
{
    int file = open(out, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    posix_spawn_file_actions_t actions;
    if (file < 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, file, STDOUT_FILENO) != 0)
        bench_fail("cannot write to %s", out);

    pid_t child;
    int status;
    struct rusage usage;
    int64_t began_ns = clock_steady_ns();
    if (posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
        bench_fail("%s failed", argv[0]);
    int64_t wall_ns = clock_steady_ns() - began_ns;

    posix_spawn_file_actions_destroy(&actions);
    close(file);
    return (struct cost){wall_ns, ns_of(usage.ru_utime) + ns_of(usage.ru_stime),
                         usage.ru_maxrss * KIB};
}

struct cost cost_so_far(pid_t process)
{
    char text[256];
    struct cost cost = {0};
    snprintf(text, sizeof(text), "/proc/%d/status", (int)process);
    FILE *status = fopen(text, "r");
    while (status && fgets(text, sizeof(text), status))
        if (strncmp(text, "VmHWM:", strlen("VmHWM:")) == 0)
            cost.peak_bytes = strtoll(text + strlen("VmHWM:"), NULL, 10) * KIB;

    clockid_t clock;
    struct timespec used;
    if (!cost.peak_bytes || clock_getcpuclockid(process, &clock) != 0 ||
        clock_gettime(clock, &used) < 0)
        bench_fail("cannot read what process %d has used", (int)process);
    fclose(status);
    cost.cpu_ns = used.tv_sec * NS_PER_SECOND + used.tv_nsec;
    return cost;
}
