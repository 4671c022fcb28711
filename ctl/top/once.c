#include "ctl/top/once.h"

#include "ctl/extent.h"
#include "ctl/nearby.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"
#include "ctl/top/glyphs.h"
#include "ctl/top/sampler.h"
#include "ctl/top/view.h"
#include "ctl/top/words.h"

enum {
    SPARKLINE_WIDTH = 20,
};

static int add_sparklines(json_t *gpus)
{
    struct buf line = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(gpus); i++) {
        json_t *gpu = json_array_get(gpus, i);
        size_t width = json_array_size(json_object_get(gpu, "history")) ? SPARKLINE_WIDTH : 0;
        buf_clear(&line);
        for (size_t at = 0; at < width; at++)
            buf_puts(&line, glyph_spark(gpu, at, width).glyph);
        rc = json_object_set_new(gpu, "sparkline", json_string(buf_text(&line)));
    }
    buf_free(&line);
    return rc < 0 ? -ENOMEM : 0;
}

/* Takes the reference to `annex`. */
static int print_pane(struct invocation *invocation, const struct view *view, enum pane_kind kind,
                      json_t *annex)
{
    const struct pane *pane = &view->panes[kind];
    struct column columns[FIELDS_MAX];
    struct table_layout layout = {columns, 0, pane->layout->noun,
                                  kind == PANE_KERNELS ? NO_LAUNCHES : "None.", false};
    for (size_t i = 0; i < pane->layout->field_count; i++) {
        const struct field *field = &pane->layout->fields[i];
        if (field->look == LOOK_BAR ||
            (field->column.heading && !field_applies(field, view->sample)))
            continue;
        columns[layout.column_count] = field->column;
        if (kind == PANE_KERNELS && field == pane->sorted_by)
            columns[layout.column_count].expendable = 0;
        layout.column_count++;
    }

    /* A node's GPUs are no long tail, to be cut off unasked. */
    struct table_style style = invocation->options.output;
    if (kind == PANE_GPUS && style.limit == LIMIT_DEFAULT)
        style.limit = LIMIT_NONE;

    return table_print_annexed(&style, &layout, pane->rows, annex,
                               kind == PANE_KERNELS ? &view->sample->coverage : NULL,
                               &invocation->error);
}

static int print_text(struct invocation *invocation, struct view *view)
{
    FILE *stream = invocation->options.output.stream;
    struct terminal terminal = terminal_of(stream);
    struct buf out = {0};
    struct buf line = {0};
    int rc = question_explain(add_sparklines(view->sample->rows[PANE_GPUS]), &invocation->error);

    buf_puts(&line, "kstat top: ");
    words_put_source(&line, view->options, view->sample);
    terminal_put_wrapped(&out, buf_text(&line), 0, terminal.width);
    for (enum pane_kind kind = PANE_GPUS; rc == 0 && kind <= PANE_KERNELS; kind++) {
        buf_printf(&out, "\n%s", pane_layouts[kind].title);
        words_put_scope(&out, view->sample, kind);
        buf_puts(&out, ":\n");
        rc = stream_write(stream, &out, &invocation->error);
        if (rc == 0)
            rc = print_pane(invocation, view, kind, json_object());
    }

    buf_clear(&line);
    words_put_caveats(&line, view->sample);
    if (line.len)
        terminal_put_wrapped(&out, buf_text(&line), 0, terminal.width);
    if (rc == 0)
        rc = stream_write(stream, &out, &invocation->error);
    buf_free(&line);
    buf_free(&out);
    return rc;
}

static int print_exact(struct invocation *invocation, struct view *view)
{
    json_t *annex =
        json_pack("{s:s, s:I, s:O, s:O, s:o}", "window", window_label(view->subject.window),
                  "untimed_launches", (json_int_t)view->sample->untimed, "gpus",
                  view->panes[PANE_GPUS].rows, "processes", view->panes[PANE_PROCESSES].rows,
                  "notes", extent_notes(view->sample->from_epoch));
    return print_pane(invocation, view, PANE_KERNELS, annex);
}

int once_print(struct invocation *invocation, enum top_window window)
{
    struct view view;
    view_init(&view, &invocation->options, window);
    struct sampler sampler = {.skips_nearby = true};
    struct sample *sample = NULL;
    int rc = sampler_take(&sampler, invocation, &view.subject, &sample);
    if (rc == 0)
        rc = question_explain(view_show(&view, sample), &invocation->error);
    if (rc == 0 && invocation->options.output.format == FORMAT_TABLE)
        rc = print_text(invocation, &view);
    else if (rc == 0)
        rc = print_exact(invocation, &view);

    if (rc == 0 && json_array_size(sample->rows[PANE_KERNELS]) == 0) {
        struct filter filter =
            subject_filter(&view.subject, &invocation->options.filter, PANE_GPUS);
        nearby_say(invocation, &filter);
    }
    sampler_forget(&sampler);
    view_free(&view);
    return rc;
}
