#include "daemon/publish/clickhouse_target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

int clickhouse_target_check(const struct clickhouse_target *target, struct error *error)
{
    if (!target->url[0])
        return 0;
    const char *plain = after_prefix(target->url, "http://");
    const char *host = plain ? plain : after_prefix(target->url, "https://");

    if (strpbrk(target->url, "@?#"))
        return error_set(error, -EINVAL,
                         "clickhouse-url takes no user, password or parameters: put USER:PASSWORD "
                         "in a file, and name that in clickhouse-credentials");
    if (!host || strcspn(host, ":/") == 0 || strchr(host, ' '))
        return error_set(error, -EINVAL,
                         "clickhouse-url must be like http://HOST:8123 or https://HOST:8443");
    if (plain && target->ca[0])
        return error_set(error, -EINVAL,
                         "clickhouse-ca is set, but clickhouse-url does not start with https://");
    if (target->database[strspn(target->database, WORD_CHARACTERS "-")])
        return error_set(error, -EINVAL, "clickhouse-database holds only letters, digits, _ and -");
    return 0;
}

/* A pipe with no writer must not hold the thread up. */
static ssize_t read_start(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return -errno;
    ssize_t len = read(fd, text, size);
    len = len < 0 ? -errno : len;
    close(fd);
    return len;
}

int clickhouse_target_credentials(const struct clickhouse_target *target, struct credentials *out,
                                  struct error *error)
{
    const char *path = target->credentials;
    char *text = out->user;
    *out = (struct credentials){.password = ""};
    if (!path[0])
        return 0;

    ssize_t len = read_start(path, text, sizeof(out->user) - 1);
    if (len < 0)
        return error_set(error, (int)len, "cannot read %s: %s", path, strerror((int)-len));
    bool whole = (size_t)len < sizeof(out->user) - 1;
    while (len > 0 && (text[len - 1] == '\n' || text[len - 1] == '\r'))
        text[--len] = '\0';

    char *colon = strchr(text, ':');
    if (!whole || !colon || colon == text || strcspn(text, "\r\n") != (size_t)len)
        return error_set(error, -EINVAL, "%s must hold one line, USER:PASSWORD", path);
    *colon = '\0';
    out->password = colon + 1;
    return 0;
}
