#include "ctl/import/paths.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/array.h"

/* Only known ones go, since dots also part the words of names such as llama-3.1.before.json. */
static size_t extension_size(const char *name, size_t len)
{
    static const char *const extensions[] = {".gz",  ".json",   ".jsonl",   ".ndjson",
                                             ".csv", ".tsv",    ".txt",     ".trace",
                                             ".pt",  ".sqlite", ".sqlite3", ".db"};
    for (size_t i = 0; i < ARRAY_LEN(extensions); i++) {
        size_t size = strlen(extensions[i]);
        if (size < len && strncasecmp(name + len - size, extensions[i], size) == 0)
            return size;
    }
    return 0;
}

static const char *last_name(const char *path, size_t *len)
{
    const char *end = path + strlen(path);
    while (end > path && end[-1] == '/')
        end--;
    const char *name = end;
    while (name > path && name[-1] != '/')
        name--;
    *len = (size_t)(end - name);
    return name;
}

bool paths_find_beside(struct buf *out, const char *path, const char *part, const char *ending)
{
    const char *last = NULL;
    struct stat status;
    size_t len;

    buf_clear(out);
    if (!path)
        return false;
    for (const char *at = last_name(path, &len); (at = strstr(at, part)); at++)
        last = at;
    for (int gzipped = 0; last && gzipped < 2; gzipped++) {
        buf_printf(out, "%.*s%s%s", (int)(last - path), path, ending, gzipped ? ".gz" : "");
        if (stat(buf_text(out), &status) == 0 && S_ISREG(status.st_mode) &&
            strcmp(buf_text(out), path) != 0)
            return true;
        buf_clear(out);
    }
    return false;
}

void paths_put_job(struct buf *out, const char *path, bool is_folder)
{
    size_t len;
    const char *name = last_name(path, &len);
    bool is_dots = len <= 2 && strspn(name, ".") >= len;
    char *resolved = is_dots ? realpath(path, NULL) : NULL;

    if (resolved)
        name = last_name(resolved, &len);
    for (size_t size; !is_folder && (size = extension_size(name, len));)
        len -= size;
    if (len)
        buf_put(out, name, len);
    else
        buf_puts(out, "root");
    free(resolved);
}
