/* `gaps`: the time in which a GPU ran no kernel. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/gaps/idleness.h"
#include "ctl/nearby.h"
#include "ctl/output/sentences.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"

enum {
    OVERVIEW_GAPS = 10,
};

static const struct column gpu_columns[] = {
    {"node", "NODE", UNIT_TEXT, 1},
    {"gpu_index", "GPU", UNIT_ID, 0},
    {"gpu_name", "NAME", UNIT_TEXT, 7},
    {"job", "JOB", UNIT_TEXT, 5},
    {"rank", "RANK", UNIT_ID, 2},
    {"pid", "PID", UNIT_ID, 8},
    {"span_ns", "SPAN", UNIT_DURATION, 0},
    {"busy_share", "BUSY%", UNIT_FRACTION, 0},
    {"idle_share", "IDLE%", UNIT_FRACTION, 0},
    {"unknown_share", "UNKNOWN%", UNIT_FRACTION, 1},
    {"gaps", "GAPS", UNIT_COUNT, 3},
    {"gap_ns", "IN GAPS", UNIT_DURATION, 4},
    {"longest_ns", "LONGEST", UNIT_DURATION, 0},
    {"busy_ns", NULL, UNIT_DURATION, 0},
    {"idle_ns", NULL, UNIT_DURATION, 0},
    {"vacant_ns", NULL, UNIT_DURATION, 0},
    {"unknown_ns", NULL, UNIT_DURATION, 0},
    {"first_ns", NULL, UNIT_TIME, 0},
    {"launches", NULL, UNIT_COUNT, 0},
    {"gpu_uuid", NULL, UNIT_TEXT, 0},
};

static const struct column length_columns[] = {
    {"length", "LENGTH", UNIT_TEXT, 0},          {"from_ns", NULL, UNIT_DURATION, 0},
    {"below_ns", NULL, UNIT_DURATION, 0},        {"gaps", "GAPS", UNIT_COUNT, 0},
    {"gap_ns", "IN GAPS", UNIT_DURATION, 0},     {"share", "SHARE", UNIT_FRACTION, 0},
    {"span_share", "OF SPAN", UNIT_FRACTION, 0},
};

static const struct column gap_columns[] = {
    {"start_ns", "START", UNIT_INSTANT, 0},
    {"length_ns", "LENGTH", UNIT_DURATION, 0},
    {"node", "NODE", UNIT_TEXT, 1},
    {"gpu_index", "GPU", UNIT_ID, 1},
    {"job", "JOB", UNIT_TEXT, 2},
    {"rank", "RANK", UNIT_ID, 1},
    {"before_name", "KERNEL BEFORE", UNIT_KERNEL, 0},
    {"after_name", "KERNEL AFTER", UNIT_KERNEL, 0},
    {"before_raw_name", NULL, UNIT_TEXT, 0},
    {"before_start_ns", NULL, UNIT_TIME, 0},
    {"before_duration_ns", NULL, UNIT_DURATION, 0},
    {"before_stream", NULL, UNIT_ID, 0},
    {"after_raw_name", NULL, UNIT_TEXT, 0},
    {"after_start_ns", NULL, UNIT_TIME, 0},
    {"after_duration_ns", NULL, UNIT_DURATION, 0},
    {"after_stream", NULL, UNIT_ID, 0},
    {"pid", NULL, UNIT_ID, 0},
    {"gpu_name", NULL, UNIT_TEXT, 0},
    {"gpu_uuid", NULL, UNIT_TEXT, 0},
};

static const struct table_layout gpu_layout = {gpu_columns, ARRAY_LEN(gpu_columns), "GPUs",
                                               NO_LAUNCHES, false};
static const struct table_layout length_layout = {length_columns, ARRAY_LEN(length_columns),
                                                  "lengths", "No gaps.", false};
static const struct table_layout gap_layout = {gap_columns, ARRAY_LEN(gap_columns), "gaps",
                                               "No gaps.", false};

static json_t *make_notes(const struct idleness *idleness, const struct filter *filter)
{
    json_t *notes = json_array();
    struct buf text = {0};
    sentences_add_text(&notes, "Copies and memsets are not recorded, so a gap may hold one.");

    if (idleness->from_epoch)
        sentences_add_text(&notes, FROM_THE_EPOCH);
    if (idleness->vacant_ns > 0) {
        units_put_duration(&text, idleness->vacant_ns);
        buf_puts(&text, " of the idle time is before a GPU's processes began to launch, or after "
                        "they ended. Narrow the window to leave it out.");
        sentences_add(&notes, &text);
    }
    if (idleness->unknown_ns > 0) {
        units_put_duration(&text, idleness->unknown_ns);
        buf_puts(&text, " of GPU time is unknown, and not counted as idle: kernels may have run "
                        "there that were not recorded, were not timed, are no longer kept or have "
                        "not finished.");
        sentences_add(&notes, &text);
    }
    if (filter->kernel)
        sentences_add_text(&notes, "--kernel selects the gaps next to such a kernel. Busy and idle "
                                   "time are of all kernels.");
    if (idleness->own_only)
        sentences_add_text(&notes, "Only your own processes count. If others share the GPU, it may "
                                   "have run their kernels in your gaps.");
    else if (filter->job || filter->rank != FILTER_ANY || filter->pid != FILTER_ANY ||
             filter->uid != FILTER_ANY)
        sentences_add_text(&notes,
                           "Only the selected processes count. Others may have used the GPU "
                           "in their gaps.");
    return notes;
}

/* People are spared the columns that tell no two rows apart. */
static void simplify(struct idleness *idleness)
{
    rows_drop_uniform(idleness->gpus, (const char *const[]){"node", "job", "pid", NULL});
    if (json_array_size(idleness->gpus) == 1)
        rows_drop_uniform(idleness->longest, (const char *const[]){"gpu_index", "rank", NULL});
    if (idleness->unknown_ns == 0)
        rows_drop_uniform(idleness->gpus, (const char *const[]){"unknown_share", NULL});

    const json_t *gpu = json_array_get(idleness->gpus, 0);
    for (const char *const *key = (const char *const[]){"node", "job", NULL}; *key; key++)
        if (!json_object_get(gpu, *key))
            rows_drop_uniform(idleness->longest, (const char *const[]){*key, NULL});
}

