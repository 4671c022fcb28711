/* Asking ptxas what it makes of a module. */
#ifndef CTL_PTX_PTXAS_H
#define CTL_PTX_PTXAS_H

#include "ctl/ptx/reading.h"
#include "gpu/ptx/lexer.h"

#define PTX_ASSEMBLY_UNKNOWN                                                                       \
    ((struct ptx_assembly){PTX_NONE, PTX_NONE, PTX_NONE, PTX_NONE, PTX_NONE})

struct ptxas_job {
    struct ptx_lexer text; /* of the one module */
    const struct ptx_module *module;
    const char *target;  /* "sm_90a", or NULL if the module names none */
    const char *kernels; /* "a,b" if the others are not needed, or NULL */
    int64_t timeout_ns;  /* 0: the default */
};

/* Sets what it learns in `assemblies`, which has an item for each of the module's functions.
 * Returns 0, -ENOENT if there is no ptxas, or another negative errno with the cause. */
int ptxas_run(const struct ptxas_job *job, struct ptx_assembly *assemblies, struct error *error);

#endif
