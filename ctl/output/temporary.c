#include "ctl/output/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/array.h"

#define NAME_TEMPLATE ".kstat-partial.XXXXXX"

struct temporary {
    LIST_ENTRY(temporary) link;
    bool kept;
    char *final_path;
    char path[];
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* Changed only by the owner, and only while it has the fatal signals blocked. */
static LIST_HEAD(, temporary) pending;
static pthread_t owner;

static void on_fatal_signal(int number)
{
    if (!pthread_equal(pthread_self(), owner)) {
        pthread_kill(owner, number);
        return;
    }
    for (struct temporary *file = LIST_FIRST(&pending); file; file = LIST_NEXT(file, link))
        if (!file->kept)
            (void)unlink(file->path);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static sigset_t block_fatal_signals(void)
{
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
        sigaddset(&blocked, fatal_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

/* A signal that is being ignored, as under nohup, stays so. */
static void catch_fatal_signals(void)
{
    for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) < 0 || action.sa_handler != SIG_DFL)
            continue;
        owner = pthread_self();
        action = (struct sigaction){.sa_handler = on_fatal_signal, .sa_flags = SA_RESTART};
        (void)sigaction(fatal_signals[i], &action, NULL);
    }
}

int temporary_create(const char *final_path, struct temporary **out)
{
    const char *slash = strrchr(final_path, '/');
    size_t folder_len = slash ? (size_t)(slash + 1 - final_path) : 0;
    size_t path_size = folder_len + sizeof(NAME_TEMPLATE);
    size_t final_size = strlen(final_path) + 1;
    struct temporary *file = calloc(1, sizeof(*file) + path_size + final_size);
    if (!file)
        return -ENOMEM;
    (void)snprintf(file->path, path_size, "%.*s" NAME_TEMPLATE, (int)folder_len, final_path);
    file->final_path = memcpy(file->path + path_size, final_path, final_size);

    sigset_t before = block_fatal_signals();
    catch_fatal_signals();
    int fd = mkostemp(file->path, O_CLOEXEC);
    if (fd >= 0) {
        LIST_INSERT_HEAD(&pending, file, link);
        *out = file;
    } else {
        fd = -errno;
        free(file);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return fd;
}

int temporary_keep(struct temporary *temporary)
{
    sigset_t before = block_fatal_signals();
    int rc = rename(temporary->path, temporary->final_path) < 0 ? -errno : 0;
    temporary->kept = rc == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return rc;
}

void temporary_free(struct temporary *temporary)
{
    if (!temporary)
        return;
    sigset_t before = block_fatal_signals();
    if (!temporary->kept)
        (void)unlink(temporary->path);
    LIST_REMOVE(temporary, link);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(temporary);
}
