/* The parts of the page. Each writes what goes under its heading, or why there is nothing. */
#ifndef CTL_REPORT_SECTIONS_H
#define CTL_REPORT_SECTIONS_H

#include "ctl/report/report.h"

/* What the report is about, as text: "job 4711". */
void section_put_subject(struct buf *out, const struct report *report);

void section_put_selection(struct buf *out, const struct report *report);
void section_put_findings(struct buf *out, const struct report *report);
void section_put_summary(struct buf *out, const struct report *report);
void section_put_busy(struct buf *out, const struct report *report);
void section_put_kernels(struct buf *out, const struct report *report);
void section_put_ranks(struct buf *out, const struct report *report);
void section_put_advice(struct buf *out, const struct report *report);

/* How many rows a list may have: --limit, or else `usual`. */
static inline size_t section_limit(const struct report *report, size_t usual)
{
    int64_t limit = report->options->output.limit;
    return limit == LIMIT_DEFAULT ? usual : (size_t)limit;
}

#endif
