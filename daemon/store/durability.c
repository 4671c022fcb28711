#include "daemon/store/durability.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/faults.h"
#include "daemon/log.h"

#define PERIOD_NS (2 * NS_PER_SECOND)

struct durability {
    struct store *store;
    struct writer *writer;
    char wal[PATH_MAX + sizeof("-wal")];
    struct task_thread thread;

    struct write_job change;
    atomic_bool changing; /* that job is with the writer */
    atomic_bool full;
};

/* SQLite holds no lock on this file that closing it could drop. */
static bool sync_wal(const struct durability *durability)
{
    int fd = open(durability->wal, O_RDONLY | O_CLOEXEC);
    int cause = fd < 0 || fdatasync(fd) < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    if (cause && cause != ENOENT) {
        fault_raise(FAULT_SYNC, "cannot sync %s: %s; a power loss would cost more than seconds",
                    durability->wal, strerror(cause));
        return false;
    }
    fault_clear(FAULT_SYNC, "the WAL reaches the disk");
    return true;
}

/* An idle daemon leaves the disk alone. A file's time is too coarse to tell two writes apart, so
 * each change is followed by two syncs. */
static void *sync_until_stopped(void *argument)
{
    struct durability *durability = argument;
    struct timespec written = {0};
    struct task *none;

    for (int owed = 0; task_queue_take(&durability->thread.queue, PERIOD_NS, &none);) {
        struct stat wal = {0};
        (void)stat(durability->wal, &wal);
        if (wal.st_mtim.tv_sec != written.tv_sec || wal.st_mtim.tv_nsec != written.tv_nsec)
            owed = 2;
        written = wal.st_mtim;
        if (owed && sync_wal(durability))
            owed--;
    }
    return NULL;
}

/* The work is done last, when the job may be submitted again, so that no change is missed. */
static void change_mode(struct task *task)
{
    struct durability *durability = CONTAINER_OF(task, struct durability, change.done);
    struct db *db = store_writing(durability->store);
    durability->changing = false;
    bool full = durability->full;

    if (db_script(db, full ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL") < 0)
        log_line(LOG_LEVEL_ERROR, "cannot apply the setting sync: %s; reload", db_message(db));
}

void durability_set_full(struct durability *durability, bool full)
{
    durability->full = full;
    if (!atomic_exchange(&durability->changing, true))
        writer_submit(durability->writer, &durability->change);
}

int durability_start(struct store *store, struct writer *writer, struct durability **out,
                     struct error *error)
{
    struct durability *durability = calloc(1, sizeof(*durability));
    if (!durability)
        return error_set(error, -ENOMEM, "out of memory");
    durability->store = store;
    durability->writer = writer;
    durability->change = (struct write_job){.done.run = change_mode, .outside = true};
    (void)snprintf(durability->wal, sizeof(durability->wal), "%s-wal", store_path(store));

    int rc = task_thread_start(&durability->thread, "sync", sync_until_stopped, durability);
    if (rc < 0) {
        free(durability);
        return error_set(error, rc, "cannot start a thread: %s", strerror(-rc));
    }
    *out = durability;
    return 0;
}

void durability_stop(struct durability *durability)
{
    task_thread_stop(&durability->thread);

    /* Closing the database syncs it too, but not while another process reads it. */
    (void)sync_wal(durability);
    free(durability);
}
