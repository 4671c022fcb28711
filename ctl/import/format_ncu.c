/* What Nsight Compute prints with --page raw --csv: a column for each metric, a row of units, and
 * then a row for each launch. Its own messages and the program's output may stand around that. */
#include <stdio.h>
#include <strings.h>

#include "base/array.h"
#include "ctl/import/decimal.h"
#include "ctl/import/foreign.h"
#include "ctl/import/sheet.h"

#define MESSAGE_MARK "==PROF=="

#define OWN_ID FIELD_OWN
#define OWN_GRID (FIELD_OWN + 1) /* as "(8, 16, 1)" */
#define OWN_BLOCK (FIELD_OWN + 2)
#define OWN_MAJOR (FIELD_OWN + 3)
#define OWN_MINOR (FIELD_OWN + 4)
#define OWN_RESERVED (FIELD_OWN + 5) /* the driver's part of shared memory */

enum {
    SHARED_UNIT = 128,   /* shared memory is handed out in multiples of this */
    SHARED_ROUNDING = 5, /* the most that two decimals of a Kbyte can be off */
};

static const struct csv_marks marks = {
    .all = CSV_NAMES("Kernel Name", "Process ID"),
    .any = CSV_NAMES("Process Name", "Context"),
    .none = CSV_NAMES("Metric Name"),
    .anywhere = true,
};

static const struct sheet_column columns[] = {
    {"ID", OWN_ID, KIND_TEXT},
    {"Process ID", FIELD_PID, KIND_INTEGER},
    {"Process Name", FIELD_COMMAND, KIND_TEXT},
    {"Host Name", FIELD_HOST, KIND_TEXT},
    {"Kernel Name", FIELD_NAME, KIND_TEXT},
    {"Stream", FIELD_STREAM, KIND_INTEGER},
    {"Grid Size", OWN_GRID, KIND_TEXT},
    {"Block Size", OWN_BLOCK, KIND_TEXT},
    {"Device", FIELD_GPU_INDEX, KIND_INTEGER},
    {"CC", FIELD_GPU_ARCH, KIND_TEXT},
    {"gpu__time_duration.sum", FIELD_DURATION_NS, KIND_REAL},
    {"gpu__time_duration.avg", FIELD_DURATION_NS, KIND_REAL},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", FIELD_ACHIEVED, KIND_REAL},
    {"sm__maximum_warps_per_active_cycle_pct", FIELD_THEORETICAL, KIND_REAL},
    {"launch__grid_dim_x", FIELD_GRID, KIND_INTEGER},
    {"launch__grid_dim_y", FIELD_GRID + 1, KIND_INTEGER},
    {"launch__grid_dim_z", FIELD_GRID + 2, KIND_INTEGER},
    {"launch__block_dim_x", FIELD_BLOCK, KIND_INTEGER},
    {"launch__block_dim_y", FIELD_BLOCK + 1, KIND_INTEGER},
    {"launch__block_dim_z", FIELD_BLOCK + 2, KIND_INTEGER},
    {"launch__cluster_dim_x", FIELD_CLUSTER, KIND_INTEGER},
    {"launch__cluster_dim_y", FIELD_CLUSTER + 1, KIND_INTEGER},
    {"launch__cluster_dim_z", FIELD_CLUSTER + 2, KIND_INTEGER},
    {"launch__registers_per_thread", FIELD_REGISTERS, KIND_INTEGER},
    {"launch__shared_mem_per_block_static", FIELD_STATIC_SHARED, KIND_REAL},
    {"launch__shared_mem_per_block_dynamic", FIELD_DYNAMIC_SHARED, KIND_REAL},
    {"launch__shared_mem_per_block", FIELD_SHARED, KIND_REAL},
    {"launch__shared_mem_per_block_driver", OWN_RESERVED, KIND_REAL},
    {"device__attribute_device_index", FIELD_GPU_INDEX, KIND_INTEGER},
    {"device__attribute_display_name", FIELD_GPU_NAME, KIND_TEXT},
    {"device__attribute_compute_capability_major", OWN_MAJOR, KIND_INTEGER},
    {"device__attribute_compute_capability_minor", OWN_MINOR, KIND_INTEGER},
    {"device__attribute_multiprocessor_count", FIELD_GPU_LIMITS, KIND_INTEGER},
    {"device__attribute_warp_size", FIELD_GPU_LIMITS + 1, KIND_INTEGER},
    {"device__attribute_max_threads_per_multiprocessor", FIELD_GPU_LIMITS + 2, KIND_INTEGER},
    {"device__attribute_max_blocks_per_multiprocessor", FIELD_GPU_LIMITS + 3, KIND_INTEGER},
    {"device__attribute_max_registers_per_multiprocessor", FIELD_GPU_LIMITS + 4, KIND_INTEGER},
    {"device__attribute_max_registers_per_block", FIELD_GPU_LIMITS + 5, KIND_INTEGER},
    {"device__attribute_max_shared_memory_per_multiprocessor", FIELD_GPU_LIMITS + 6, KIND_INTEGER},
    {"device__attribute_max_shared_memory_per_block_optin", FIELD_GPU_LIMITS + 7, KIND_INTEGER},
};

