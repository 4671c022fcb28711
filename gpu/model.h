/* A GPU as people name it: by its architecture, or as a product, which also says how many SMs. */
#ifndef GPU_MODEL_H
#define GPU_MODEL_H

#include <stdbool.h>

#include "gpu/arch.h"

enum {
    GPU_MODEL_NAMES_SIZE = 1024
};

struct gpu_model {
    const char *name; /* as kstat spells it: "h100", "sm_90" */
    const struct gpu_arch *arch;
    int32_t sm_count; /* 0 if not known */
};

/* Takes "sm_90a", "sm90", "compute_90", "9.0", "gfx942", "H100" and "GeForce RTX 4090", in any
 * case. False for NULL and for a name that is not known. */
bool gpu_model_find(const char *name, struct gpu_model *out);

/* Every product in turn, from index 0; false past the last. */
bool gpu_product_at(size_t index, struct gpu_model *out);

/* For a message: "sm_50, sm_52, ..., generic; or a product: a10, a100, ...". */
void gpu_model_format_names(char text[GPU_MODEL_NAMES_SIZE]);

#endif
