/* The SQLite export of Nsight Systems. Its tables and columns differ by version. */
#include <inttypes.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/import/draft.h"
#include "ctl/import/foreign.h"
#include "ctl/import/nsys_target.h"
#include "ctl/import/reading.h"

enum {
    COLUMN_START,
    COLUMN_END,
    COLUMN_GLOBAL_PID,
    COLUMN_NAMES, /* three, the best first */
    COLUMN_FIELDS = COLUMN_NAMES + 3,
};

static const struct {
    const char *name;
    enum field field;
} columns[] = {
    [COLUMN_START] = {"start", FIELD_START_NS},
    [COLUMN_END] = {"end", FIELD_NONE},
    [COLUMN_GLOBAL_PID] = {"globalPid", FIELD_NONE},
    [COLUMN_NAMES] = {"demangledName", FIELD_NAME},
    {"mangledName", FIELD_NONE},
    {"shortName", FIELD_NONE},
    [COLUMN_FIELDS] = {"deviceId", FIELD_GPU_INDEX},
    {"streamId", FIELD_STREAM},
    {"correlationId", FIELD_CORRELATION},
    {"graphId", FIELD_GRAPH},
    {"gridX", FIELD_GRID},
    {"gridY", FIELD_GRID + 1},
    {"gridZ", FIELD_GRID + 2},
    {"blockX", FIELD_BLOCK},
    {"blockY", FIELD_BLOCK + 1},
    {"blockZ", FIELD_BLOCK + 2},
    {"clusterX", FIELD_CLUSTER},
    {"clusterY", FIELD_CLUSTER + 1},
    {"clusterZ", FIELD_CLUSTER + 2},
    {"staticSharedMemory", FIELD_STATIC_SHARED},
    {"dynamicSharedMemory", FIELD_DYNAMIC_SHARED},
    {"registersPerThread", FIELD_REGISTERS},
    {"localMemoryPerThread", FIELD_LOCAL},
};

struct nsys {
    struct reading *reading;
    struct database database;
    struct nsys_target target;
    struct cursor strings;
    struct draft draft;
    bool lacks_date; /* some launch counts from a start that is not known */
};

static int read_name(struct nsys *nsys, const struct cursor *row)
{
    for (int column = COLUMN_NAMES; column < COLUMN_FIELDS; column++) {
        int64_t id = cursor_integer(row, column, UNKNOWN);
        size_t len;
        if (id == UNKNOWN)
            continue;
        cursor_seek(&nsys->strings, id);
        int rc = database_next(&nsys->database, &nsys->strings);
        if (rc < 0)
            return rc;
        const char *name = rc ? cursor_text(&nsys->strings, 0, &len) : "";
        if (*name) {
            draft_set(&nsys->draft, FIELD_NAME, name, len);
            break;
        }
    }
    return 0;
}

static int read_times(struct nsys *nsys, const struct cursor *row, struct launch *launch)
{
    struct error *error = nsys->reading->error;
    int64_t start = cursor_integer(row, COLUMN_START, INT64_MIN);
    int64_t end = cursor_integer(row, COLUMN_END, INT64_MIN);
    /* `nsys export --ts-normalize` has added the base already. */
    int64_t base = start > RELATIVE_TIME_MAX_NS ? 0 : nsys->target.start_ns;

    if (start == INT64_MIN || end == INT64_MIN)
        return error_set(error, -EINVAL, "start and end must be whole numbers");
    launch->start_ns = add_saturated(max_i64(base, 0), start);
    launch->duration_ns = add_saturated(end, -start);
    if (end < start || !launch_is_valid(launch))
        return error_set(error, -EINVAL,
                         "start is %" PRId64 " and end is %" PRId64
                         ": a launch lasts from 0 to 366 days, between the years 1970 and 2262",
                         start, end);
    nsys->lacks_date |= base == UNKNOWN;
    return 0;
}

static void note_graph(struct recorded_process *process, const struct launch *launch)
{
    if (!process->graphs_end_ns || launch->start_ns < process->graphs_first_ns)
        process->graphs_first_ns = launch->start_ns;
    process->graphs_end_ns = max_i64(process->graphs_end_ns, launch_end_ns(launch) + 1);
}

