/* The kernel trace of rocprofv3 as CSV, from the profiler itself or from `rocpd convert`. */
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/import/rocprof_agents.h"
#include "ctl/import/sheet.h"
#include "gpu/occupancy.h"

#define OWN_END FIELD_OWN
#define OWN_AGENT (FIELD_OWN + 1)
#define OWN_ACCUMULATORS (FIELD_OWN + 2)
#define OWN_SCALARS (FIELD_OWN + 3)

enum {
    ACCUMULATOR_ALIGNMENT = 4, /* they start at a multiple of this, after the vector registers */
    SCALAR_UNIT = 16,          /* SGPR_Count is rounded up to this */
};

static const struct csv_marks marks = {
    .all = CSV_NAMES("Kernel_Name", "Start_Timestamp", "End_Timestamp"),
    .any = CSV_NAMES("Agent_Id", "Grid_Size_X"),
    .none = CSV_NAMES("Counter_Name"),
};

static const struct sheet_column columns[] = {
    {"Guid", FIELD_PROCESS, KIND_TEXT},
    {"Agent_Id", OWN_AGENT, KIND_TEXT},
    {"Stream_Id", FIELD_STREAM, KIND_INTEGER},
    {"Queue_Id", FIELD_STREAM, KIND_INTEGER},
    {"Kernel_Name", FIELD_NAME, KIND_TEXT},
    {"Correlation_Id", FIELD_CORRELATION, KIND_INTEGER},
    {"Start_Timestamp", FIELD_START_NS, KIND_INTEGER},
    {"End_Timestamp", OWN_END, KIND_INTEGER},
    {"LDS_Block_Size", FIELD_SHARED, KIND_INTEGER},
    {"Group_Segment_Size", FIELD_SHARED, KIND_INTEGER},
    {"Scratch_Size", FIELD_LOCAL, KIND_INTEGER},
    {"Private_Segment_Size", FIELD_LOCAL, KIND_INTEGER},
    {"VGPR_Count", FIELD_REGISTERS, KIND_INTEGER},
    {"Accum_VGPR_Count", OWN_ACCUMULATORS, KIND_INTEGER},
    {"SGPR_Count", OWN_SCALARS, KIND_INTEGER},
    {"Workgroup_Size_X", FIELD_BLOCK, KIND_INTEGER},
    {"Workgroup_Size_Y", FIELD_BLOCK + 1, KIND_INTEGER},
    {"Workgroup_Size_Z", FIELD_BLOCK + 2, KIND_INTEGER},
    {"Grid_Size_X", FIELD_GRID, KIND_INTEGER},
    {"Grid_Size_Y", FIELD_GRID + 1, KIND_INTEGER},
    {"Grid_Size_Z", FIELD_GRID + 2, KIND_INTEGER},
};

struct rocprof {
    struct agents agents;
    const struct gpu_arch *given_arch; /* for a GPU that is not among the agents, or NULL */
    bool from_boot;
    bool has_occupancy;
    bool saw_misfit; /* a launch that could not have run on its architecture */
};

static bool recognizes(const char *head, size_t len)
{
    return sheet_recognizes(head, len, &marks);
}

static int convert_times(struct rocprof *rocprof, struct draft *draft, struct error *error)
{
    int64_t start;
    int64_t end;

    if (draft_integer(draft, FIELD_START_NS, INT64_MAX, &start, error) < 0 ||
        draft_integer(draft, OWN_END, INT64_MAX, &end, error) < 0)
        return -EINVAL;
    if (start == UNKNOWN)
        return draft_refuse(draft, FIELD_START_NS, "every launch needs one", error);
    if (end != UNKNOWN && (end < start || end - start > DURATION_MAX_NS))
        return draft_refuse(draft, OWN_END, "it must be from 0 to 366 days after the start", error);
    draft_set_integer(draft, FIELD_DURATION_NS, end == UNKNOWN ? UNKNOWN : end - start);
    rocprof->from_boot |= start < RELATIVE_TIME_MAX_NS;
    return 0;
}

/* The file counts work-items, and the last workgroup may be a part of one. */
static int convert_grid(struct draft *draft, int64_t *threads, struct error *error)
{
    *threads = 1;
    for (unsigned i = 0; i < 3; i++) {
        int64_t items;
        int64_t size;
        if (draft_integer(draft, FIELD_GRID + i, UINT32_MAX, &items, error) < 0 ||
            draft_integer(draft, FIELD_BLOCK + i, UINT32_MAX, &size, error) < 0)
            return -EINVAL;
        draft_set_integer(draft, FIELD_GRID + i,
                          items < 0 || size <= 0 ? UNKNOWN : (items + size - 1) / size);
        *threads = min_i64(*threads * max_i64(size, 0), INT32_MAX);
    }
    return 0;
}

