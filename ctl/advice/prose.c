#include "ctl/advice/prose.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/advice/remarks.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"

#define INDENT "    "

enum {
    WIDTH_MIN = 40,
    TIME_WIDTH = 9,
    REPEATS_SOUGHT = 100,
};

struct prose {
    struct buf out;
    struct buf text; /* the paragraph being made */
    struct terminal terminal;
    struct kernel_labels labels;
    bool full;
    const struct advice_list *list;
    const struct workload *workload;
};

static void end_paragraph(struct prose *prose, const char *indent, const char *colour)
{
    terminal_put_paragraph(&prose->out, &prose->terminal, indent, buf_text(&prose->text), colour);
    prose->out.failed |= prose->text.failed;
    buf_clear(&prose->text);
}

static void put_heading(struct prose *prose, size_t index)
{
    const struct advice *advice = &prose->list->items[index];
    buf_puts(&prose->text, advice->rule);
    if (advice->severity)
        buf_printf(&prose->text, " (%s)", advice->severity);
    buf_puts(&prose->text, ": ");
    remarks_put_extent(&prose->text, advice, prose->workload);

    char number[32];
    (void)snprintf(number, sizeof(number), "%2zu. ", index + 1);
    end_paragraph(prose, number, COLOUR_BOLD);
}

static void put_kernel(struct prose *prose, const struct workload_kernel *kernel)
{
    struct buf name = {0};
    text_put_printable(&name, kernel->name, strlen(kernel->name));
    if (prose->full)
        buf_puts(&prose->out, buf_text(&name));
    else
        kernel_labels_put(&prose->labels, &prose->out, kernel->raw_name, buf_text(&name),
                          prose->terminal.width - strlen(INDENT) - TIME_WIDTH);
    buf_putc(&prose->out, '\n');
    prose->out.failed |= name.failed;
    buf_free(&name);
}

static void put_kernels(struct prose *prose, const struct advice *advice)
{
    for (size_t i = 0; i < ADVICE_KERNELS_NAMED && advice->kernels[i]; i++) {
        buf_puts(&prose->out, INDENT);
        if (advice->kernel_count > 1) {
            units_put_duration(&prose->text, advice->kernel_ns[i]);
            buf_printf(&prose->out, "%-*s ", TIME_WIDTH - 1, buf_text(&prose->text));
            buf_clear(&prose->text);
        }
        put_kernel(prose, advice->kernels[i]);
    }
    if (advice->kernel_count > ADVICE_KERNELS_NAMED) {
        buf_puts(&prose->text, "and ");
        units_put_counted(&prose->text, advice->kernel_count - ADVICE_KERNELS_NAMED, "more kernel",
                          "more kernels");
        end_paragraph(prose, INDENT, COLOUR_DIM);
    }
}

static void put_change(struct prose *prose, size_t index)
{
    const struct advice *items = prose->list->items;
    size_t first = 0;
    while (first < min_size(index, REPEATS_SOUGHT) &&
           strcmp(items[first].change.data, items[index].change.data) != 0)
        first++;

    if (first < min_size(index, REPEATS_SOUGHT))
        buf_printf(&prose->text, "Try: as for %zu.", first + 1);
    else
        buf_printf(&prose->text, "Try: %s", items[index].change.data);
    end_paragraph(prose, INDENT, NULL);
}

static void put_advice(struct prose *prose, size_t index)
{
    const struct advice *advice = &prose->list->items[index];
    put_heading(prose, index);
    put_kernels(prose, advice);
    buf_puts(&prose->text, advice->evidence.data);
    end_paragraph(prose, INDENT, NULL);
    put_change(prose, index);
    buf_putc(&prose->out, '\n');
}

static void put_notes(struct prose *prose, size_t shown, const struct gathered *gathered)
{
    const struct advice_list *list = prose->list;
    if (shown < list->count) {
        table_put_left_out(&prose->text, (int64_t)(list->count - shown), false, "findings");
        end_paragraph(prose, "", COLOUR_DIM);
    }
    remarks_put_limits(&prose->text, list, gathered);
    end_paragraph(prose, "", COLOUR_DIM);

    coverage_put_words(&prose->text, &gathered->coverage);
    end_paragraph(prose, "", COLOUR_YELLOW);
}

int prose_print(const struct table_style *style, const struct advice_list *list,
                const struct gathered *gathered, struct error *error)
{
    struct prose prose = {.terminal = terminal_for_prose(style->stream),
                          .full = style->full,
                          .list = list,
                          .workload = &gathered->workload};
    prose.terminal.width = max_size(prose.terminal.width, WIDTH_MIN);

    size_t shown = (size_t)min_i64((int64_t)list->count, table_row_limit(style));
    for (size_t i = 0; i < shown; i++)
        put_advice(&prose, i);
    if (list->count == 0) {
        buf_puts(&prose.text, remarks_why_nothing(prose.workload));
        end_paragraph(&prose, "", NULL);
    }
    if (prose.labels.numbered) {
        buf_puts(&prose.text, KERNEL_LABELS_NOTE);
        end_paragraph(&prose, "", COLOUR_DIM);
    }
    put_notes(&prose, shown, gathered);

    int rc = stream_write(style->stream, &prose.out, error);
    kernel_labels_free(&prose.labels);
    buf_free(&prose.text);
    buf_free(&prose.out);
    return rc;
}
