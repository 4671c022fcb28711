/* Measures and checks every function of a module. Time and memory are in proportion to it. */
#ifndef GPU_PTX_ANALYSIS_H
#define GPU_PTX_ANALYSIS_H

#include "gpu/arch.h"
#include "gpu/ptx/findings.h"
#include "gpu/ptx/mix.h"
#include "gpu/ptx/registers.h"
#include "gpu/ptx/subject.h"

/* What ptxas made of a function. */
struct ptx_physical {
    int32_t registers; /* 0 if not known: ptxas gives them for kernels only */
    int64_t spill_store_bytes;
    int64_t spill_load_bytes;
};

/* Start from PTX_OPTIONS_DEFAULT. */
struct ptx_options {
    const struct gpu_arch *arch;  /* NULL: the known one nearest to the module's .target */
    int32_t block[3];             /* all 0 if not known, or else all positive. .reqntid wins */
    int64_t dynamic_shared_bytes; /* or PTX_NONE */

    /* One for each of the module's functions, zeroed where nothing is known; or NULL. */
    const struct ptx_physical *physical;

    const struct ptx_function *only; /* the one to report on, or NULL for all */
    struct ptx_spent *spent;         /* one for all modules of a file, or NULL for a lone one */
};

#define PTX_OPTIONS_DEFAULT ((struct ptx_options){.dynamic_shared_bytes = PTX_NONE})

struct ptx_report {
    const struct ptx_function *function;
    int32_t block[3]; /* the one that was assumed; all 0 if not known */

    struct ptx_mix mix;
    struct ptx_registers registers;
    struct ptx_physical physical;
    int64_t shared_bytes;  /* static, with that of its callees; PTX_NONE if it gave up */
    bool dynamic_shared;   /* it uses a shared array whose size the launch gives */
    int64_t barriers;      /* its own bar and barrier instructions that act on a block */
    int64_t branches;      /* its own bra and brx instructions */
    double branch_density; /* those that have a choice, as a fraction of all instructions */

    struct ptx_findings findings; /* the most severe first, then by line */
    int64_t severities[PTX_SEVERITIES];
    bool gave_up[PTX_CATEGORIES]; /* too intricate for that check, whose silence proves nothing */
};

struct ptx_analysis {
    const struct gpu_arch *arch;
    struct ptx_report *reports; /* of the functions that have a body, in the module's order */
    size_t count;
};

/* Returns 0 or -ENOMEM. The analysis borrows the module; after a failure it is empty. */
int ptx_analyse(const struct ptx_module *module, const struct ptx_options *options,
                struct ptx_analysis *analysis);
void ptx_analysis_free(struct ptx_analysis *analysis);

/* What NULL stands for in the options. Never NULL. */
const struct gpu_arch *ptx_target_arch(const struct ptx_module *module);

#endif