/* The columns whose unit ncu chooses by their values. */
static const enum field scaled[] = {FIELD_DURATION_NS, FIELD_STATIC_SHARED, FIELD_DYNAMIC_SHARED,
                                    FIELD_SHARED, OWN_RESERVED};

/* The power of ten that gives nanoseconds or bytes. */
static const struct unit {
    const char *name;
    bool is_time;
    int scale;
} units[] = {
    {"ns", true, 0},    {"nsecond", true, 0}, {"us", true, 3},     {"usecond", true, 3},
    {"ms", true, 6},    {"msecond", true, 6}, {"s", true, 9},      {"second", true, 9},
    {"byte", false, 0}, {"Kbyte", false, 3},  {"Mbyte", false, 6},
};

struct ncu {
    const struct unit *units[ARRAY_LEN(scaled)]; /* NULL: not known */
    bool saw_rounded;
    bool saw_excess;
};

static bool recognizes(const char *head, size_t len)
{
    struct csv_header header;
    if (reading_json_kind(head, len) == JSON_HEAD_TRACE)
        return false;
    return strncmp(head, MESSAGE_MARK, strlen(MESSAGE_MARK)) == 0 ||
           memmem(head, len, "\n" MESSAGE_MARK, strlen("\n" MESSAGE_MARK)) ||
           csv_header_find(head, len, &marks, &header);
}

static const struct unit *find_unit(const struct draft *draft, enum field field)
{
    const char *text = draft_has(draft, field) ? draft->text[field].data : "";
    size_t len = strcspn(text, "/"); /* "Kbyte/block" */

    for (size_t i = 0; i < ARRAY_LEN(units); i++)
        if (units[i].is_time == (field == FIELD_DURATION_NS) && strlen(units[i].name) == len &&
            strncasecmp(text, units[i].name, len) == 0)
            return &units[i];
    return NULL;
}

static bool has_digits(const struct draft *draft, enum field field)
{
    const struct buf *text = &draft->text[field];
    return draft_has(draft, field) && strspn(text->data, "0123456789") == text->len;
}

/* The outputs of several runs may have been joined, each with its own units. */
static bool is_launch(struct sheet *sheet)
{
    struct ncu *ncu = sheet->context;
    const struct draft *draft = &sheet->rows.draft;

    if (sheet->is_short)
        return has_digits(draft, OWN_ID) || has_digits(draft, FIELD_PID); /* or it is a message */
    if (draft_has(draft, OWN_ID) || draft_has(draft, FIELD_NAME) || draft_has(draft, FIELD_PID))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(scaled); i++) {
        ncu->units[i] = find_unit(draft, scaled[i]);
        sheet->kinds[scaled[i]] = ncu->units[i] && !ncu->units[i]->scale ? KIND_INTEGER : KIND_REAL;
    }
    return false;
}

