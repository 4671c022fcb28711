/* The fields of an export. To add one, add a line to the table and to docs/formats.md. */
#ifndef DAEMON_EXPORT_COLUMNS_H
#define DAEMON_EXPORT_COLUMNS_H

#include <stddef.h>

#include "daemon/export/value.h"
#include "daemon/store/entity.h"
#include "daemon/store/theoretical.h"

/* What a value depends on, and so for which launches its text can be used again. */
enum scope {
    SCOPE_LAUNCH,
    SCOPE_KERNEL,
    SCOPE_SHAPE,
    SCOPE_TRACK,
    SCOPE_SHAPE_ON_TRACK,
};

/* What a column reads. */
struct row {
    const struct launch *launch;
    const struct kernel *kernel;
    const struct shape *shape;
    const struct track *track;
    const struct process *process;
    const struct theoretical *theoretical; /* only for SCOPE_SHAPE_ON_TRACK */
};

struct column {
    const char *key;
    enum scope scope;
    struct value (*get)(const struct row *row);
    const char *chrome_key; /* among the arguments of an event, or NULL */
    const char *csv_stem;   /* of dimensions, which make the columns STEM_x, STEM_y and STEM_z */
};

extern const struct column columns[];
extern const size_t column_count;

#endif
