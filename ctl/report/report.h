/* What a report says: the answers to several questions about the same launches. The page and the
 * JSON are both made from this. docs/methods.md has the keys of its rows. */
#ifndef CTL_REPORT_REPORT_H
#define CTL_REPORT_REPORT_H

#include "ctl/advice/findings.h"
#include "ctl/report/kernel_rows.h"
#include "ctl/stragglers/stragglers.h"

struct report {
    const struct options *options; /* with the filter as it was given */
    struct filter pinned;          /* the same, with a window that no longer moves */
    struct coverage coverage;
    int64_t launches_changed; /* how many more the last answer counted than the first */
    bool from_epoch;          /* some of the launches may have been laid end to end */
    struct buf nearby;        /* lines on what else there is, if nothing is selected */

    json_t *jobs; /* the rows of the request "jobs", from every node */
    json_t *summary;
    json_t *timeline;
    struct stragglers ranks;
    struct advice_list advice;
    struct gathered workload;
    bool code_unread; /* a file of --ptx could not be read */
    struct kernel_rows kernels;
};

/* Borrows the invocation's options. It must be freed also after a failure. */
int report_gather(struct report *report, struct invocation *invocation);
void report_free(struct report *report);

static inline bool report_is_empty(const struct report *report)
{
    return row_number(report->summary, "launches") == 0;
}

#endif
