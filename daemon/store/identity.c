#include "daemon/store/identity.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "daemon/store/schema.h"

#define MARK "user.kstat"

/* From SQLite's file format. */
enum {
    HEADER_SIZE = 100,
    FRACTIONS_OFFSET = 21,
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    DB_PAGE_SIZE = 4096,

    SCHEMA_REACH = 64 * DB_PAGE_SIZE,
};

static uint32_t number_at(int fd, off_t offset)
{
    uint32_t number;
    return pread(fd, &number, sizeof(number), offset) == sizeof(number) ? ntohl(number) : 0;
}

static bool is_sqlite_header(const char header[HEADER_SIZE])
{
    static const char magic[] = "SQLite format 3";
    static const char fractions[] = {64, 32, 32};
    return memcmp(header, magic, sizeof(magic)) == 0 &&
           memcmp(header + FRACTIONS_OFFSET, fractions, sizeof(fractions)) == 0;
}

/* The text alone is also in kstatd itself, and in an archive of a database. So the second page must
 * begin as a pointer map does, with the entries of root pages. */
static bool holds_our_tables(int fd)
{
    static const char roots[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0};
    static const char text[] = "CREATE INDEX chunks_by_cell ON chunks";

    char *start = malloc(SCHEMA_REACH);
    ssize_t len = start ? pread(fd, start, SCHEMA_REACH, 0) : 0;
    bool found = len > DB_PAGE_SIZE + (ssize_t)sizeof(roots) &&
                 memcmp(start + DB_PAGE_SIZE, roots, sizeof(roots)) == 0 &&
                 memmem(start, (size_t)len, text, strlen(text));
    free(start);
    return found;
}

int identity_check(int fd, struct error *error)
{
    char header[HEADER_SIZE] = {0};
    ssize_t len = pread(fd, header, sizeof(header), 0);
    if (len < 0)
        return error_set(error, -EIO, "%s", strerror(errno));

    bool has_id = number_at(fd, APPLICATION_ID_OFFSET) == DATABASE_APPLICATION_ID;
    if (len == HEADER_SIZE && is_sqlite_header(header))
        return has_id ? 0
                      : error_set(error, -EINVAL,
                                  "it is another program's SQLite database, not a kstat database, "
                                  "and was left as it is");
    if (has_id || fgetxattr(fd, MARK, NULL, 0) >= 0 || holds_our_tables(fd))
        return error_set(error, -EUCLEAN, "its header is destroyed");
    if (len == 0)
        return error_set(error, -ENODATA, "it is empty, not a kstat database");
    return error_set(error, -EINVAL,
                     "it is not a kstat database, and was left as it is; if it is a trace, give it "
                     "to 'kstatctl import'");
}

int64_t identity_version(int fd)
{
    char header[HEADER_SIZE] = {0};
    bool readable = pread(fd, header, sizeof(header), 0) > 0 && is_sqlite_header(header);
    return readable ? number_at(fd, USER_VERSION_OFFSET) : 0;
}

void identity_mark(int fd)
{
    (void)fsetxattr(fd, MARK, "1", 1, XATTR_CREATE);
}
