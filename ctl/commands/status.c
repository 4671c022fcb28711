/* `status`: a row for each daemon, and its faults. */
#include "base/array.h"
#include "base/text.h"
#include "ctl/output/stream.h"
#include "ctl/output/units.h"
#include "ctl/question.h"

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
    {"max_size_bytes", "Size cap", UNIT_BYTES, 1},
    {"min_free_bytes", NULL, UNIT_BYTES, 0},
    {"budget_bytes", "Room on this disk", UNIT_BYTES, 1},
    {"launches_per_second", "Launches a second", UNIT_COUNT, 1},
    {"capacity_hours", "Hours that fit", UNIT_COUNT, 1},
    {"chunks", NULL, UNIT_COUNT, 0},
    {"stored_launches", "Stored launches", UNIT_COUNT, 0},
    {"pending_launches", NULL, UNIT_COUNT, 0},
    {"dropped", "Dropped launches", UNIT_COUNT, 0},
    {"misdated_launches", "Misdated launches", UNIT_COUNT, 0},
    {"processes", "Processes", UNIT_COUNT, 0},
    {"kernels", "Kernels", UNIT_COUNT, 0},
    {"first_ns", "First launch", UNIT_TIME, 1},
    {"last_ns", "Last launch", UNIT_TIME, 1},
    {"pauses", "Pauses in force", UNIT_COUNT, 0},
    {"bad_messages", "Bad messages", UNIT_COUNT, 0},
    {"clickhouse_sent", "Sent to ClickHouse", UNIT_COUNT, 1},
    {"clickhouse_backlog", "Waiting for ClickHouse", UNIT_COUNT, 1},
    {"clickhouse_lost", "Missing in ClickHouse", UNIT_COUNT, 1},
    {"store_error", NULL, UNIT_TEXT, 0},
    {"faults", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "nodes", NULL, true};

/* What people are shown of many nodes. */
static const struct column fleet_columns[] = {
    {"node", "NODE", UNIT_TEXT, 0},
    {"version", "VERSION", UNIT_TEXT, 3},
    {"started_ns", "STARTED", UNIT_TIME, 5},
    {"gpus", "GPUS", UNIT_COUNT, 4},
    {"clients", "CLIENTS", UNIT_COUNT, 2},
    {"db_bytes", "SIZE", UNIT_BYTES, 0},
    {"stored_launches", "STORED", UNIT_COUNT, 0},
    {"dropped", "DROPPED", UNIT_COUNT, 0},
    {"last_ns", "LAST LAUNCH", UNIT_TIME, 1},
};

static const struct table_layout fleet_layout = {fleet_columns, ARRAY_LEN(fleet_columns), "nodes",
                                                 NULL, false};

/* Below the table, where nothing is cut to fit. */
static int print_faults(const struct table_style *style, const json_t *status, struct error *error)
{
    const json_t *faults = json_object_get(status, "faults");
    struct buf text = {0};
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *fault = json_array_get(faults, i);
        const char *message = row_text(fault, "message");
        const char *node = style->many_nodes ? row_text(status, "node") : "";
        buf_puts(&text, *node ? "Fault on " : "\nFault");
        text_put_printable(&text, node, strlen(node));
        buf_puts(&text, " since ");
        units_put_value(&text, json_object_get(fault, "since_ns"), UNIT_TIME);
        buf_puts(&text, ": ");
        text_put_printable(&text, message, strlen(message));
        buf_putc(&text, '\n');
    }
    int rc = stream_write(style->stream, &text, error);
    buf_free(&text);
    return rc;
}

int command_status(struct invocation *invocation)
{
    struct error *error = &invocation->error;
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc < 0)
        return rc;

    const struct table_style *style = &invocation->options.output;
    bool for_people = style->format == FORMAT_TABLE;
    json_t *rows = json_array();
    rc = service_query(invocation->service, json_pack("{s:s}", "op", "status"),
                       service_collect_rows, rows, error);

    struct coverage coverage = {0};
    question_note_absences(invocation, &coverage);
    if (rc == 0)
        rc = table_print(style, for_people && style->many_nodes ? &fleet_layout : &layout, rows,
                         style->many_nodes ? &coverage : NULL, error);
    for (size_t i = 0; rc == 0 && for_people && i < json_array_size(rows); i++)
        rc = print_faults(style, json_array_get(rows, i), error);
    json_decref(rows);
    return rc;
}
