#include "ctl/import/field.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"

enum {
    KEY_SIZE = 32
};

const struct field_info field_table[FIELDS] = {
    [FIELD_NAME] = {.column = "kernel_name", .kind = KIND_TEXT},
    [FIELD_RAW_NAME] = {.column = "raw_name", .argument = "raw name", .kind = KIND_TEXT},
    [FIELD_GRID] = {.column = "grid_x", .argument = "grid", .array = "grid_dim"},
    {.column = "grid_y"},
    {.column = "grid_z"},
    [FIELD_BLOCK] = {.column = "block_x", .argument = "block", .array = "block_dim"},
    {.column = "block_y"},
    {.column = "block_z"},
    [FIELD_CLUSTER] = {.column = "cluster_x", .argument = "cluster", .array = "cluster_dim"},
    {.column = "cluster_y"},
    {.column = "cluster_z"},
    [FIELD_SHARED] = {.column = "shared_memory_bytes", .argument = "shared memory"},
    [FIELD_STATIC_SHARED] = {.column = "static_shared_bytes", .argument = "static shared memory"},
    [FIELD_DYNAMIC_SHARED] = {.column = "dynamic_shared_bytes",
                              .argument = "dynamic shared memory"},
    [FIELD_REGISTERS] = {.column = "register_count", .argument = "registers per thread"},
    [FIELD_LOCAL] = {.column = "local_memory_bytes", .argument = "local memory"},
    [FIELD_THEORETICAL] = {.column = "theoretical_occupancy",
                           .argument = "theoretical occupancy",
                           .kind = KIND_FRACTION},
    [FIELD_ACHIEVED] = {.column = "achieved_occupancy",
                        .argument = "achieved occupancy",
                        .kind = KIND_FRACTION},
    [FIELD_START_NS] = {.column = "start_ns"},
    [FIELD_START_US] = {.argument = "ts", .kind = KIND_REAL},
    [FIELD_DURATION_NS] = {.column = "duration_ns"},
    [FIELD_DURATION_US] = {.argument = "dur", .kind = KIND_REAL},
    [FIELD_DURATION_MS] = {.column = "elapsed_ms", .kind = KIND_REAL},
    [FIELD_UNTIMED] = {.argument = "untimed", .kind = KIND_TEXT},
    [FIELD_STREAM] = {.column = "stream", .argument = "stream"},
    [FIELD_RECORDED_STREAM] = {.argument = "recorded stream"},
    [FIELD_CORRELATION] = {.column = "correlation_id", .argument = "correlation"},
    [FIELD_GRAPH] = {.column = "graph_id", .argument = "graph id"},
    [FIELD_GPU_INDEX] = {.column = "gpu_index", .argument = "device"},
    [FIELD_GPU_UUID] = {.column = "gpu_uuid", .kind = KIND_TEXT},
    [FIELD_GPU_NAME] = {.column = "gpu_name", .kind = KIND_TEXT},
    [FIELD_GPU_ARCH] = {.column = "gpu_arch", .kind = KIND_TEXT},
    [FIELD_GPU_LIMITS] = {.column = "gpu_sm_count"},
    {.column = "gpu_warp_size"},
    {.column = "gpu_threads_per_sm"},
    {.column = "gpu_blocks_per_sm"},
    {.column = "gpu_registers_per_sm"},
    {.column = "gpu_registers_per_block"},
    {.column = "gpu_shared_bytes_per_sm"},
    {.column = "gpu_shared_bytes_per_block"},
    [FIELD_PROCESS] = {.column = "process"},
    [FIELD_PID] = {.column = "pid"},
    [FIELD_UID] = {.column = "uid"},
    [FIELD_JOB] = {.column = "job", .kind = KIND_TEXT},
    [FIELD_RANK] = {.column = "rank"},
    [FIELD_HOST] = {.column = "host", .kind = KIND_TEXT},
    [FIELD_COMMAND] = {.column = "command", .kind = KIND_TEXT},
    [FIELD_SOURCE] = {.column = "source", .kind = KIND_TEXT},
};

static const char *const derived_columns[] = {"total_threads", "occupancy_limiters", "folded"};

/* A digit, a letter in lower case, or else NUL. */
static char simple(char c)
{
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return (char)((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? c : '\0');
}

/* Keeps the letters and digits, in lower case. Returns how many, or 0 if they are too many. */
static size_t simplify(const char *name, size_t len, char key[KEY_SIZE])
{
    size_t size = 0;
    for (size_t i = 0; i < len; i++) {
        if (!simple(name[i]))
            continue;
        if (size == KEY_SIZE)
            return 0;
        key[size++] = simple(name[i]);
    }
    return size;
}

/* Returns false when out of memory. */
static bool add(struct field_index *index, const char *name, enum field field)
{
    char key[KEY_SIZE];
    if (!name)
        return true;
    enum field *value = index->naming == NAMING_COLUMNS
                            ? dict_add(&index->names, key, simplify(name, strlen(name), key), NULL)
                            : dict_add(&index->names, name, strlen(name), NULL);
    if (value)
        *value = field;
    return value != NULL;
}

int field_index_init(struct field_index *index, enum field_naming naming)
{
    bool added = true;

    *index = (struct field_index){.naming = naming, .names = DICT_OF(enum field)};
    for (enum field field = 0; field < FIELDS; field++) {
        const struct field_info *info = &field_table[field];
        /* A Chrome trace describes its tracks under the names of the columns. */
        if (naming == NAMING_COLUMNS || field >= FIELD_GPU_INDEX)
            added &= add(index, info->column, field);
        added &= add(index, naming == NAMING_COLUMNS ? info->array : info->argument, field);
    }
    for (size_t i = 0; i < ARRAY_LEN(derived_columns); i++)
        added &= add(index, derived_columns[i], FIELD_DERIVED);
    return added ? 0 : -ENOMEM;
}

void field_index_free(struct field_index *index)
{
    dict_free(&index->names);
}

enum field field_index_find(const struct field_index *index, const char *name, size_t len)
{
    char key[KEY_SIZE];
    const enum field *field = index->naming == NAMING_COLUMNS
                                  ? dict_find(&index->names, key, simplify(name, len, key))
                                  : dict_find(&index->names, name, len);
    return field ? *field : FIELD_NONE;
}

bool field_is_spelled(const char *column, const char *name, size_t len)
{
    for (const char *end = name + len;; column++, name++) {
        while (*column && !simple(*column))
            column++;
        while (name < end && !simple(*name))
            name++;
        if (!*column || name == end)
            return !*column && name == end;
        if (simple(*column) != simple(*name))
            return false;
    }
}

const char *const field_distinctive[] = {"elapsed_ms", "start_ns", "duration_ns",
                                         "grid_x",     "grid_dim", NULL};

bool field_is_distinctive(const char *name, size_t len)
{
    for (const char *const *column = field_distinctive; *column; column++)
        if (field_is_spelled(*column, name, len))
            return true;
    return false;
}