/* 32,768 bytes are printed as 32.77 Kbyte, and 32,770 would take one more unit of the SM's. */
static int64_t undo_rounding(struct ncu *ncu, const char *text, int scale, int64_t bytes)
{
    const char *point = strchr(text, '.');
    if (bytes == 0 || (point && strlen(point + 1) >= (size_t)scale) || scale == 0)
        return bytes;
    ncu->saw_rounded = true;
    int64_t excess = bytes % SHARED_UNIT;
    if (excess <= SHARED_ROUNDING)
        return bytes - excess;
    return excess >= SHARED_UNIT - SHARED_ROUNDING ? bytes - excess + SHARED_UNIT : bytes;
}

static int apply_units(struct ncu *ncu, struct draft *draft, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(scaled); i++) {
        const struct buf *text = &draft->text[scaled[i]];
        const struct unit *unit = ncu->units[i];
        int64_t value;

        if (!draft_has(draft, scaled[i]))
            continue;
        if (!unit)
            return error_set(error, -EBADMSG,
                             "%s has no unit that kstat knows: keep the row of units below the "
                             "header, as ncu prints it",
                             draft->spelling[scaled[i]]);
        if (decimal_parse_i64(text->data, text->len, unit->scale, &value) < 0 || value < 0 ||
            value > DURATION_MAX_NS)
            return draft_refuse(draft, scaled[i], "it must be a number, 0 or more", error);
        if (!unit->is_time)
            value = undo_rounding(ncu, text->data, unit->scale, value);
        draft_set_integer(draft, scaled[i], value);
    }
    return 0;
}

/* ncu's sum has the driver's reserve in it, and kstat's has not. */
static int convert_shared(struct draft *draft, struct error *error)
{
    bool has_parts =
        draft_has(draft, FIELD_STATIC_SHARED) && draft_has(draft, FIELD_DYNAMIC_SHARED);
    int64_t sum;
    int64_t reserved;

    if (draft_integer(draft, FIELD_SHARED, INT32_MAX, &sum, error) < 0 ||
        draft_integer(draft, OWN_RESERVED, INT32_MAX, &reserved, error) < 0)
        return -EINVAL;
    draft_set_integer(draft, FIELD_SHARED,
                      has_parts || reserved == UNKNOWN || sum < reserved ? UNKNOWN
                                                                         : sum - reserved);
    return 0;
}

/* Counters from different passes of a replay can give a little more than 100%. */
static int convert_percent(struct ncu *ncu, struct draft *draft, enum field field,
                           struct error *error)
{
    struct buf *text = &draft->text[field];
    char fraction[32] = "";
    int64_t millionths;

    if (!draft_has(draft, field) || draft_is(draft, field, "nan"))
        millionths = UNKNOWN;
    else if (decimal_parse_i64(text->data, text->len, 4, &millionths) < 0 || millionths < 0)
        return draft_refuse(draft, field, "it must be a percentage", error);
    ncu->saw_excess |= millionths > OCCUPANCY_ONE;
    if (millionths >= 0 && millionths <= OCCUPANCY_ONE)
        (void)snprintf(fraction, sizeof(fraction), "%de-6", (int)millionths);
    draft_set(draft, field, fraction, strlen(fraction));
    return 0;
}

static int convert_triple(struct draft *draft, enum field triple, enum field first,
                          struct error *error)
{
    char parts[3][16];
    int len = 0;

    if (!draft_has(draft, triple) ||
        (draft_has(draft, first) && draft_has(draft, first + 1) && draft_has(draft, first + 2)))
        return 0;
    const char *text = draft->text[triple].data;
    if (sscanf(text, "( %15[0-9] , %15[0-9] , %15[0-9] )%n", parts[0], parts[1], parts[2], &len) <
            3 ||
        len == 0 || text[len])
        return draft_refuse(draft, triple, "it must be three numbers, as in (8, 16, 1)", error);
    for (unsigned i = 0; i < 3; i++)
        draft_set(draft, first + i, parts[i], strlen(parts[i]));
    return 0;
}

