/* The workload that the command line selects, merged from partial answers. */
#ifndef CTL_ADVICE_GATHER_H
#define CTL_ADVICE_GATHER_H

#include "base/dict.h"
#include "ctl/question.h"
#include "gpu/advice/workload.h"

struct gathered {
    struct workload workload;
    struct coverage coverage;
    bool gaps_sampled;

    /* Set by matching_add_advice(). */
    int64_t kernels_with_code;
    int64_t with_code_ns;

    /* What the workload is made from, and points into. */
    size_t kernel_capacity;
    struct dict kernels; /* by raw name, an index into the workload's */
    struct dict names;
    struct dict sums; /* by kernel and launch */
    struct workload_shape *shapes;
};

/* It must be freed also after a failure. */
int gather_workload(struct gathered *gathered, struct invocation *invocation);
void gathered_free(struct gathered *gathered);

#endif
