/* One of the two selections that are compared: its kernels, and the shapes of each. */
#ifndef CTL_DIFF_SIDE_H
#define CTL_DIFF_SIDE_H

#include "base/dict.h"
#include "proto/stats.h"

enum side_name {
    SIDE_RUN,
    SIDE_BASELINE,
    SIDES,
};

/* Those before TRAIT_REGISTERS say how much work a launch has, and the rest how it was built. */
enum trait {
    TRAIT_GRID,
    TRAIT_BLOCK,
    TRAIT_CLUSTER,
    TRAIT_REGISTERS,
    TRAIT_SHARED,
    TRAIT_LOCAL,
    TRAITS,
};

struct traits {
    int64_t of[TRAITS][3]; /* the first is UNKNOWN where the trait is; unused ones are 0 */
};

struct side_shape {
    struct traits traits;
    struct stats stats;
    struct side_shape *next;
};

struct side_kernel {
    const char *raw_name;
    char *name;
    struct stats stats;
    struct side_shape *shapes;
    size_t shape_count;
};

struct side {
    struct dict kernels; /* of struct side_kernel, by raw name */
    struct dict shapes;  /* of struct side_shape */
    int64_t launches;
    int64_t timed;
    int64_t first_ns;
    int64_t end_ns;

    int64_t processes; /* those that launched something; at least 1 when it is compared */
    double missing;    /* launches that were not recorded. INFINITY: nobody counted them */
};

#define SIDE_EMPTY                                                                                 \
    ((struct side){.kernels = DICT_OF(struct side_kernel), .shapes = DICT_OF(struct side_shape)})

void side_free(struct side *side);

/* Merges in some launches of one shape. Copies what it keeps. Returns 0 or -ENOMEM. */
int side_add(struct side *side, const char *raw_name, const char *name, const struct traits *traits,
             const struct stats *stats);

/* Whether the kernel ran in only a short part of the side's time, as start-up work does. */
bool side_kernel_is_brief(const struct side *side, const struct side_kernel *kernel);

#endif
