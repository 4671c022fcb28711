#include "daemon/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"

enum {
    READ_BYTES = 4096,
    FILE_BYTES_MAX = 1024 * 1024, /* a status file with 65,536 groups fits */
    START_FIELD = 22,             /* of the file stat, where the command is the second */
};

static int read_file(int dir, const char *name, struct buf *text)
{
    int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;

    int rc = 0;
    buf_clear(text);
    for (ssize_t got = 1; rc == 0 && got != 0;) {
        char piece[READ_BYTES];
        got = read(fd, piece, sizeof(piece));
        if (got < 0 && errno != EINTR)
            rc = -errno;
        if (got > 0)
            buf_put(text, piece, (size_t)got);
        if (text->len > FILE_BYTES_MAX)
            rc = -EFBIG;
    }
    (void)close(fd);
    return rc < 0 ? rc : buf_status(text);
}

int procfs_read_own(const char *name, struct buf *text)
{
    char path[64];
    (void)snprintf(path, sizeof(path), "/proc/self/%s", name);
    return read_file(AT_FDCWD, path, text);
}

bool procfs_status_lists(const char *status, const char *key, int64_t id)
{
    char start[32];
    int len = snprintf(start, sizeof(start), "\n%s:", key);
    const char *at = strstr(status, start);
    if (!at)
        return false;

    for (at += len;;) {
        at += strspn(at, " \t");
        if (*at < '0' || *at > '9')
            return false;
        char *end;
        if (strtoll(at, &end, 10) == id)
            return true;
        at = end;
    }
}

/* One mounted for another pid namespace has other processes under the same numbers. */
static bool is_of_our_namespace(void)
{
    char link[24] = "";
    int64_t pid;
    return readlink("/proc/self", link, sizeof(link) - 1) > 0 && parse_i64(link, &pid) == 0 &&
           pid == getpid();
}

/* The command may hold any bytes, so fields are counted from the last bracket. */
static bool started_by(const char *stat, int64_t boot_ns)
{
    const char *at = strrchr(stat, ')');
    for (int field = 2; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at && strtoll(at, NULL, 10) <= boot_ns / (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

/* All four uids must be the peer's, or a set-uid program's groups could pass for the user's. Root
 * may have connected and then become someone else. */
static bool belongs_to(const char *status, int64_t uid)
{
    char line[96];
    (void)snprintf(line, sizeof(line),
                   "\nUid:\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\n", uid, uid, uid,
                   uid);
    return uid == 0 || strstr(status, line);
}

/* The folder stays that of one process, whoever gets its pid later. */
static int read_checked(int dir, const struct peer *peer, const char *name, struct buf *text)
{
    int rc = read_file(dir, "stat", text);
    if (rc == 0 && !started_by(buf_text(text), peer->boot_ns))
        rc = -ESRCH;
    if (rc == 0)
        rc = read_file(dir, "status", text);
    if (rc == 0 && !belongs_to(buf_text(text), peer->uid))
        rc = -ESRCH;
    return rc < 0 || strcmp(name, "status") == 0 ? rc : read_file(dir, name, text);
}

int procfs_read_peer(const struct peer *peer, const char *name, struct buf *text)
{
    if (peer->pid <= 0 || !is_of_our_namespace())
        return -EACCES;

    char path[32];
    (void)snprintf(path, sizeof(path), "/proc/%" PRId64, peer->pid);
    int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int rc = dir < 0 ? -errno : read_checked(dir, peer, name, text);
    if (dir >= 0)
        (void)close(dir);

    /* With hidepid=invisible, another user's process has no folder. */
    if (dir < 0 && rc == -ENOENT && kill((pid_t)peer->pid, 0) < 0 && errno == EPERM)
        return -EACCES;
    return rc == -ENOENT ? -ESRCH : rc == -EPERM ? -EACCES : rc;
}
