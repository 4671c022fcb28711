/* `backup`: writes the pages that kstatd sends to a file, which gets its name once it is whole. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/bytes.h"
#include "ctl/command.h"
#include "ctl/output/row.h"
#include "ctl/output/stream.h"
#include "ctl/output/temporary.h"
#include "ctl/output/units.h"
#include "ctl/scratch.h"

/* What SQLite keeps beside a database, and would take for a part of the copy. */
static const char *const companions[] = {"-wal", "-shm", "-journal"};

static const struct column columns[] = {
    {"file", NULL, UNIT_TEXT, 0},
    {"bytes", NULL, UNIT_BYTES, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "files", NULL, false};

struct copy {
    const char *path;
    bool replace;
    struct temporary *temporary;
    int fd;
    int64_t bytes; /* UNKNOWN until the last page */
};

static int cannot_write(const struct copy *copy, int cause, struct error *error)
{
    return error_set(error, -cause, "cannot write %s: %s", copy->path, strerror(cause));
}

/* kstatd holds a lock on the first byte of its database, under whatever name it is reached. */
static bool is_in_use(const char *path)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat file;
    int fd =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return locked;
}

static int check_companions(const char *path, struct error *error)
{
    char other[PATH_MAX + sizeof("-journal")];
    size_t len = strlen(path);

    for (size_t i = 0; i < ARRAY_LEN(companions); i++) {
        (void)snprintf(other, sizeof(other), "%s%s", path, companions[i]);
        struct stat file;
        if (strcmp(companions[i], "-shm") != 0 && stat(other, &file) == 0 && file.st_size > 0)
            return error_set(error, -EEXIST,
                             "%s belongs to another database, and would damage the copy: choose "
                             "another name",
                             other);

        size_t suffix = strlen(companions[i]);
        if (len <= suffix || strcmp(path + len - suffix, companions[i]) != 0)
            continue;
        (void)snprintf(other, sizeof(other), "%.*s", (int)(len - suffix), path);
        if (access(other, F_OK) == 0)
            return error_set(error, -EINVAL, "SQLite uses the name %s for %s: choose another", path,
                             other);
    }
    return 0;
}

static int check_target(const struct copy *copy, struct error *error)
{
    struct stat file;
    bool exists = lstat(copy->path, &file) == 0;
    if (is_in_use(copy->path))
        return error_set(error, -EBUSY, "%s is a database that is in use: choose another name",
                         copy->path);
    if (strcmp(copy->path, "-") == 0 || copy->path[0] == '\0' ||
        copy->path[strlen(copy->path) - 1] == '/' || (exists && !S_ISREG(file.st_mode)))
        return error_set(error, -EINVAL,
                         "a backup needs the name of a plain file, and '%s' is none", copy->path);

    int rc = check_companions(copy->path, error);
    if (rc == 0 && exists && !copy->replace)
        return error_set(error, -EEXIST, "%s exists: choose another name, or add --replace",
                         copy->path);
    return rc;
}

static int write_page(void *context, const struct page *page, struct error *error)
{
    struct copy *copy = context;
    copy->bytes = row_number(page->head, "bytes");

    for (struct bytes in = bytes_over(page->text, page->text_len); in.left;) {
        int64_t offset;
        uint32_t len;
        bytes_read(&in, &offset, sizeof(offset));
        bytes_read(&in, &len, sizeof(len));
        const uint8_t *data = bytes_take(&in, len);
        if (in.failed || offset < 0 || offset > INT64_MAX - len)
            return service_bad_reply(error);
        int rc = scratch_write(copy->fd, (uint64_t)offset, data, len);
        if (rc < 0)
            return cannot_write(copy, -rc, error);
    }
    return 0;
}

/* So that the name, too, outlasts a power loss, where the file system can promise that. */
static void sync_folder_of(const char *path)
{
    char text[PATH_MAX];
    (void)snprintf(text, sizeof(text), "%s", path);
    int fd = open(dirname(text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    (void)fsync(fd);
    close(fd);
}

static int publish(struct copy *copy, struct error *error)
{
    if (copy->bytes <= 0)
        return service_bad_reply(error);
    if (ftruncate(copy->fd, copy->bytes) < 0 || (fsync(copy->fd) < 0 && errno != EINVAL))
        return cannot_write(copy, errno, error);

    /* Again, since the copy may have taken minutes. */
    int rc = check_target(copy, error);
    if (rc < 0)
        return rc;
    rc = temporary_keep(copy->temporary);
    if (rc < 0)
        return cannot_write(copy, -rc, error);
    sync_folder_of(copy->path);
    return 0;
}

/* People get a sentence, as for any file that is written, and programs a row. */
static int confirm(const struct table_style *style, const struct copy *copy, struct error *error)
{
    if (style->format == FORMAT_TABLE) {
        struct buf size = {0};
        units_put_bytes(&size, copy->bytes);
        stream_say(stderr, "wrote %s to %s", buf_text(&size), copy->path);
        buf_free(&size);
        return 0;
    }

    json_t *rows = json_pack("[{s:o, s:I}]", "file", query_string(copy->path), "bytes",
                             (json_int_t)copy->bytes);
    int rc = table_print(style, &layout, rows, NULL, error);
    json_decref(rows);
    return rc;
}

int command_backup(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    struct error *error = &invocation->error;
    struct copy copy = {options->operands[0], options->replace, .bytes = UNKNOWN};

    /* First, so that a private daemon has locked its file when the target is checked. */
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc == 0)
        rc = check_target(&copy, error);
    if (rc < 0)
        return rc;

    /* It is made with mode 0600, which it keeps. */
    copy.fd = temporary_create(copy.path, &copy.temporary);
    if (copy.fd < 0)
        return cannot_write(&copy, -copy.fd, error);
    rc = service_query(invocation->service, json_pack("{s:s}", "op", "backup"), write_page, &copy,
                       error);
    if (rc == 0)
        rc = publish(&copy, error);
    if (rc == 0)
        rc = confirm(&options->output, &copy, error);
    close(copy.fd);
    temporary_free(copy.temporary);
    return rc;
}
