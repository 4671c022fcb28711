/* `last`: what each rank ran last, and which ranks stand out. */
#include <stdlib.h>
#include <strings.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/last/verdict.h"
#include "ctl/nearby.h"
#include "ctl/output/order.h"
#include "ctl/output/sentences.h"

enum {
    JOBS_TOLD = 3, /* in a table */
};

static const struct column process_columns[] = {
    {"job", "JOB", UNIT_TEXT, 2},
    {"rank", "RANK", UNIT_ID, 0},
    {"node", "NODE", UNIT_TEXT, 1},
    {"pid", "PID", UNIT_ID, 4},
    {"state", "STATE", UNIT_TEXT, 0},
    {"odd", "ODD", UNIT_TEXT, 5},
    {"silent_ns", "SILENT", UNIT_DURATION, 1},
    {"hole", "HOLE", UNIT_TEXT, 3},
    {"collectives", "COLLECTIVES", UNIT_COUNT, 3},
    {"behind", "BEHIND", UNIT_COUNT, 1},
    {"last_end_ns", "LAST END", UNIT_TIME, 6},
    {"ended_ns", "GONE", UNIT_TIME, 7},
    {"name", "LAST KERNEL", UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"not_compared", NULL, UNIT_TEXT, 0},
    {"point_to_point", NULL, UNIT_COUNT, 0},
    {"launches", NULL, UNIT_COUNT, 0},
    {"searched_from_ns", NULL, UNIT_TIME, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"process", NULL, UNIT_ID, 0},
    {"host", NULL, UNIT_TEXT, 0},
    {"command", NULL, UNIT_TEXT, 0},
    {"kernels", NULL, UNIT_TEXT, 0}, /* CSV has no place for this one */
};

static const struct column kernel_columns[] = {
    {"job", "JOB", UNIT_TEXT, 2},
    {"rank", "RANK", UNIT_ID, 1},
    {"node", "NODE", UNIT_TEXT, 4},
    {"pid", "PID", UNIT_ID, 3},
    {"gpu_index", "GPU", UNIT_ID, 3},
    {"stream", "STREAM", UNIT_ID, 0},
    {"finished", "FINISHED", UNIT_TEXT, 1},
    {"name", "KERNEL", UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"start_ns", "START", UNIT_INSTANT, 0},
    {"duration_ns", "DURATION", UNIT_DURATION, 0},
    {"end_ns", NULL, UNIT_TIME, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"process", NULL, UNIT_ID, 0},
};

static const struct table_layout kernel_layout = {kernel_columns, ARRAY_LEN(kernel_columns),
                                                  "kernels", "None.", false};

struct findings {
    json_t *processes; /* rows, with the keys that they are sorted by */
    json_t *verdicts;  /* each with its "text" and "job_end_ns" */
    bool injected;
    bool imports_differ;
    bool cut_short;
    bool sends;         /* some rank's sends and receives are left out of its count */
    bool before_window; /* some process's last kernel is */
};

static json_t *process_row(const struct standing *standing, int64_t job_end_ns)
{
    const json_t *last = json_object_get(standing->row, "last");
    json_t *row = json_copy(standing->row);
    json_t *odd = json_array();
    for (enum oddity oddity = 0; oddity < ODDITIES; oddity++)
        if (standing->oddities & 1U << oddity)
            sentences_add_text(&odd, oddity_name(oddity));

    row_set(&row, "odd", odd);
    row_set_number(&row, "behind", standing->behind);
    row_set_text(&row, "not_compared", doubt_name(standing->doubt));
    row_set_text(&row, "name", json_string_value(json_object_get(last, "name")));
    row_set_text(&row, "raw_name", json_string_value(json_object_get(last, "raw_name")));
    row_set_number(&row, "job_end_ns", job_end_ns);
    row_set_number(&row, "oddity", standing->oddities ? ffs((int)standing->oddities) : UNKNOWN);
    return row;
}

