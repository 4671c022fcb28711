#include "tests/tools/fork.h"

#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    AWAKE = -1,
    TRIES = 5000,
};

/* How often the thread has left the CPU, or AWAKE. */
static int64_t switches_of(long thread)
{
    char line[256];
    snprintf(line, sizeof(line), "/proc/self/task/%ld/status", thread);
    FILE *status = fopen(line, "re");
    if (!status)
        return AWAKE;

    bool sleeps = false;
    int64_t switches = 0;
    while (fgets(line, sizeof(line), status)) {
        sleeps = sleeps || strstr(line, "State:\tS") == line;
        if (strstr(line, "_ctxt_switches:"))
            switches += strtoll(strchr(line, ':') + 1, NULL, 10);
    }
    fclose(status);
    return sleeps ? switches : AWAKE;
}

/* A number that stays the same for as long as all other threads sleep, or AWAKE. */
static int64_t mark_of_sleep(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        abort();

    int64_t mark = 0;
    for (const struct dirent *entry; mark != AWAKE && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (thread == 0 || thread == gettid())
            continue;
        int64_t switches = switches_of(thread);
        mark = switches == AWAKE ? AWAKE : mark + thread + switches;
    }
    closedir(threads);
    return mark;
}

/* Returns false if another thread ran meanwhile. That child has done nothing, and is gone. */
static bool try_fork(pid_t *child)
{
    int64_t mark = mark_of_sleep();
    if (mark == AWAKE)
        return false;
    int leave[2];
    if (pipe(leave) < 0 || (*child = fork()) < 0)
        abort();

    char byte = 0;
    bool slept = *child == 0 || mark_of_sleep() == mark;
    if (!slept) {
        kill(*child, SIGKILL);
        waitpid(*child, NULL, 0);
    } else if (*child > 0 && write(leave[1], &byte, 1) != 1) {
        abort();
    }
    close(leave[1]);
    if (*child == 0 && read(leave[0], &byte, 1) != 1)
        _exit(1);
    close(leave[0]);
    return slept;
}

pid_t fork_with_threads(void)
{
    if (!dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
        return fork();
    pid_t child;
    for (int try = 0; try < TRIES; try++) {
        if (try_fork(&child))
            return child;
        usleep(1000);
    }
    fputs("fork_with_threads: the other threads never slept for as long as a fork takes\n", stderr);
    abort();
}
