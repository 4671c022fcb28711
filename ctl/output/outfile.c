#include "ctl/output/outfile.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "ctl/output/destination.h"
#include "ctl/output/temporary.h"
#include "ctl/output/terminal.h"

enum {
    GZIP_BUFFER_SIZE = 128 * 1024
};

struct outfile {
    int fd;
    gzFile stream;               /* on a copy of `fd`. It passes plain content through */
    struct temporary *temporary; /* NULL if written directly */
    bool is_terminal;
    char name[];
};

/* These may lead to a regular file, but whoever holds the descriptor would not see a new one. */
static bool names_descriptor(const char *path)
{
    return strcmp(path, "/dev/stderr") == 0 || fnmatch("/dev/fd/*", path, 0) == 0 ||
           fnmatch("/proc/*/fd/*", path, 0) == 0;
}

static int or_errno(int result)
{
    return result < 0 ? -errno : result;
}

/* A symbolic link stays one, and a file that is replaced hands on its permissions. */
static int open_temporary(struct outfile *file, const char *path, const struct stat *existing)
{
    char target[PATH_MAX];
    if (existing && (access(path, W_OK) < 0 || !realpath(path, target)))
        return -errno;
    mode_t mask = umask(0);
    umask(mask);

    int fd = temporary_create(existing ? target : path, &file->temporary);
    if (fd >= 0)
        (void)fchmod(fd, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fd;
}

/* Returns a descriptor or a negative errno. */
static int open_descriptor(struct outfile *file, const char *path)
{
    if (destination_is_standard_output(path))
        return or_errno(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    struct stat existing;
    if (stat(path, &existing) < 0)
        return errno == ENOENT && path[strlen(path) - 1] != '/' ? open_temporary(file, path, NULL)
                                                                : -errno;
    if (S_ISREG(existing.st_mode) && !names_descriptor(path))
        return open_temporary(file, path, &existing);
    return or_errno(open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
}

static int open_stream(struct outfile *file, bool compressed)
{
    int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return -errno;
    file->is_terminal = isatty(copy);
    file->stream = gzdopen(copy, compressed ? "wb" : "wbT");
    if (!file->stream) {
        (void)close(copy);
        return -ENOMEM;
    }
    (void)gzbuffer(file->stream, GZIP_BUFFER_SIZE);
    return 0;
}

static int explain(const struct outfile *file, int rc, struct error *error)
{
    return rc < 0 ? error_set(error, rc, "cannot write %s: %s", file->name, strerror(-rc)) : 0;
}

int outfile_open(const char *path, struct outfile **out, struct error *error)
{
    const char *name = destination_is_standard_output(path) ? "standard output" : path;
    struct outfile *file = calloc(1, sizeof(*file) + strlen(name) + 1);
    if (!file)
        return error_set(error, -ENOMEM, "out of memory");
    memcpy(file->name, name, strlen(name) + 1);

    file->fd = open_descriptor(file, path);
    int rc = file->fd < 0 ? file->fd : open_stream(file, fnmatch("*.gz", name, FNM_CASEFOLD) == 0);
    if (rc < 0) {
        explain(file, rc, error);
        outfile_free(file);
        return rc;
    }
    *out = file;
    return 0;
}

static int errno_of(int zlib_result)
{
    if (zlib_result == Z_OK)
        return 0;
    return zlib_result == Z_ERRNO && errno ? -errno : zlib_result == Z_MEM_ERROR ? -ENOMEM : -EIO;
}

static int write_stream(struct outfile *file, const char *data, size_t len)
{
    int result = Z_OK;
    if (len > 0 && gzfwrite(data, 1, len, file->stream) != len)
        (void)gzerror(file->stream, &result);
    return errno_of(result);
}

int outfile_write(struct outfile *file, const char *data, size_t len, struct error *error)
{
    if (!file->is_terminal)
        return explain(file, write_stream(file, data, len), error);

    struct buf printable = {0};
    terminal_put_lines(&printable, data, len);
    int rc = printable.failed ? -ENOMEM : write_stream(file, printable.data, printable.len);
    buf_free(&printable);
    return explain(file, rc, error);
}

int outfile_finish(struct outfile *file, struct error *error)
{
    int rc = errno_of(gzclose(file->stream));
    file->stream = NULL;
    if (rc == 0 && file->temporary && fsync(file->fd) < 0 && errno != EINVAL)
        rc = -errno;
    (void)close(file->fd);
    file->fd = -1;
    return explain(file, rc, error);
}

int outfile_publish(struct outfile *file, struct error *error)
{
    return file->temporary ? explain(file, temporary_keep(file->temporary), error) : 0;
}

void outfile_free(struct outfile *file)
{
    if (!file)
        return;
    if (file->stream)
        (void)gzclose(file->stream);
    if (file->fd >= 0)
        (void)close(file->fd);
    temporary_free(file->temporary);
    free(file);
}

const char *outfile_name(const struct outfile *file)
{
    return file->name;
}
