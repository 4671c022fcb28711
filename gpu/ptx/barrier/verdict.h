/* How much a missed barrier proves, and the words for it. */
#ifndef GPU_PTX_BARRIER_VERDICT_H
#define GPU_PTX_BARRIER_VERDICT_H

#include "gpu/ptx/barrier/suspects.h"
#include "gpu/ptx/barrier/trial.h"

struct ptx_verdict {
    struct ptx_outcome outcome;
    struct ptx_launch launch;
    enum ptx_severity severity;
    const char *caveat; /* why it is not critical, or NULL */
};

/* These return 0 or -ENOMEM. The first sets the severity and the caveat from the rest, or
 * clears the outcome's `miss` if there is nothing to report. */
int ptx_verdict_weigh(struct ptx_program *program, struct ptx_verdict *verdict);
int ptx_verdict_report(const struct ptx_verdict *verdict, struct ptx_findings *findings);

/* For a suspect that no trial came to. */
int ptx_verdict_report_untried(const struct ptx_function *function,
                               const struct ptx_suspect *suspect, enum ptx_severity severity,
                               struct ptx_findings *findings);

#endif
