/* The page's advice: the findings of `advise`, in its words. */
#include "base/arith.h"
#include "base/units.h"
#include "ctl/advice/remarks.h"
#include "ctl/report/html.h"
#include "ctl/report/sections.h"

enum {
    FINDINGS_LISTED = 20,
    NAME_WIDTH = 90,
};

static void put_kernels(struct buf *out, const struct advice *advice)
{
    buf_puts(out, "<ul>");
    for (size_t i = 0; i < ADVICE_KERNELS_NAMED && advice->kernels[i]; i++) {
        buf_puts(out, "<li>");
        html_put_kernel(out, advice->kernels[i]->name, NAME_WIDTH);
        if (advice->kernel_count > 1) {
            buf_puts(out, " <span>");
            units_put_duration(out, advice->kernel_ns[i]);
            buf_puts(out, "</span>");
        }
        buf_puts(out, "</li>");
    }
    if (advice->kernel_count > ADVICE_KERNELS_NAMED) {
        buf_puts(out, "<li><span>and ");
        units_put_counted(out, advice->kernel_count - ADVICE_KERNELS_NAMED, "more kernel",
                          "more kernels");
        buf_puts(out, "</span></li>");
    }
    buf_puts(out, "</ul>\n");
}

static void put_finding(struct buf *out, const struct advice *advice,
                        const struct workload *workload)
{
    struct buf words = {0};
    buf_puts(&words, advice->rule);
    if (advice->severity)
        buf_printf(&words, " (%s)", advice->severity);
    buf_puts(out, "<li><h3>");
    html_put_words(out, &words);
    buf_puts(out, " <span>");
    remarks_put_extent(&words, advice, workload);
    html_put_words(out, &words);
    buf_puts(out, "</span></h3>\n");

    put_kernels(out, advice);
    buf_puts(out, "<p>");
    html_put_text(out, advice->evidence.data);
    buf_puts(out, "</p>\n<p><b>Try:</b> ");
    html_put_text(out, advice->change.data);
    buf_puts(out, "</p></li>\n");
}

void section_put_advice(struct buf *out, const struct report *report)
{
    const struct advice_list *list = &report->advice;
    const struct workload *workload = &report->workload.workload;
    size_t shown = min_size(list->count, section_limit(report, FINDINGS_LISTED));
    struct buf words = {0};

    if (shown) {
        buf_puts(out, "<ol>\n");
        for (size_t i = 0; i < shown; i++)
            put_finding(out, &list->items[i], workload);
        buf_puts(out, "</ol>\n");
        buf_puts(&words, "Findings are ranked by the GPU time that they touch, which is not the "
                         "time that a change would save. ");
    } else {
        html_put_paragraphs(out, remarks_why_nothing(workload));
    }
    if (shown < list->count)
        buf_printf(&words, "These are the first %zu of %zu (--limit shows more). ", shown,
                   list->count);
    if (report->code_unread)
        buf_puts(&words, "Some of the code that --ptx named could not be read. ");
    remarks_put_limits(&words, list, &report->workload);
    html_put_note(out, &words);
}
