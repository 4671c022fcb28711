/* The GPU that a calculation is for. */
#ifndef CTL_OCCUPANCY_TARGET_H
#define CTL_OCCUPANCY_TARGET_H

#include "ctl/invocation.h"
#include "ctl/occupancy/arch_file.h"

/* `model` points into it, so it cannot be copied. */
struct target {
    struct gpu_model model; /* with no `arch`: each recorded launch has its own */
    struct arch_file file;
    char name[LABEL_MAX + 1];
};

/* By --arch or --arch-file. Otherwise, unless launches are selected, by --gpu among the GPUs of the
 * node or of --db, where it can be left out if they are all alike. */
int target_find(struct invocation *invocation, struct target *out);

/* For a row of the request "gpus": its architecture, or NULL if that is not known or is belied by
 * the size of its warps; and its SMs, or 0. */
const struct gpu_arch *target_arch_of(const json_t *gpu);
int32_t target_sm_count_of(const json_t *gpu);

#endif
