#include "ctl/nodes/hostlist.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/address.h"
#include "base/buf.h"
#include "proto/query.h"

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    DIGITS_MAX = 9,
    RANGES_MAX = 8, /* in one host */
    ITEM_MAX = 64 * 1024,
};

struct expansion {
    struct dict *hosts;
    size_t made; /* with the repeats */
    struct buf host;
    const char *item;
    struct error *error;
};

static int add_host(struct expansion *expansion)
{
    struct error *error = expansion->error;
    const char *text = buf_text(&expansion->host);
    struct address address;
    if (++expansion->made > HOSTS_MAX)
        return error_set(error, -EINVAL, "that is more than %d nodes", HOSTS_MAX);
    if (expansion->host.failed)
        return error_set(error, -ENOMEM, "out of memory");
    if (address_parse(text, REMOTE_PORT, &address, error) < 0)
        return -EINVAL;
    if (!address.host[0])
        return error_set(error, -EINVAL, "'%s' has no host", text);

    struct address *kept = dict_add(expansion->hosts, text, expansion->host.len, NULL);
    if (!kept)
        return error_set(error, -ENOMEM, "out of memory");
    *kept = address;
    return 0;
}

static bool read_number(const char **at, uint64_t *number)
{
    size_t len = strspn(*at, DIGITS);
    *number = strtoull(*at, NULL, 10);
    *at += len;
    return len > 0 && len <= DIGITS_MAX;
}

static int refuse_range(const struct expansion *expansion)
{
    return error_set(expansion->error, -EINVAL,
                     "'%.200s' has a bad range: write it like gpu[001-064,100]", expansion->item);
}

/* Brackets with a colon in them hold an IPv6 address, and not a range. */
static const char *find_range(const char *text)
{
    const char *open = strchr(text, '[');
    while (open && open[strcspn(open, ":]")] == ':')
        open = strchr(open + 1, '[');
    return open;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than RANGES_MAX. */
static int expand_from(struct expansion *expansion, const char *text, int depth)
{
    struct buf *host = &expansion->host;
    const char *open = find_range(text);
    buf_put(host, text, open ? (size_t)(open - text) : strlen(text));
    if (!open)
        return add_host(expansion);
    const char *close = strchr(open, ']');
    if (!close || depth == RANGES_MAX)
        return refuse_range(expansion);

    size_t stem = host->len;
    int rc = 0;
    for (const char *at = open; rc == 0 && at < close;) {
        uint64_t first;
        int width = (int)strspn(++at, DIGITS);
        bool sound = read_number(&at, &first);
        uint64_t last = first;
        if (sound && *at == '-') {
            at++;
            sound = read_number(&at, &last);
        }
        if (!sound || last < first || (*at != ',' && at != close))
            return refuse_range(expansion);
        for (uint64_t number = first; rc == 0 && number <= last; number++) {
            host->len = stem;
            buf_printf(host, "%0*" PRIu64, width, number);
            rc = expand_from(expansion, close + 1, depth + 1);
        }
    }
    return rc;
}

/* Up to the next comma or blank that is not in brackets. */
static size_t item_len(const char *text)
{
    bool bracketed = false;
    size_t len = 0;
    for (; text[len] && (bracketed || !strchr("," BLANKS, text[len])); len++)
        bracketed = text[len] == '[' || (bracketed && text[len] != ']');
    return len;
}

static int expand_list(struct expansion *expansion, const char *list)
{
    struct buf item = {0};
    int rc = 0;
    for (const char *at = list + strspn(list, "," BLANKS); rc == 0 && *at;) {
        size_t len = item_len(at);
        buf_clear(&item);
        buf_put(&item, at, len);
        buf_clear(&expansion->host);
        expansion->item = buf_text(&item);
        rc = expand_from(expansion, expansion->item, 0);
        at += len + strspn(at + len, "," BLANKS);
    }
    buf_free(&item);
    return rc;
}

static int expand_line(struct expansion *expansion, char *line, size_t len)
{
    if (strcspn(line, "\r") + strlen("\r\n") < len || strlen(line) != len || len > ITEM_MAX)
        return error_set(expansion->error, -EINVAL, "save it as UTF-8, with Unix line ends");
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line[strcspn(line, "#")] = '\0';

    /* Open MPI's host files have "slots=8" after each host. */
    char *setting = strchr(line, '=');
    while (setting && setting > line && !strchr(BLANKS, *setting))
        setting--;
    if (setting && setting > line)
        *setting = '\0';
    return expand_list(expansion, line);
}

static int expand_file(struct expansion *expansion, const char *path)
{
    struct error *error = expansion->error;
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, -EINVAL, "cannot read %s: %s", path, strerror(errno));

    char *line = NULL;
    size_t capacity = 0;
    int rc = 0;
    ssize_t len;
    for (size_t number = 1; rc == 0 && (len = getline(&line, &capacity, file)) >= 0; number++)
        if ((rc = expand_line(expansion, line, (size_t)len)) < 0)
            error_format(error, "%s:%zu: %s", path, number, error->text);
    if (rc == 0 && ferror(file))
        rc = error_set(error, -EINVAL, "cannot read %s: %s", path, strerror(errno));
    free(line);
    (void)fclose(file);
    return rc;
}

int hostlist_expand(const char *list, struct dict *hosts, struct error *error)
{
    struct expansion expansion = {.hosts = hosts, .error = error};
    int rc = list[0] == '@' ? expand_file(&expansion, list + 1) : expand_list(&expansion, list);
    buf_free(&expansion.host);
    if (rc == 0 && hosts->count == 0)
        return error_set(error, -EINVAL, "'%s' names no node", list);
    return rc;
}
