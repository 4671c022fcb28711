#include "ctl/top/sampler.h"

#include "base/clock.h"
#include "ctl/extent.h"
#include "ctl/kernel_totals.h"
#include "ctl/nearby.h"
#include "ctl/output/terminal.h"
#include "ctl/top/derived.h"
#include "ctl/user_names.h"

#define NEARBY_KEPT_NS (5 * NS_PER_SECOND)

enum {
    /* As much of a name as is sent to select its kernel. A whole one may not fit in a request. */
    NAME_SENT_MAX = 8192,
};

struct taking {
    struct sampler *sampler;
    struct invocation *invocation;
    struct filter given;
    struct sample *sample;
};

/* Makes it the invocation's, for the questions that follow. */
static const struct filter *use_filter(struct taking *taking, enum pane_kind pane)
{
    struct filter *filter = &taking->invocation->options.filter;
    *filter = subject_filter(&taking->sample->subject, &taking->given, pane);
    return filter;
}

static int note_node(void *nodes, const struct page *page, struct error *error)
{
    bool failed = page->first && json_object_set_new(nodes, page->node, json_true()) < 0;
    return question_explain(failed ? -ENOMEM : 0, error);
}

/* An idle node is in no row. No process has this pid, so asking costs it nothing. */
static int take_nodes(struct taking *taking)
{
    struct filter nothing = FILTER_ALL;
    nothing.pid = INT32_MAX;
    struct coverage ignored = {0};
    return question_ask_about(taking->invocation, &nothing, json_pack("{s:s}", "op", "gpus"),
                              note_node, taking->sample->nodes, &ignored);
}

static bool is_called_off(const struct sampler *sampler)
{
    return sampler->is_called_off && sampler->is_called_off(sampler->context);
}

static int take_gpus(struct taking *taking)
{
    struct sample *sample = taking->sample;
    json_t *gpus = sample->rows[PANE_GPUS];
    const struct filter *filter = use_filter(taking, PANE_GPUS);
    int rc = take_nodes(taking);
    if (rc == 0)
        rc = question_list(taking->invocation, "gpus", gpus, &sample->coverage);
    if (rc == 0)
        rc = extent_ask_epoch(taking->invocation, filter, gpus, &sample->from_epoch);
    if (rc == 0 && is_called_off(taking->sampler))
        rc = -ECANCELED;
    if (rc == 0)
        rc = question_explain(derived_add_to_gpus(gpus), &taking->invocation->error);
    if (rc < 0)
        return rc;
    return trend_add(&taking->sampler->trend, taking->invocation, filter, sample->subject.window,
                     gpus);
}

/* With no node, all are kept. */
static int keep_of_node(json_t *rows, const json_t *all, const char *node)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(all); i++) {
        json_t *row = json_array_get(all, i);
        if (!node || strcmp(row_text(row, "node"), node) == 0)
            rc = json_array_append(rows, row) < 0 ? -ENOMEM : 0;
    }
    return rc;
}

static int take_processes(struct taking *taking)
{
    struct sample *sample = taking->sample;
    json_t *rows = sample->rows[PANE_PROCESSES];
    struct coverage coverage = {0};
    use_filter(taking, PANE_PROCESSES);
    json_t *all = json_array();
    int rc = question_list(taking->invocation, "processes", all, &coverage);
    if (rc == 0)
        rc = question_explain(
            keep_of_node(rows, all, subject_node(&sample->subject, PANE_PROCESSES)),
            &taking->invocation->error);
    json_decref(all);
    if (rc < 0)
        return rc;
    coverage_add_losses(&sample->coverage, &coverage);
    rc = user_names_add(rows);
    if (rc == 0)
        rc = derived_add_to_processes(rows, sample->rows[PANE_GPUS]);
    return question_explain(rc, &taking->invocation->error);
}

static int take_kernels(struct taking *taking)
{
    struct sample *sample = taking->sample;
    struct kernel_totals totals = KERNEL_TOTALS_EMPTY;
    totals.node = subject_node(&sample->subject, PANE_KERNELS);
    use_filter(taking, PANE_KERNELS);
    int rc = kernel_totals_add(&totals, taking->invocation);
    for (size_t i = 0; rc == 0 && i < totals.kernels.count; i++) {
        json_t *row = kernel_totals_row(&totals, dict_value(&totals.kernels, i));
        if (json_array_append_new(sample->rows[PANE_KERNELS], row) < 0)
            rc = question_explain(-ENOMEM, &taking->invocation->error);
    }
    sample->untimed = totals.all.launches - totals.all.timed;
    coverage_add_losses(&sample->coverage, &totals.coverage);
    kernel_totals_free(&totals);
    return rc;
}

