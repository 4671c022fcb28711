#include "ctl/diff/side.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

#define BRIEF_SHARE 0.25

struct shape_key {
    const struct side_kernel *kernel;
    struct traits traits;
};

void side_free(struct side *side)
{
    for (size_t i = 0; i < side->kernels.count; i++) {
        struct side_kernel *kernel = dict_value(&side->kernels, i);
        free(kernel->name);
        stats_free(&kernel->stats);
    }
    for (size_t i = 0; i < side->shapes.count; i++)
        stats_free(&((struct side_shape *)dict_value(&side->shapes, i))->stats);
    dict_free(&side->kernels);
    dict_free(&side->shapes);
}

static struct side_kernel *find_kernel(struct side *side, const char *raw_name, const char *name)
{
    bool added = false;
    struct side_kernel *kernel = dict_add(&side->kernels, raw_name, strlen(raw_name), &added);
    if (kernel && added) {
        kernel->raw_name = dict_key(&side->kernels, side->kernels.count - 1, NULL);
        kernel->name = strdup(name);
    }
    return kernel && kernel->name ? kernel : NULL;
}

static struct side_shape *find_shape(struct side *side, struct side_kernel *kernel,
                                     const struct traits *traits)
{
    struct shape_key key = {kernel, *traits};
    bool added = false;
    struct side_shape *shape = dict_add(&side->shapes, &key, sizeof(key), &added);
    if (shape && added) {
        shape->traits = *traits;
        shape->next = kernel->shapes;
        kernel->shapes = shape;
        kernel->shape_count++;
    }
    return shape;
}

int side_add(struct side *side, const char *raw_name, const char *name, const struct traits *traits,
             const struct stats *stats)
{
    if (stats->launches == 0)
        return 0;
    struct side_kernel *kernel = find_kernel(side, raw_name, name);
    struct side_shape *shape = kernel ? find_shape(side, kernel, traits) : NULL;
    if (!shape || stats_merge(&shape->stats, stats) < 0 || stats_merge(&kernel->stats, stats) < 0)
        return -ENOMEM;

    side->first_ns = side->launches ? min_i64(side->first_ns, stats->first_ns) : stats->first_ns;
    side->end_ns = max_i64(side->end_ns, stats->end_ns);
    side->launches = add_saturated(side->launches, stats->launches);
    side->timed = add_saturated(side->timed, stats->timed);
    return 0;
}

bool side_kernel_is_brief(const struct side *side, const struct side_kernel *kernel)
{
    double span = (double)kernel->stats.end_ns - (double)kernel->stats.first_ns;
    return span < BRIEF_SHARE * ((double)side->end_ns - (double)side->first_ns);
}
