#include "base/array.h"
#include "ctl/command.h"

static const struct column columns[] = {
    {"node", "Node", UNIT_TEXT, 0},
    {"version", "Version", UNIT_TEXT, 0},
    {"pid", "Pid", UNIT_ID, 0},
    {"started_ns", "Started", UNIT_TIME, 0},
    {"clients", "Clients", UNIT_COUNT, 0},
    {"gpus", "GPUs", UNIT_COUNT, 1},
    {"gpu_probe", "GPU probe", UNIT_TEXT, 0},
    {"gpu_probe_error", "GPU probe says", UNIT_TEXT, 1},
    {"db", "Database", UNIT_TEXT, 0},
    {"schema_version", NULL, UNIT_ID, 0},
    {"read_only", "Read-only", UNIT_TEXT, 0},
    {"db_bytes", "Size", UNIT_BYTES, 0},
    {"chunk_bytes", "Size of launches", UNIT_BYTES, 0},
    {"chunks", NULL, UNIT_COUNT, 0},
    {"stored_launches", "Stored launches", UNIT_COUNT, 0},
    {"pending_launches", NULL, UNIT_COUNT, 0},
    {"dropped", "Dropped launches", UNIT_COUNT, 0},
    {"processes", "Processes", UNIT_COUNT, 0},
    {"kernels", "Kernels", UNIT_COUNT, 0},
    {"first_ns", "First launch", UNIT_TIME, 1},
    {"last_ns", "Last launch", UNIT_TIME, 1},
    {"pauses", "Pauses in force", UNIT_COUNT, 0},
    {"bad_messages", "Bad messages", UNIT_COUNT, 0},
    {"store_error", "Cannot store", UNIT_TEXT, 1},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "nodes", NULL, true};

int command_status(struct invocation *invocation)
{
    struct error *error = &invocation->error;
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc < 0)
        return rc;

    json_t *rows = json_array();
    rc = service_query(invocation->service, json_pack("{s:s}", "op", "status"),
                       service_collect_rows, rows, error);
    if (rc == 0)
        rc = table_print(&invocation->options.output, &layout, rows, NULL, error);
    json_decref(rows);
    return rc;
}