static int add_job(struct findings *findings, const struct job_standing *job,
                   const struct filter *filter)
{
    int64_t end_ns = UNKNOWN;
    for (size_t i = 0; i < job->process_count; i++)
        end_ns = max_i64(end_ns, job->processes[i].last_end_ns);

    for (size_t i = 0; i < job->process_count; i++) {
        const struct standing *process = &job->processes[i];
        findings->injected |= strcmp(row_text(process->row, "source"), "cupti") == 0;
        findings->imports_differ |= process->oddities && standing_is(process, "imported");
        findings->cut_short |= row_number(process->row, "searched_from_ns") != UNKNOWN;
        findings->sends |=
            process->behind != UNKNOWN && row_number(process->row, "point_to_point") > 0;
        findings->before_window |= standing_has(process, "earlier") &&
                                   !json_is_object(json_object_get(process->row, "last"));
        if (json_array_append_new(findings->processes, process_row(process, end_ns)) < 0)
            return -ENOMEM;
    }

    json_t *words = json_array();
    verdict_add(&words, job, filter->pid == FILTER_ANY && !filter->gpu);
    json_t *verdict =
        json_pack("{s:O, s:I}", "text", json_array_get(words, 0), "job_end_ns", (json_int_t)end_ns);
    json_decref(words);
    return json_array_append_new(findings->verdicts, verdict) < 0 ? -ENOMEM : 0;
}

static int find(struct findings *findings, struct standings *standings, const struct filter *filter)
{
    int rc = 0;
    for (size_t first = 0; rc == 0 && first < standings->count;) {
        struct job_standing job;
        rc = standings_compare(standings, first, &job);
        if (rc == 0)
            rc = add_job(findings, &job, filter);
        first += job.process_count;
        free((void *)job.ranks);
    }
    return rc;
}

/* The most recent job first. NULL when out of memory. */
static json_t *list_verdicts(const struct findings *findings, size_t count_max)
{
    json_t *sorted = order_rows(findings->verdicts, (const char *const[]){"-job_end_ns", NULL});
    json_t *texts = sorted ? json_array() : NULL;
    for (size_t i = 0; i < min_size(json_array_size(sorted), count_max); i++)
        sentences_add_text(&texts, row_text(json_array_get(sorted, i), "text"));
    if (json_array_size(sorted) > count_max)
        sentences_add_text(&texts, "There are older jobs too: choose one with --job.");
    json_decref(sorted);
    return texts;
}

static json_t *make_notes(const struct findings *findings, const struct filter *filter,
                          const struct coverage *coverage)
{
    json_t *notes = json_array();
    if (json_array_size(findings->processes) == 0)
        return notes;
    sentences_add_text(&notes, "A kernel that never finishes leaves no record. The one that hangs "
                               "comes after these, and a rank that waits in a collective has the "
                               "same count as one that never got there.");
    if (coverage_lacks_nodes(coverage))
        sentences_add_text(&notes,
                           "A rank on a missing node is not seen, and may be the one that hung.");
    if (findings->injected)
        sentences_add_text(&notes, "Under the injection, a kernel that hangs also holds back the "
                                   "records of up to 511 launches near it. A rank that only waits "
                                   "can then seem to be behind, or to have stopped sooner.");
    if (findings->sends)
        sentences_add_text(&notes, "Sends and receives are not counted as collectives, and NCCL's "
                                   "all-to-all is made of them.");
    if (findings->before_window)
        sentences_add_text(&notes, "A last kernel from before the window is not named. Leave out "
                                   "--since and --window to see it.");
    if (findings->imports_differ)
        sentences_add_text(&notes, "Traces also differ where the profiler started or stopped at "
                                   "different places.");
    if (findings->cut_short)
        sentences_add_text(&notes, "Only the latest launches were read, so a stream that has long "
                                   "been quiet is not listed. An earlier --until finds it.");
    if (filter->kernel)
        sentences_add_text(&notes,
                           "--kernel selects the kernels that are listed by stream. All else "
                           "is of every kernel.");
    return notes;
}

/* Puts each process's launches in order, and returns a row for each. NULL when out of memory. */
static json_t *list_kernels(json_t *processes)
{
    static const char *const order[] = {"gpu_index", "stream", "start_ns", NULL};
    static const char *const keys[] = {"job", "rank", "node", "pid", "uid", "process"};
    json_t *rows = processes ? json_array() : NULL;
    bool failed = false;

    for (size_t i = 0; rows && !failed && i < json_array_size(processes); i++) {
        json_t *process = json_array_get(processes, i);
        json_t *kernels = order_rows(json_object_get(process, "kernels"), order);
        failed = json_object_set_new(process, "kernels", kernels) < 0;
        for (size_t j = 0; !failed && j < json_array_size(kernels); j++) {
            json_t *row = json_copy(json_array_get(kernels, j));
            for (size_t key = 0; key < ARRAY_LEN(keys); key++)
                row_set(&row, keys[key], json_incref(json_object_get(process, keys[key])));
            failed = json_array_append_new(rows, row) < 0;
        }
    }
    if (failed)
        json_decref(rows);
    return failed ? NULL : rows;
}

