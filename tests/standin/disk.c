/* A disk that fails, for LD_PRELOAD. While the file $DISK_ORDER exists, it is obeyed:
 *
 *   CALL N EFFECT [TIMES]      such as "write 7 KILL" or "sync 1 EIO 3"
 *
 * CALL is read, write or sync, on the files whose path starts with $DISK_PATH; a write is anything
 * that changes a file or its name. From the Nth since the order appeared, TIMES of them (by default
 * all) fail with EIO or ENOSPC, or are not made since KILL ends the process first. TEAR is KILL
 * half-way through a write. Each time, a line is added to $DISK_ORDER.done. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

enum effect {
    PASS = 0,
    KILL = -1,
    TEAR = -2,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char obeyed[64];
static long calls;

static void read_order(const char *path, char order[sizeof(obeyed)])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, order, sizeof(obeyed) - 1) < 0)
        abort();
    close(fd);
}

static void report(const char *order_path, const char *path)
{
    char name[PATH_MAX];
    snprintf(name, sizeof(name), "%s.done", order_path);
    int fd = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    dprintf(fd, "%s\n", path);
    close(fd);
}

static int effect_named(const char *name)
{
    if (strcmp(name, "KILL") == 0 || strcmp(name, "TEAR") == 0)
        return name[0] == 'K' ? KILL : TEAR;
    return strcmp(name, "ENOSPC") == 0 ? ENOSPC : EIO;
}

static int follow_order(char *order, const char *call)
{
    if (strcmp(order, obeyed) != 0)
        calls = 0;
    memcpy(obeyed, order, sizeof(obeyed));

    char *words[4];
    for (int i = 0; i < 4; i++)
        words[i] = strsep(&order, " \n");
    if (!words[2] || strcmp(words[0], call) != 0)
        return PASS;

    long past = ++calls - strtol(words[1], NULL, 10);
    long times = words[3] && *words[3] ? strtol(words[3], NULL, 10) : LONG_MAX;
    return past >= 0 && past < times ? effect_named(words[2]) : PASS;
}

/* An enum effect, or an errno. */
static int effect_on_path(const char *call, const char *path)
{
    const char *prefix = getenv("DISK_PATH");
    const char *order_path = getenv("DISK_ORDER");
    if (!prefix || !order_path || strncmp(path, prefix, strlen(prefix)) != 0)
        return PASS;

    int saved = errno;
    char order[sizeof(obeyed)] = "";
    pthread_mutex_lock(&lock);
    read_order(order_path, order);
    int effect = follow_order(order, call);
    if (effect != PASS)
        report(order_path, path);
    pthread_mutex_unlock(&lock);
    errno = saved;
    return effect;
}

static int effect_on(const char *call, int fd)
{
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof(path) - 1) < 0 ? PASS : effect_on_path(call, path);
}

static bool fails(int effect)
{
    if (effect == KILL || effect == TEAR)
        kill(getpid(), SIGKILL);
    if (effect != PASS)
        errno = effect;
    return effect != PASS;
}

/* The C library's headers name these parameters with words that are reserved for it. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t pread64(int fd, void *data, size_t len, off64_t offset)
{
    return fails(effect_on("read", fd)) ? -1 : NEXT(pread64)(fd, data, len, offset);
}

ssize_t pwrite64(int fd, const void *data, size_t len, off64_t offset)
{
    int effect = effect_on("write", fd);
    if (effect == TEAR)
        (void)NEXT(pwrite64)(fd, data, len / 2, offset);
    return fails(effect) ? -1 : NEXT(pwrite64)(fd, data, len, offset);
}

int ftruncate64(int fd, off64_t len)
{
    return fails(effect_on("write", fd)) ? -1 : NEXT(ftruncate64)(fd, len);
}

int rename(const char *from, const char *to)
{
    return fails(effect_on_path("write", from)) ? -1 : NEXT(rename)(from, to);
}

int unlink(const char *path)
{
    return fails(effect_on_path("write", path)) ? -1 : NEXT(unlink)(path);
}

int fsync(int fd)
{
    return fails(effect_on("sync", fd)) ? -1 : NEXT(fsync)(fd);
}

int fdatasync(int fd)
{
    return fails(effect_on("sync", fd)) ? -1 : NEXT(fdatasync)(fd);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