/* A gap is of little use without its place, so the names make room for what tells that. */
static int print_longest(const struct table_style *style, json_t *rows, struct error *error)
{
    struct column columns[ARRAY_LEN(gap_columns)];
    struct table_layout layout = gap_layout;
    const json_t *first = json_array_get(rows, 0);
    bool ranked = row_number(first, "rank") != UNKNOWN;

    for (size_t i = 0; i < ARRAY_LEN(columns); i++) {
        const char *key = gap_columns[i].key;
        bool places =
            ranked ? !strcmp(key, "rank") : !strcmp(key, "gpu_index") || !strcmp(key, "node");
        columns[i] = gap_columns[i];
        if (places && json_object_get(first, key))
            columns[i].expendable = 0;
    }
    layout.columns = columns;
    return table_print(style, &layout, rows, NULL, error);
}

static int print_overview(const struct table_style *style, const struct idleness *idleness,
                          struct error *error)
{
    struct table_style whole = *style;
    whole.limit = LIMIT_NONE;
    bool has_gaps = json_array_size(idleness->lengths) > 0;

    int rc = table_print(style, &gpu_layout, idleness->gpus, NULL, error);
    if (rc == 0 && has_gaps)
        rc = sentences_print_heading(style, "Gaps by length:", error);
    if (rc == 0 && has_gaps)
        rc = table_print(&whole, &length_layout, idleness->lengths, NULL, error);
    if (rc == 0 && has_gaps)
        rc = sentences_print_heading(style, "The longest gaps:", error);
    if (rc == 0)
        rc = print_longest(&whole, idleness->longest, error);
    return rc;
}

static int print(struct invocation *invocation, struct idleness *idleness, json_t *notes)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    const char *by = invocation->options.by ? invocation->options.by : "";
    bool empty = json_array_size(idleness->gpus) == 0;
    const struct table_layout *layout = &gpu_layout;
    json_t *rows = idleness->gpus;

    if (strcmp(by, "length") == 0 || strcmp(by, "gap") == 0) {
        layout = *by == 'l' ? &length_layout : &gap_layout;
        rows = *by == 'l' ? idleness->lengths : idleness->longest;
    }
    if (style->format != FORMAT_TABLE) {
        json_t *annex = *by ? json_pack("{s:O}", "notes", notes)
                            : json_pack("{s:O, s:O, s:O}", "lengths", idleness->lengths, "longest",
                                        idleness->longest, "notes", notes);
        return sentences_print_exact(style, layout, rows, annex, &idleness->coverage, error);
    }
    if (empty)
        return table_print(style, &gpu_layout, idleness->gpus, &idleness->coverage, error);

    simplify(idleness);
    int rc;
    if (layout == &gap_layout)
        rc = print_longest(style, rows, error);
    else
        rc = *by ? table_print(style, layout, rows, NULL, error)
                 : print_overview(style, idleness, error);
    return rc < 0 ? rc : sentences_print_footer(style, notes, &idleness->coverage, error);
}

static size_t gaps_wanted(const struct options *options)
{
    bool listed = options->by && strcmp(options->by, "gap") == 0;
    if (!listed && options->output.limit == LIMIT_DEFAULT)
        return OVERVIEW_GAPS;
    return (size_t)min_i64(table_row_limit(&options->output), GAPS_LISTED_MAX);
}

int command_gaps(struct invocation *invocation)
{
    const struct filter *filter = &invocation->options.filter;
    struct idleness idleness;
    int rc = idleness_gather(&idleness, invocation, gaps_wanted(&invocation->options));
    if (rc == 0) {
        json_t *notes = make_notes(&idleness, filter);
        if (json_array_size(idleness.longest) == GAPS_LISTED_MAX)
            sentences_add_text(&notes, "No more than the 1,000 longest gaps are listed.");
        rc = print(invocation, &idleness, notes);
        json_decref(notes);
    }
    if (rc == 0 && (json_array_size(idleness.gpus) == 0 ||
                    (filter->kernel && json_array_size(idleness.lengths) == 0)))
        nearby_say(invocation, filter);
    idleness_free(&idleness);
    return rc;
}
