/* What the checks have to say about one function. */
#ifndef GPU_PTX_FINDINGS_H
#define GPU_PTX_FINDINGS_H

#include "gpu/ptx/module.h"

/* Correct code never gets a critical one. */
enum ptx_severity {
    PTX_INFO,
    PTX_WARNING,
    PTX_CRITICAL,
    PTX_SEVERITIES,
};

enum ptx_category {
    PTX_REGISTER_PRESSURE,
    PTX_BRANCH_DENSITY,
    PTX_SHARED_MEMORY,
    PTX_BARRIERS,
    PTX_DIVERGENT_BARRIER,
    PTX_SHARED_OUT_OF_BOUNDS,
    PTX_UNGUARDED_STORE,
    PTX_CATEGORIES,
};

struct ptx_finding {
    enum ptx_severity severity;
    enum ptx_category category;
    int32_t line; /* of the PTX */
    struct ptx_place source;
    char *message;
};

/* A zeroed one is empty. */
struct ptx_findings {
    struct ptx_finding *items;
    size_t count;
    size_t capacity;
};

void ptx_findings_free(struct ptx_findings *findings);

/* Copies all but the message from `finding`. Returns 0 or -ENOMEM. */
int ptx_findings_add(struct ptx_findings *findings, struct ptx_finding finding, const char *format,
                     ...) __attribute__((format(printf, 3, 4)));

/* As in JSON: "critical", "divergent_barrier". */
const char *ptx_severity_name(enum ptx_severity severity);
const char *ptx_category_name(enum ptx_category category);

#endif