/* People are spared the columns that tell them nothing. */
static void simplify(json_t *processes, json_t *kernels)
{
    bool ranked = true;
    bool finished = true;
    rows_drop_uniform(processes, (const char *const[]){"job", "node", NULL});
    rows_drop_uniform(kernels, (const char *const[]){"job", "node", "gpu_index", NULL});
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        ranked &= row_number(json_array_get(kernels, i), "rank") != UNKNOWN;
        finished &= row_flag(json_array_get(kernels, i), "finished");
    }
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        json_t *row = json_array_get(kernels, i);
        if (ranked && json_array_size(processes) == 1)
            json_object_del(row, "pid");
        if (finished)
            json_object_del(row, "finished");
    }
}

struct sheet {
    json_t *verdicts;
    json_t *processes;
    json_t *kernels;
    json_t *notes;
};

static int print(struct invocation *invocation, const struct sheet *sheet,
                 const struct coverage *coverage)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    const char *by = invocation->options.by;
    bool by_kernel = by && strcmp(by, "kernel") == 0;
    struct table_layout layout = {process_columns,
                                  ARRAY_LEN(process_columns) - (style->format == FORMAT_CSV),
                                  "processes", "No processes match.", false};

    if (style->format != FORMAT_TABLE)
        return sentences_print_exact(
            style, by_kernel ? &kernel_layout : &layout,
            by_kernel ? sheet->kernels : sheet->processes,
            json_pack("{s:O, s:O}", "verdicts", sheet->verdicts, "notes", sheet->notes), coverage,
            error);

    bool empty = json_array_size(sheet->processes) == 0;
    simplify(sheet->processes, sheet->kernels);
    int rc = sentences_print(style, sheet->verdicts, COLOUR_BOLD, error);
    if (rc == 0 && !empty && !by_kernel)
        rc = sentences_print_heading(style, "", error);
    if (rc == 0 && (empty || !by_kernel))
        rc = table_print(style, &layout, sheet->processes, NULL, error);
    if (rc == 0 && !empty && (by_kernel || !by)) {
        rc = sentences_print_heading(style, "The last kernels on each stream:", error);
        if (rc == 0)
            rc = table_print(style, &kernel_layout, sheet->kernels, NULL, error);
    }
    return rc < 0 ? rc : sentences_print_footer(style, sheet->notes, coverage, error);
}

static int report(struct invocation *invocation, const struct findings *findings,
                  const struct coverage *coverage)
{
    static const char *const keys[] = {"-job_end_ns", "job",          "uid",  "oddity",  "-behind",
                                       "rank",        "-last_end_ns", "node", "process", NULL};
    const struct filter *filter = &invocation->options.filter;
    bool for_people = invocation->options.output.format == FORMAT_TABLE;
    struct sheet sheet = {
        .verdicts = list_verdicts(findings, for_people ? JOBS_TOLD : SIZE_MAX),
        .processes = order_rows(findings->processes, keys),
        .notes = make_notes(findings, filter, coverage),
    };
    sheet.kernels = list_kernels(sheet.processes);

    int rc = sheet.kernels ? print(invocation, &sheet, coverage)
                           : question_explain(-ENOMEM, &invocation->error);
    if (rc == 0 && json_array_size(sheet.kernels) == 0 && !coverage->only_totals_left)
        nearby_say(invocation, filter);
    json_decref(sheet.verdicts);
    json_decref(sheet.processes);
    json_decref(sheet.kernels);
    json_decref(sheet.notes);
    return rc;
}

int command_last(struct invocation *invocation)
{
    struct standings standings;
    struct findings findings = {.processes = json_array(), .verdicts = json_array()};
    int rc = standings_gather(&standings, invocation);
    if (rc == 0)
        rc = question_explain(find(&findings, &standings, &invocation->options.filter),
                              &invocation->error);
    if (rc == 0)
        rc = report(invocation, &findings, &standings.coverage);
    json_decref(findings.processes);
    json_decref(findings.verdicts);
    standings_free(&standings);
    return rc;
}
