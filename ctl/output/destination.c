#include "ctl/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool destination_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool has_sqlite_header(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char head[sizeof(magic)];
    struct stat file;
    int fd =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    ssize_t len = read(fd, head, sizeof(head));
    close(fd);
    return len == (ssize_t)sizeof(head) && memcmp(head, magic, sizeof(head)) == 0;
}

int destination_check(const char *path, struct error *error)
{
    if (!path)
        return 0;

    char database[PATH_MAX];
    size_t suffix =
        fnmatch("*-@(wal|shm)", path, FNM_CASEFOLD | FNM_EXTMATCH) == 0 ? strlen("-wal") : 0;
    (void)snprintf(database, sizeof(database), "%.*s", (int)(strlen(path) - suffix), path);
    if (has_sqlite_header(path) || has_sqlite_header(database))
        return error_set(error, -EINVAL, "%s holds a database: give -o another file", path);
    return 0;
}
