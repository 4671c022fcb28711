/* The fields of a launch, under the names that the exports and Kineto give them.
 * See docs/formats.md. */
#ifndef CTL_IMPORT_FIELD_H
#define CTL_IMPORT_FIELD_H

#include <stdbool.h>
#include <stddef.h>

#include "base/dict.h"

enum field {
    FIELD_NAME,
    FIELD_RAW_NAME,
    FIELD_GRID, /* x, then y and z. The same for block and cluster */
    FIELD_BLOCK = FIELD_GRID + 3,
    FIELD_CLUSTER = FIELD_BLOCK + 3,
    FIELD_SHARED = FIELD_CLUSTER + 3,
    FIELD_STATIC_SHARED,
    FIELD_DYNAMIC_SHARED,
    FIELD_REGISTERS,
    FIELD_LOCAL,
    FIELD_THEORETICAL,
    FIELD_ACHIEVED,
    FIELD_START_NS,
    FIELD_START_US,
    FIELD_DURATION_NS,
    FIELD_DURATION_US,
    FIELD_DURATION_MS,
    FIELD_UNTIMED,
    FIELD_STREAM,
    FIELD_RECORDED_STREAM,
    FIELD_CORRELATION,
    FIELD_GRAPH,
    FIELD_OWN, /* six without names, for columns that a format converts itself */

    FIELD_GPU_INDEX = FIELD_OWN + 6, /* from here on, they describe a track */
    FIELD_GPU_UUID,
    FIELD_GPU_NAME,
    FIELD_GPU_ARCH,
    FIELD_GPU_LIMITS, /* eight, in the order of struct gpu_limits */
    FIELD_PROCESS = FIELD_GPU_LIMITS + 8,
    FIELD_PID,
    FIELD_UID,
    FIELD_JOB,
    FIELD_RANK,
    FIELD_HOST,
    FIELD_COMMAND,
    FIELD_SOURCE,

    FIELDS,
    FIELD_DERIVED = FIELDS, /* exported, but kstat works it out again */
    FIELD_NONE,
};

enum field_kind {
    KIND_INTEGER,
    KIND_TEXT,
    KIND_FRACTION, /* 0 to 1 */
    KIND_REAL,
};

struct field_info {
    const char *column;   /* in CSV and JSON, or NULL */
    const char *argument; /* in a Chrome trace, or NULL */
    enum field_kind kind;
    const char *array; /* in JSON, of this field and the next two */
};

extern const struct field_info field_table[FIELDS];

enum field_naming {
    NAMING_COLUMNS, /* case, spaces and punctuation do not matter */
    NAMING_ARGUMENTS,
};

/* Finds fields by name. */
struct field_index {
    enum field_naming naming;
    struct dict names;
};

/* Returns 0 or -ENOMEM. Free the index either way. */
int field_index_init(struct field_index *index, enum field_naming naming);
void field_index_free(struct field_index *index);
enum field field_index_find(const struct field_index *index, const char *name, size_t len);

/* Whether the name is that of the column, in any case and with any spaces and punctuation. */
bool field_is_spelled(const char *column, const char *name, size_t len);

/* The columns and keys that, beside a kernel's name, mark a file as kstat's. Those of other tools
 * have kernel names too. The list ends in NULL. */
extern const char *const field_distinctive[];
bool field_is_distinctive(const char *name, size_t len);

#endif
