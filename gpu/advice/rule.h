/* What a rule is given, and the rules that the table in advice.c lists. */
#ifndef GPU_ADVICE_RULE_H
#define GPU_ADVICE_RULE_H

#include "gpu/advice/advice.h"
#include "gpu/advice/traits.h"
#include "gpu/advice/words.h"
#include "gpu/occupancy.h"

/* A shape with what follows from it. */
struct shape_facts {
    const struct workload_shape *shape;
    const struct workload_launch *launch;
    unsigned traits; /* the name's, and what the launch adds to them */
    int64_t mean_ns;

    /* Each of these is 0 if it is not known. */
    int64_t blocks;
    int64_t threads; /* of a block */
    int64_t warps;   /* the same */
    int32_t warp_size;
    int32_t sm_count;

    struct occupancy_demand demand;
    struct occupancy occupancy;   /* no blocks: not known */
    struct occupancy_waves waves; /* no wave_blocks: not known */
};

/* Returns whether it applies. If so, and `advice` is not NULL, writes evidence and change. */
typedef bool shape_rule_fn(const struct shape_facts *facts, struct advice *advice);

/* The same for a rule about many kernels, which also says which those are. `traits` has a set of
 * enum kernel_trait for each kernel. */
typedef bool job_rule_fn(const struct workload *workload, const unsigned *traits,
                         struct advice *advice);

shape_rule_fn rule_small_grid;
shape_rule_fn rule_tail_wave;
shape_rule_fn rule_partial_warp;
shape_rule_fn rule_occupancy_step;
shape_rule_fn rule_local_memory;
shape_rule_fn rule_achieved_occupancy;

job_rule_fn rule_tiny_kernels;
job_rule_fn rule_tiny_graph_kernels;
job_rule_fn rule_unfused_operations;
job_rule_fn rule_layout_conversion;
job_rule_fn rule_unaligned_gemm;

#endif
