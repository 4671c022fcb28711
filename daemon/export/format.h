/* What a format gives export.c, and the state that it is given. */
#ifndef DAEMON_EXPORT_FORMAT_H
#define DAEMON_EXPORT_FORMAT_H

#include "daemon/export/export.h"
#include "daemon/export/layout.h"

struct export
{
    const struct export_format *format;
    struct layout layout;
    struct buf header;
    size_t coverage_at; /* in the header of a part, which leaves it out; or 0 */
    size_t columns;     /* only a part has the last, which is the node */
    bool is_part;
    int64_t launches; /* written so far */
    void *state;      /* the format's own */
};

struct export_format {
    const char *name;
    const char *separator; /* between launches */
    const char *footer;

    /* Fills in the layout, the header and any state. Returns 0, -ENOMEM or -EINVAL. */
    int (*open)(struct export *export, const struct export_options *options);

    /* Returns 0 or -ENOMEM; the caller checks `out`. */
    int (*put)(struct export *export, const struct launch_view *view, struct buf *out);

    /* Frees the state, where there is any. */
    void (*close)(void *state);
};

extern const struct export_format export_chrome;
extern const struct export_format export_csv;
extern const struct export_format export_json;
extern const struct export_format export_rows;

#endif
