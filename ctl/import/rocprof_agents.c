#include "ctl/import/rocprof_agents.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/array.h"
#include "ctl/import/csv.h"
#include "ctl/import/csv_header.h"
#include "ctl/import/decimal.h"
#include "ctl/import/field.h"
#include "ctl/import/paths.h"

enum agent_column {
    COLUMN_NODE,
    COLUMN_LOGICAL,
    COLUMN_TYPE,
    COLUMN_ARCH,
    COLUMN_PRODUCT,
    COLUMN_UNITS,
    COLUMN_WAVE_SIZE,
    COLUMNS,
};

static const char *const names[COLUMNS] = {
    "Node_Id",      "Logical_Node_Id", "Agent_Type",      "Name",
    "Product_Name", "Cu_Count",        "Wave_Front_Size",
};

static int32_t number_of(const struct csv *csv, int32_t least)
{
    int64_t value = UNKNOWN;
    decimal_parse_i64(csv->text, csv->len, 0, &value);
    return value >= least && value <= INT32_MAX ? (int32_t)value : UNKNOWN;
}

static void set_cell(struct agent *agent, enum agent_column column, const struct csv *csv,
                     int32_t gpus_before)
{
    if (column == COLUMN_NODE)
        agent->numbers[AGENT_BY_NODE] = number_of(csv, 0);
    else if (column == COLUMN_LOGICAL)
        agent->numbers[AGENT_BY_LOGICAL] = number_of(csv, 0);
    else if (column == COLUMN_TYPE && strcmp(csv->text, "GPU") == 0)
        agent->numbers[AGENT_BY_GPU] = gpus_before;
    else if (column == COLUMN_ARCH)
        (void)snprintf(agent->arch, sizeof(agent->arch), "%s", csv->text);
    else if (column == COLUMN_PRODUCT)
        (void)snprintf(agent->name, sizeof(agent->name), "%s", csv->text);
    else if (column == COLUMN_UNITS)
        agent->compute_units = number_of(csv, 1);
    else if (column == COLUMN_WAVE_SIZE)
        agent->wave_size = number_of(csv, 1);
}

static int read_rows(struct agents *agents, struct csv *csv, struct error *error)
{
    static const struct agent unknown = {
        .numbers = {UNKNOWN, UNKNOWN, UNKNOWN}, .compute_units = UNKNOWN, .wave_size = UNKNOWN};
    size_t places[COLUMNS] = {0}; /* from 1 */
    struct agent agent = unknown;
    bool in_header = true;
    int rc;

    while ((rc = csv_next(csv, error)) > 0 && agents->count < GPU_HANDLE_MAX) {
        for (enum agent_column column = 0; column < COLUMNS; column++) {
            if (in_header && field_is_spelled(names[column], csv->text, csv->len))
                places[column] = csv->column + 1;
            else if (!in_header && places[column] == csv->column + 1)
                set_cell(&agent, column, csv, (int32_t)agents->count);
        }
        if (csv->end == CSV_END_CELL)
            continue;
        if (agent.numbers[AGENT_BY_GPU] != UNKNOWN) {
            if (array_reserve(&agents->gpus, &agents->capacity, agents->count + 1, sizeof(agent)) <
                0)
                return error_set(error, -ENOMEM, "out of memory");
            agents->gpus[agents->count++] = agent;
        }
        agent = unknown;
        in_header = false;
    }
    return rc < 0 ? rc : 0;
}

/* Only its head is read, which holds thousands of agents. */
static int read_file(struct agents *agents, const char *path, struct error *error)
{
    const struct csv_marks marks = {.all = CSV_NAMES("Node_Id", "Agent_Type", "Name")};
    struct csv_header header;
    struct input input;

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        const char *cause = strerror(errno);
        return error_set(error, -EIO, "cannot open: %s", cause);
    }
    int rc = input_open(&input, fd, NULL, error);
    if (rc < 0)
        return rc;
    if (csv_header_find(input.at, (size_t)(input.end - input.at), &marks, &header)) {
        struct input view = input_view(&input);
        view.at += header.offset;
        struct csv csv = csv_start(&view, header.delimiter, header.line);
        rc = read_rows(agents, &csv, error);
        csv_free(&csv);
    } else {
        rc = error_set(error, -EBADMSG, "it has no header with Node_Id, Agent_Type and Name");
    }
    input_close(&input);
    return rc;
}

struct agents agents_read_beside(struct reading *reading)
{
    struct agents agents = {0};
    struct buf path = {0};
    struct error error;

    if (paths_find_beside(&path, reading->path, "kernel_trace", "agent_info.csv") &&
        read_file(&agents, buf_text(&path), &error) < 0) {
        buf_printf(&reading->notes, "left out the agent_info file beside it: %s\n", error.text);
        agents.count = 0;
    }
    buf_free(&path);
    return agents;
}

const struct agent *agents_find(const struct agents *agents, enum agent_naming naming,
                                int64_t number)
{
    const struct agent *by_node = NULL; /* with --agent-index absolute, "Agent 4" is a node */

    for (size_t i = 0; i < agents->count; i++) {
        const struct agent *agent = &agents->gpus[i];
        if (agent->numbers[naming] == number)
            return agent;
        if (naming == AGENT_BY_LOGICAL && agent->numbers[AGENT_BY_NODE] == number)
            by_node = agent;
    }
    return by_node;
}
