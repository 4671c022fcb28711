/* Turns launches into the text of an export, a piece at a time. docs/formats.md has the formats. */
#ifndef DAEMON_EXPORT_EXPORT_H
#define DAEMON_EXPORT_EXPORT_H

#include <jansson.h>

#include "base/buf.h"
#include "daemon/store/entity.h"

struct export_options {
    /* "chrome", "json" or "csv"; or "rows": JSON objects as in "json", one a line with no commas
     * or brackets between them, in which an integer above INT64_MAX is a string of digits. */
    const char *format;
    int64_t base_ns;      /* chrome: not after the first start */
    int64_t rank;         /* chrome: the rank of every launch in the file, or UNKNOWN */
    const char *coverage; /* chrome: a JSON object, carried in the file */

    /* With `parts` above 0, this is the part of that number in a file that several nodes write. */
    uint32_t part;
    uint32_t parts;
};

struct export;

/* Returns 0, -ENOMEM, or -EINVAL for a format that is not known. Nothing is borrowed. */
int export_open(const struct export_options *options, struct export **out);
void export_close(struct export *export);

/* About how much memory it holds. */
size_t export_bytes(const struct export *export);

/* What stands around and between the launches of all the parts: docs/protocol.md. NULL when out of
 * memory. */
json_t *export_frame(const struct export *export);

/* These append to `out`, and return 0 or -ENOMEM. Launches come by rising start. A view need not
 * outlive the call; an id always means the same thing. Memory does not grow with the launches. */
int export_begin(struct export *export, struct buf *out);
int export_put(struct export *export, const struct launch_view *view, struct buf *out);
int export_end(struct export *export, struct buf *out);

#endif
