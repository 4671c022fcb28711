/* The request "swarms": for each kernel, its tiny launches that the GPU had to wait for. Rollups do
 * not know what lay between launches, so this reads chunks, and of many only a sample. */
#include <stdlib.h>

#include "daemon/query/answer.h"
#include "daemon/store/sample.h"
#include "gpu/advice/gap.h"

enum {
    LAUNCHES_READ = 1024 * 1024,
    NAMES_BYTES_MAX = FIRST_ROWS_BYTES / 2,
    ROW_BYTES = 160, /* about what one takes besides its name */
    NEIGHBOURS = 4,  /* other streams can come between the kernels of a graph */
};

struct kernel_gaps {
    int64_t launches;
    struct swarm single;
    struct swarm in_graphs;
};

struct gap_walk {
    struct reader *reader;
    struct dict kernels;   /* of struct kernel_gaps, by raw name */
    struct idmap by_shape; /* the same, for the length of one stretch */
    size_t bytes;
    int64_t busy_until_ns; /* or UNKNOWN */
};

/* Sets `out` to NULL for a kernel that was not asked about. */
static int find_kernel(struct gap_walk *walk, uint32_t shape_id, struct kernel_gaps **out)
{
    *out = idmap_get_pointer(&walk->by_shape, shape_id);
    if (*out)
        return 0;

    const struct kernel_shape *shape;
    int rc = reader_shape(walk->reader, shape_id, &shape);
    if (rc < 0 || !shape || !catalog_wants(shape))
        return rc;
    if (walk->bytes > NAMES_BYTES_MAX)
        return SAMPLE_ENOUGH;

    size_t len = strlen(shape->kernel->raw_name);
    bool added = false;
    *out = dict_add(&walk->kernels, shape->kernel->raw_name, len, &added);
    walk->bytes += added ? len + ROW_BYTES : 0;
    return *out ? idmap_put_pointer(&walk->by_shape, shape_id, *out) : -ENOMEM;
}

/* Many traces have no graph ids. There, kernels that one call launched share its correlation id. */
static bool is_in_graph(const struct entries *stretch, size_t at)
{
    const struct launch *launch = &stretch->items[at].launch;
    if (launch->graph_id || launch->correlation_id <= 0)
        return launch->graph_id != 0;

    size_t end = min_size(at + NEIGHBOURS + 1, stretch->count);
    for (size_t i = at - min_size(at, NEIGHBOURS); i < end; i++)
        if (i != at && stretch->items[i].launch.correlation_id == launch->correlation_id)
            return true;
    return false;
}

static int walk_stretch(void *context, const struct entries *stretch, bool continued)
{
    struct gap_walk *walk = context;
    idmap_clear(&walk->by_shape);
    if (!continued)
        walk->busy_until_ns = UNKNOWN;

    for (size_t i = 0; i < stretch->count; i++) {
        const struct launch *launch = &stretch->items[i].launch;
        struct kernel_gaps *kernel;
        int rc = find_kernel(walk, launch->shape, &kernel);
        if (rc != 0)
            return rc;

        int64_t gap_ns =
            walk->busy_until_ns == UNKNOWN ? 0 : launch->start_ns - walk->busy_until_ns;
        walk->busy_until_ns = launch->duration_ns == UNKNOWN
                                  ? UNKNOWN
                                  : max_i64(walk->busy_until_ns, launch_end_ns(launch));
        if (kernel)
            kernel->launches++;
        if (kernel && gap_makes_swarm(gap_ns, launch->duration_ns)) {
            struct swarm *swarm = is_in_graph(stretch, i) ? &kernel->in_graphs : &kernel->single;
            swarm->launches++;
            swarm->total_ns += launch->duration_ns;
            swarm->idle_ns += gap_ns;
        }
    }
    return 0;
}

static json_t *swarm_to_json(const struct swarm *swarm)
{
    return json_pack("{s:I, s:I, s:I}", "launches", (json_int_t)swarm->launches, "total_ns",
                     (json_int_t)swarm->total_ns, "idle_ns", (json_int_t)swarm->idle_ns);
}

/* A kernel with no swarm here may have one on another node, whose share needs these launches too.
 */
static int add_rows(struct answer *answer, const struct dict *kernels)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < kernels->count; i++) {
        const struct kernel_gaps *kernel = dict_value(kernels, i);
        json_t *row =
            json_pack("{s:s, s:I, s:o, s:o}", "raw_name", dict_key(kernels, i, NULL), "launches",
                      (json_int_t)kernel->launches, "single", swarm_to_json(&kernel->single),
                      "in_graphs", swarm_to_json(&kernel->in_graphs));
        rc = answer_add_row(answer, row);
    }
    return rc;
}

static int begin(struct answer *answer)
{
    struct gap_walk walk = {&answer->reader, .kernels = DICT_OF(struct kernel_gaps)};
    bool sampled = false;
    int rc = sample_selection(&answer->reader, &answer->selection, LAUNCHES_READ, walk_stretch,
                              &walk, &sampled);
    if (rc == 0)
        rc = answer_set(answer, "sampled", json_boolean(sampled));
    if (rc == 0)
        rc = add_rows(answer, &walk.kernels);
    idmap_free(&walk.by_shape);
    dict_free(&walk.kernels);
    return rc;
}

const struct operation swarms_operation = {
    .name = "swarms",
    .begin = begin,
    .about_launches = true,
    .lists_launches = true,
};
