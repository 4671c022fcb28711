/* `gpus`: a row for each GPU of each node. */
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/inventory.h"
#include "ctl/output/stream.h"

#define PROBE_PATIENCE_NS (15 * NS_PER_SECOND)
#define PROBE_POLL_US 50000

static const struct column columns[] = {
    {"node", NULL, UNIT_TEXT, 0},
    {"index", "GPU", UNIT_ID, 0},
    {"name", "NAME", UNIT_TEXT, 0},
    {"arch", "ARCH", UNIT_TEXT, 2},
    {"sm_count", "SMS", UNIT_COUNT, 5},
    {"processes", "PROCS", UNIT_COUNT, 4},
    {"launches", "LAUNCHES", UNIT_COUNT, 0},
    {"total_ns", "TOTAL", UNIT_DURATION, 3},
    {"busy_ns", "BUSY", UNIT_DURATION, 1},
    {"busy_share", "BUSY%", UNIT_FRACTION, 0},
    {"theoretical_occupancy", "OCC", UNIT_FRACTION, 6},
    {"achieved_occupancy", "ACHIEVED", UNIT_FRACTION, 7},
    {"uuid", "UUID", UNIT_TEXT, 2},
    {"made_up", NULL, UNIT_TEXT, 0},
    {"span_ns", NULL, UNIT_DURATION, 0},
    {"first_ns", NULL, UNIT_TIME, 0},
    {"end_ns", NULL, UNIT_TIME, 0},
    {"warp_size", NULL, UNIT_COUNT, 0},
    {"threads_per_sm", NULL, UNIT_COUNT, 0},
    {"blocks_per_sm", NULL, UNIT_COUNT, 0},
    {"registers_per_sm", NULL, UNIT_COUNT, 0},
    {"registers_per_block", NULL, UNIT_COUNT, 0},
    {"shared_bytes_per_sm", NULL, UNIT_BYTES, 0},
    {"shared_bytes_per_block", NULL, UNIT_BYTES, 0},
};

static const char *const order[] = {"node", "index", "name", "uuid", NULL};

static const struct inventory inventory = {
    .layout = {columns, ARRAY_LEN(columns), "GPUs", "No GPUs match.", false},
    .order = order,
    .has_busy_share = true,
};

static int add_derived(json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_incref(json_array_get(rows, i));
        row_set_all(&row, json_object_get(row, "limits"));
        row_set_share(&row, "busy_share", row_number(row, "busy_ns"), row_number(row, "span_ns"));
        if (!row)
            return -ENOMEM;
        json_decref(row);
    }
    return 0;
}

static int note_probe(void *running, const struct page *page, struct error *error)
{
    (void)error;
    *(bool *)running |= strcmp(row_text(page->head, "gpu_probe"), "running") == 0;
    return 0;
}

/* A daemon that has just started does not know the idle GPUs yet. No process has this pid, so
 * asking costs it nothing. */
static int await_probe(struct invocation *invocation)
{
    int64_t patience_ns = min_i64(PROBE_PATIENCE_NS, invocation->options.service.timeout_ns);
    int64_t began_ns = clock_steady_ns();
    int rc = invocation_connect(invocation, SERVICE_READ);
    while (rc == 0) {
        bool running = false;
        json_t *request = json_pack("{s:s, s:{s:i}}", "op", "gpus", "filter", "pid", INT32_MAX);
        rc = service_query(invocation->service, request, note_probe, &running, &invocation->error);
        if (!running)
            break;
        if (clock_steady_ns() - began_ns > patience_ns) {
            stream_say(stderr, "kstatd is still waiting for the driver, so idle GPUs are missing");
            break;
        }
        (void)usleep(PROBE_POLL_US);
    }
    return rc;
}

int command_gpus(struct invocation *invocation)
{
    struct coverage coverage = {0};
    json_t *rows = json_array();
    int rc = await_probe(invocation);
    if (rc == 0)
        rc = question_list(invocation, "gpus", rows, &coverage);
    if (rc == 0)
        rc = inventory_print(invocation, &inventory, add_derived(rows) == 0 ? rows : NULL,
                             &coverage);
    json_decref(rows);
    return rc;
}