static int convert_agent(const struct rocprof *rocprof, struct draft *draft,
                         const struct gpu_arch **arch, struct error *error)
{
    static const char *const prefixes[AGENT_NAMINGS] = {"", "Agent", "GPU"};
    enum agent_naming naming = AGENT_NAMINGS - 1;
    int64_t number;

    *arch = NULL;
    if (!draft_has(draft, OWN_AGENT))
        return 0;
    const char *text = draft->text[OWN_AGENT].data;
    while (naming > AGENT_BY_NODE && strncmp(text, prefixes[naming], strlen(prefixes[naming])) != 0)
        naming--;
    text += strlen(prefixes[naming]);
    text += strspn(text, " ");
    draft_set(draft, FIELD_GPU_INDEX, text, strlen(text));
    if (draft_integer(draft, FIELD_GPU_INDEX, INT32_MAX, &number, error) < 0 || number == UNKNOWN)
        return draft_refuse(draft, OWN_AGENT, "it must be like 4, Agent 4 or GPU 0", error);

    const struct agent *agent = agents_find(&rocprof->agents, naming, number);
    *arch = agent && agent->arch[0] ? gpu_arch_find(agent->arch) : rocprof->given_arch;
    if (agent) {
        draft_set(draft, FIELD_GPU_ARCH, agent->arch, strlen(agent->arch));
        draft_set(draft, FIELD_GPU_NAME, agent->name, strlen(agent->name));
        draft_set_integer(draft, FIELD_GPU_LIMITS, agent->compute_units);
        draft_set_integer(draft, FIELD_GPU_LIMITS + 1, agent->wave_size);
    }
    return 0;
}

/* A record has room for one count of registers. Occupancy takes three, so it is worked out here. */
static int convert_registers(struct rocprof *rocprof, struct draft *draft,
                             const struct gpu_arch *arch, int64_t threads, struct error *error)
{
    int64_t vectors;
    int64_t accumulators;
    int64_t scalars;
    int64_t shared;

    if (draft_integer(draft, FIELD_REGISTERS, INT16_MAX, &vectors, error) < 0 ||
        draft_integer(draft, OWN_ACCUMULATORS, INT16_MAX, &accumulators, error) < 0 ||
        draft_integer(draft, OWN_SCALARS, INT16_MAX, &scalars, error) < 0 ||
        draft_integer(draft, FIELD_SHARED, INT32_MAX, &shared, error) < 0)
        return -EINVAL;
    if (vectors != UNKNOWN && accumulators > 0)
        vectors = round_up_i64(vectors, ACCUMULATOR_ALIGNMENT) + accumulators;
    draft_set_integer(draft, FIELD_REGISTERS, vectors);
    if (!arch || arch->vendor != GPU_VENDOR_AMD || threads == 0 || vectors == UNKNOWN ||
        accumulators == UNKNOWN || scalars == UNKNOWN || shared == UNKNOWN)
        return 0;

    if (scalars <= round_up_i64(arch->scalar_registers_per_warp, SCALAR_UNIT))
        scalars = min_i64(scalars, arch->scalar_registers_per_warp);
    struct occupancy_demand demand = {.threads = threads,
                                      .registers = (int32_t)vectors,
                                      .shared_bytes = (int32_t)shared,
                                      .scalar_registers = (int32_t)scalars};
    struct occupancy occupancy = occupancy_compute(arch, &demand);
    rocprof->saw_misfit |= occupancy.blocks == 0;
    rocprof->has_occupancy |= occupancy.blocks > 0;
    if (occupancy.blocks > 0) {
        buf_clear(&draft->key);
        buf_put_double(&draft->key, occupancy.fraction);
        draft_set(draft, FIELD_THEORETICAL, buf_text(&draft->key), draft->key.len);
    }
    return 0;
}

static int convert(struct sheet *sheet, struct error *error)
{
    struct rocprof *rocprof = sheet->context;
    struct draft *draft = &sheet->rows.draft;
    const struct gpu_arch *arch;
    int64_t threads;

    if (convert_times(rocprof, draft, error) < 0 || convert_grid(draft, &threads, error) < 0 ||
        convert_agent(rocprof, draft, &arch, error) < 0)
        return -EINVAL;
    return convert_registers(rocprof, draft, arch, threads, error);
}

static int read_rocprof(struct reading *reading)
{
    static const struct sheet_dialect dialect = {columns, ARRAY_LEN(columns), NULL, convert};
    const struct input *input = &reading->input;
    struct rocprof rocprof = {.agents = agents_read_beside(reading),
                              .given_arch = reading->model.arch};
    struct csv_header header;

    csv_header_find(input->at, (size_t)(input->end - input->at), &marks, &header);
    int rc = sheet_read(reading, &header, &dialect, &rocprof);
    free(rocprof.agents.gpus);

    if (rocprof.from_boot)
        buf_puts(&reading->notes,
                 "its times count from the machine's boot, whose date is not in "
                 "the file: they are stored as if that was 1970-01-01 00:00 UTC\n");
    if (rocprof.has_occupancy)
        buf_puts(&reading->notes, "LDS_Block_Size may leave out dynamic LDS: theoretical occupancy "
                                  "can be too high for kernels that use it\n");
    if (rocprof.saw_misfit)
        buf_puts(&reading->notes, "some launches could not run on that architecture, by their "
                                  "registers, LDS or workgroup, and have no occupancy: is it the "
                                  "right one?\n");
    return rc;
}

const struct format format_rocprof = {
    .name = "rocprofv3", .vendor = GPU_VENDOR_AMD, .recognizes = recognizes, .read = read_rocprof};