/* CC is read as text, since its point says nothing of the file's decimal mark. A spreadsheet makes
 * 8,9 of 8.9, and 9 of 9.0. */
static int convert_arch(struct draft *draft, struct error *error)
{
    char major[4] = "";
    char minor[2] = "0";
    char arch[16] = "";

    if (draft_has(draft, OWN_MAJOR) && draft_has(draft, OWN_MINOR)) {
        int64_t numbers[2];
        if (draft_integer(draft, OWN_MAJOR, 999, &numbers[0], error) < 0 ||
            draft_integer(draft, OWN_MINOR, 9, &numbers[1], error) < 0)
            return -EINVAL;
        (void)snprintf(arch, sizeof(arch), "sm_%d%d", (int)numbers[0], (int)numbers[1]);
    } else if (draft_has(draft, FIELD_GPU_ARCH)) {
        if (sscanf(draft->text[FIELD_GPU_ARCH].data, "%3[0-9]%*1[.,]%1[0-9]", major, minor) < 1)
            return draft_refuse(draft, FIELD_GPU_ARCH, "it must be like 8.9", error);
        (void)snprintf(arch, sizeof(arch), "sm_%s%s", major, minor);
    }
    draft_set(draft, FIELD_GPU_ARCH, arch, strlen(arch));
    return 0;
}

static int convert(struct sheet *sheet, struct error *error)
{
    struct ncu *ncu = sheet->context;
    struct draft *draft = &sheet->rows.draft;

    int rc = apply_units(ncu, draft, error);
    if (rc < 0)
        return rc;
    if (convert_shared(draft, error) < 0 ||
        convert_percent(ncu, draft, FIELD_ACHIEVED, error) < 0 ||
        convert_percent(ncu, draft, FIELD_THEORETICAL, error) < 0 ||
        convert_triple(draft, OWN_GRID, FIELD_GRID, error) < 0 ||
        convert_triple(draft, OWN_BLOCK, FIELD_BLOCK, error) < 0 || convert_arch(draft, error) < 0)
        return -EINVAL;
    if (draft_is(draft, FIELD_HOST, "127.0.0.1")) /* whatever machine ncu ran on */
        draft_set(draft, FIELD_HOST, "", 0);
    return 0;
}

/* The program may have printed any amount first. */
static bool find_header(struct input *input, struct csv_header *header)
{
    for (uint64_t lines_before = 0;; lines_before += header->line - 1) {
        size_t len = input_need(input, INPUT_HEAD_SIZE);
        if (csv_header_find(input->at, len, &marks, header)) {
            header->line += lines_before;
            return true;
        }
        if (len < INPUT_HEAD_SIZE)
            return false;
        input->at += header->offset ? header->offset : len;
    }
}

static int read_ncu(struct reading *reading)
{
    static const struct sheet_dialect dialect = {columns, ARRAY_LEN(columns), is_launch, convert};
    struct csv_header header;
    struct ncu ncu = {0};

    if (!find_header(&reading->input, &header))
        return foreign_refuse(reading, &foreign_ncu_output);
    int rc = sheet_read(reading, &header, &dialect, &ncu);
    if (ncu.saw_rounded)
        buf_puts(&reading->notes, "ncu has rounded shared memory, so it may be a few bytes off: "
                                  "its option --print-units base keeps every digit\n");
    if (ncu.saw_excess)
        buf_puts(&reading->notes, "an occupancy above 100% is stored as not known\n");
    return rc;
}

const struct format format_ncu = {
    .name = "ncu", .vendor = GPU_VENDOR_NVIDIA, .recognizes = recognizes, .read = read_ncu};
