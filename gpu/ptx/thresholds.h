/* The findings that come from holding a function's measures against its architecture. */
#ifndef GPU_PTX_THRESHOLDS_H
#define GPU_PTX_THRESHOLDS_H

#include "gpu/ptx/analysis.h"
#include "gpu/ptx/shared.h"
#include "gpu/ptx/subject.h"

/* Both add to the findings of a report whose measures are filled in, and return 0 or -ENOMEM. They
 * do without the subject's flow. */

/* resources.c: registers, shared memory and named barriers that stop a launch or limit occupancy.
 */
int ptx_judge_resources(const struct ptx_subject *subject, const struct ptx_shared *shared,
                        struct ptx_report *report);

/* density.c: branches and barriers with little work between them. */
int ptx_judge_density(const struct ptx_subject *subject, struct ptx_report *report);

/* At that instruction, or at the function's head for PTX_NONE. */
static inline struct ptx_finding ptx_finding_in(const struct ptx_function *function, int32_t place,
                                                enum ptx_category category,
                                                enum ptx_severity severity)
{
    struct ptx_finding finding = {severity, category, function->line, {PTX_NONE, 0}, NULL};
    if (place != PTX_NONE) {
        finding.line = function->instructions[place].line;
        finding.source = function->instructions[place].source;
    }
    return finding;
}

#endif