/* The filter also lets through the kernels whose names contain this one. */
static int add_shapes(struct sample *sample, const struct kernel_totals *totals, const char *name)
{
    json_t *rows = sample->rows[PANE_SHAPES];
    for (size_t i = 0; i < totals->kernels.count; i++) {
        const struct kernel_total *total = dict_value(&totals->kernels, i);
        if (strcmp(total->raw_name, name) != 0)
            continue;
        json_t *row = kernel_totals_row(totals, total);
        row_set_text(&row, "shape", total->shape);
        if (json_array_append_new(rows, row) < 0 || stats_merge(&sample->kernel, &total->stats) < 0)
            return -ENOMEM;
    }
    return derived_add_to_shapes(rows, stats_total_ns(&sample->kernel));
}

static int take_shapes(struct taking *taking)
{
    struct sample *sample = taking->sample;
    const char *name = row_text(sample->subject.chosen[PANE_KERNELS], "raw_name");
    if (!*name)
        return 0;
    char start[NAME_SENT_MAX + 1];
    size_t len = strnlen(name, NAME_SENT_MAX);
    while (((unsigned char)name[len] & 0xc0) == 0x80)
        len--;
    (void)snprintf(start, sizeof(start), "%.*s", (int)len, name);

    struct kernel_totals totals = KERNEL_TOTALS_EMPTY;
    totals.node = subject_node(&sample->subject, PANE_SHAPES);
    totals.by_shape = true;
    use_filter(taking, PANE_SHAPES);
    taking->invocation->options.filter.kernel = start;
    int rc = kernel_totals_add(&totals, taking->invocation);
    taking->invocation->options.filter.kernel = NULL;
    if (rc == 0)
        rc = question_explain(add_shapes(sample, &totals, name), &taking->invocation->error);
    coverage_add_losses(&sample->coverage, &totals.coverage);
    kernel_totals_free(&totals);
    return rc;
}

static void take_nearby(struct taking *taking)
{
    struct sampler *sampler = taking->sampler;
    struct sample *sample = taking->sample;
    if (json_array_size(sample->rows[PANE_KERNELS]) > 0) {
        sampler->nearby_until_ns = 0;
        return;
    }
    if (clock_steady_ns() >= sampler->nearby_until_ns ||
        !subject_is_same(&sampler->nearby_of, &sample->subject)) {
        buf_clear(&sampler->nearby);
        taking->invocation->options.now_ns = sample->taken_ns;
        nearby_put(&sampler->nearby, taking->invocation, use_filter(taking, PANE_KERNELS));
        subject_copy(&sampler->nearby_of, &sample->subject);
        sampler->nearby_until_ns = clock_steady_ns() + NEARBY_KEPT_NS;
    }
    const char *lines = buf_text(&sampler->nearby);
    terminal_put_lines(&sample->nearby, lines, strlen(lines));
}

/* How many panes of the last sample a change of choice has left as they are. */
static size_t panes_unchanged(const struct sample *last, const struct subject *subject)
{
    if (!last || last->subject.window != subject->window)
        return 0;
    for (enum pane_kind pane = PANE_GPUS; pane < PANE_SHAPES; pane++)
        if (!subject_has_same_choice(&last->subject, subject, pane))
            return pane + 1;
    return 0;
}

static int take_panes(struct taking *taking)
{
    static int (*const takers[PANE_KINDS])(struct taking *) = {take_gpus, take_processes,
                                                               take_kernels, take_shapes};
    struct sampler *sampler = taking->sampler;
    size_t kept = panes_unchanged(sampler->last, &taking->sample->subject);
    int rc = question_explain(kept ? sample_copy(taking->sample, sampler->last, kept) : 0,
                              &taking->invocation->error);
    for (size_t i = kept; rc == 0 && i < PANE_KINDS; i++)
        rc = is_called_off(sampler) ? -ECANCELED : takers[i](taking);
    if (rc == 0 && !sampler->skips_nearby)
        take_nearby(taking);
    return rc;
}

int sampler_take(struct sampler *sampler, struct invocation *invocation,
                 const struct subject *subject, struct sample **out)
{
    struct taking taking = {sampler, invocation, invocation->options.filter, sample_new(subject)};
    if (!taking.sample)
        return error_set(&invocation->error, -ENOMEM, "out of memory");
    int rc = take_panes(&taking);
    if (rc == 0)
        rc = question_explain(sample_keep_absences(taking.sample), &invocation->error);
    invocation->options.filter = taking.given;
    if (rc < 0) {
        sample_free(taking.sample);
        if (rc != -ECANCELED)
            sampler_forget(sampler); /* the next daemon may have another database */
        return rc;
    }

    sample_free(sampler->last);
    sampler->last = sample_new(subject);
    if (sampler->last && (sample_copy(sampler->last, taking.sample, PANE_SHAPES) < 0 ||
                          sample_keep_absences(sampler->last) < 0))
        sampler_forget(sampler);
    *out = taking.sample;
    return 0;
}

void sampler_forget(struct sampler *sampler)
{
    sample_free(sampler->last);
    sampler->last = NULL;
    trend_free(&sampler->trend);
    buf_free(&sampler->nearby);
    subject_free(&sampler->nearby_of);
    sampler->nearby_until_ns = 0;
}