/* `name` is given for whole graphs, and NULL for kernels. */
static int add_row(struct nsys *nsys, const struct cursor *row, const char *name)
{
    struct error *error = nsys->reading->error;
    struct draft *draft = &nsys->draft;
    struct recorded_track track;
    struct launch launch;
    struct shape shape;
    const struct buf *kept_name;
    int64_t device;

    draft_clear(draft);
    for (int i = COLUMN_FIELDS; i < (int)ARRAY_LEN(columns); i++) {
        size_t len;
        const char *text = cursor_text(row, i, &len);
        draft_set(draft, columns[i].field, text, len);
    }
    if (name)
        draft_set(draft, FIELD_NAME, name, strlen(name));

    int rc = name ? 0 : read_name(nsys, row);
    if (rc == 0)
        rc = draft_launch(draft, &launch, &shape, &kept_name, error);
    if (rc == 0)
        rc = read_times(nsys, row, &launch);
    if (rc == 0)
        rc = draft_integer(draft, FIELD_GPU_INDEX, INT32_MAX, &device, error);
    if (rc == 0)
        rc = nsys_target_track(&nsys->target, cursor_integer(row, COLUMN_GLOBAL_PID, UNKNOWN),
                               device, &track, error);
    if (rc != 0)
        return rc;
    if (name)
        note_graph(track.process, &launch);
    return recording_add(nsys->reading->recording, track, &launch, &shape, kept_name, error);
}

static int read_table(struct nsys *nsys, const char *table, const char *name)
{
    struct reading *reading = nsys->reading;
    const char *names[ARRAY_LEN(columns)];
    struct cursor cursor;

    for (size_t i = 0; i < ARRAY_LEN(columns); i++)
        names[i] = columns[i].name;
    int rc = database_select(&nsys->database,
                             &(struct selection){table, names, ARRAY_LEN(names), NULL}, &cursor);
    for (int i = COLUMN_START; rc == 0 && cursor.statement && i <= COLUMN_END; i++)
        if (!(cursor.present >> i & 1))
            rc = error_set(reading->error, -EBADMSG, "table %s has no column %s", table, names[i]);

    while (rc == 0 && (rc = database_next(&nsys->database, &cursor)) > 0) {
        rc = add_row(nsys, &cursor, name);
        if (rc == -EINVAL) {
            error_format(reading->error, "row %" PRId64 " of %s: %s", cursor.row, table,
                         reading->error->text);
            rc = reading_refuse(reading);
        }
    }
    cursor_close(&cursor);
    return rc;
}

/* Unless told otherwise, nsys records a graph as a whole, in a table of its own. */
static int read_launches(struct nsys *nsys)
{
    struct reading *reading = nsys->reading;
    int rc = read_table(nsys, "CUPTI_ACTIVITY_KIND_KERNEL", NULL);
    uint64_t kernels = reading->recording->launches;

    if (rc == 0)
        rc = read_table(nsys, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", GRAPH_LAUNCH_NAME);
    if (reading->recording->launches > kernels)
        buf_puts(&reading->notes,
                 "each run of a CUDA graph is one launch, named " GRAPH_LAUNCH_NAME
                 ": 'nsys profile --cuda-graph-trace=node' records the kernels in it\n");
    if (nsys->lacks_date)
        buf_puts(&reading->notes, "the start of the session is not in the file: its times count "
                                  "from 1970-01-01 00:00 UTC\n");
    return rc < 0 ? rc : database_check_whole(&nsys->database);
}

static int check_maker(struct nsys *nsys)
{
    static const char *const marks[] = {"StringIds", "TARGET_INFO_*"};

    for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
        int rc = database_has_table(&nsys->database, marks[i]);
        if (rc != 0)
            return rc < 0 ? rc : 0;
    }
    const struct foreign *foreign = foreign_find_database(&nsys->database);
    if (foreign)
        return foreign_refuse(nsys->reading, foreign);
    return error_set(nsys->reading->error, -ENOMSG,
                     "an SQLite database, but no export of Nsight Systems");
}

static int read_export(struct reading *reading)
{
    static const char *const value[] = {"value"};
    static const struct selection strings = {"StringIds", value, 1, "id"};
    struct nsys nsys = {.reading = reading};

    int rc = draft_init(&nsys.draft, NAMING_COLUMNS, reading->error);
    if (rc < 0)
        return rc;
    for (size_t i = COLUMN_FIELDS; i < ARRAY_LEN(columns); i++)
        nsys.draft.spelling[columns[i].field] = columns[i].name;

    rc = database_open(&nsys.database, &reading->input, reading->error);
    if (rc == 0)
        rc = check_maker(&nsys);
    if (rc == 0)
        rc = nsys_target_read(&nsys.target, &nsys.database, reading->recording);
    if (rc == 0)
        rc = database_select(&nsys.database, &strings, &nsys.strings);
    if (rc == 0)
        rc = read_launches(&nsys);
    cursor_close(&nsys.strings);
    nsys_target_free(&nsys.target);
    database_close(&nsys.database);
    draft_free(&nsys.draft);
    return rc;
}

const struct format format_nsys = {.name = "nsys",
                                   .vendor = GPU_VENDOR_NVIDIA,
                                   .recognizes = database_recognizes,
                                   .read = read_export};
