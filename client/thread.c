#include "client/thread.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The thread inherits the mask. */
int thread_create(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int rc = -pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return rc;
}

/* It stays as a zombie with no executable. */
bool thread_main_has_ended(void)
{
    char first;
    return readlink("/proc/self/exe", &first, 1) < 0 && errno == ENOENT;
}

static bool may_be_left(DIR *tasks, long id, bool by_sender)
{
    char path[32];
    char name[32] = "";
    snprintf(path, sizeof(path), "%ld/comm", id);
    int fd = openat(dirfd(tasks), path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool named = read(fd, name, sizeof(name) - 1) > 0;
    close(fd);
    return named && (strcmp(name, THREAD_SENDER "\n") == 0 ||
                     (!by_sender && strcmp(name, THREAD_SOURCE "\n") == 0));
}

bool thread_is_left_behind(bool is_sender)
{
    DIR *tasks = thread_main_has_ended() ? opendir("/proc/self/task") : NULL;
    if (!tasks)
        return false;
    bool alone = true;
    for (const struct dirent *task; alone && (task = readdir(tasks));) {
        long id = strtol(task->d_name, NULL, 10);
        alone = id == 0 || id == getpid() || may_be_left(tasks, id, is_sender);
    }
    closedir(tasks);
    return alone;
}
