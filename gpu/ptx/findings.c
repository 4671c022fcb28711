#include "gpu/ptx/findings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

void ptx_findings_free(struct ptx_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].message);
    free(findings->items);
    *findings = (struct ptx_findings){0};
}

int ptx_findings_add(struct ptx_findings *findings, struct ptx_finding finding, const char *format,
                     ...)
{
    if (array_reserve(&findings->items, &findings->capacity, findings->count + 1,
                      sizeof(*findings->items)) < 0)
        return -ENOMEM;

    va_list args;
    va_start(args, format);
    int len = vasprintf(&finding.message, format, args);
    va_end(args);
    if (len < 0)
        return -ENOMEM;
    findings->items[findings->count++] = finding;
    return 0;
}

const char *ptx_severity_name(enum ptx_severity severity)
{
    static const char *const names[PTX_SEVERITIES] = {"info", "warning", "critical"};
    return names[severity];
}

const char *ptx_category_name(enum ptx_category category)
{
    static const char *const names[PTX_CATEGORIES] = {
        [PTX_REGISTER_PRESSURE] = "register_pressure",
        [PTX_BRANCH_DENSITY] = "branch_density",
        [PTX_SHARED_MEMORY] = "shared_memory",
        [PTX_BARRIERS] = "barriers",
        [PTX_DIVERGENT_BARRIER] = "divergent_barrier",
        [PTX_SHARED_OUT_OF_BOUNDS] = "shared_out_of_bounds",
        [PTX_UNGUARDED_STORE] = "unguarded_store",
    };
    return names[category];
}
