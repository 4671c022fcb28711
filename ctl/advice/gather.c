#include "ctl/advice/gather.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

struct shape_key {
    size_t kernel;
    struct workload_launch launch;
};

/* The part of struct stats that the rules use; there can be millions. */
struct shape_sums {
    int64_t timed;
    int64_t total_ns;
    int64_t achieved_launches;
    double achieved;
    int64_t theoretical_launches;
    double theoretical;
};

static int32_t small_number(const json_t *object, const char *key)
{
    int64_t number = row_number(object, key);
    return number <= INT32_MAX ? (int32_t)number : UNKNOWN;
}

static void read_dimensions(const json_t *shape, const char *key, uint32_t size[3])
{
    for (size_t i = 0; i < 3; i++) {
        json_int_t value = json_integer_value(json_array_get(json_object_get(shape, key), i));
        size[i] = value > 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
    }
}

static struct workload_launch launch_of(const json_t *shape)
{
    const struct gpu_arch *arch = gpu_arch_find(row_text(shape, "gpu_arch"));
    struct workload_launch launch = {
        .sm_count = small_number(shape, "sm_count"),
        .warp_size = small_number(shape, "warp_size"),
        .registers = small_number(shape, "register_count"),
        .shared_bytes = small_number(shape, "shared_memory_bytes"),
        .dynamic_shared_bytes = small_number(shape, "dynamic_shared_bytes"),
        .local_bytes = small_number(shape, "local_memory_bytes"),
    };
    read_dimensions(shape, "grid_dim", launch.grid);
    read_dimensions(shape, "block_dim", launch.block);
    read_dimensions(shape, "cluster_dim", launch.cluster);

    /* As in kstatd: a record does not tell the occupancy on an AMD GPU, whatever that is called. */
    if (arch && launch.warp_size == UNKNOWN)
        launch.warp_size = arch->warp_size;
    if (arch && arch->vendor != GPU_VENDOR_AMD && arch->warp_size == launch.warp_size)
        launch.arch = arch;
    return launch;
}

static struct workload_kernel *find_kernel(struct gathered *gathered, const json_t *row)
{
    struct workload *workload = &gathered->workload;
    const char *raw_name = row_text(row, "raw_name");
    const size_t *known = dict_find(&gathered->kernels, raw_name, strlen(raw_name));
    if (known)
        return &workload->kernels[*known];

    const char *given = row_text(row, "name");
    const char *name = dict_intern(&gathered->names, given, strlen(given));
    if (!name || array_reserve(&workload->kernels, &gathered->kernel_capacity,
                               workload->kernel_count + 1, sizeof(*workload->kernels)) < 0)
        return NULL;
    size_t *index = dict_add(&gathered->kernels, raw_name, strlen(raw_name), NULL);
    if (!index)
        return NULL;

    *index = workload->kernel_count++;
    workload->kernels[*index] = (struct workload_kernel){
        .raw_name = dict_key(&gathered->kernels, *index, NULL), .name = name};
    return &workload->kernels[*index];
}

static int add_shape(struct gathered *gathered, const json_t *row, const struct stats *stats)
{
    struct workload_kernel *kernel = find_kernel(gathered, row);
    if (!kernel)
        return -ENOMEM;
    struct shape_key key = {(size_t)(kernel - gathered->workload.kernels),
                            launch_of(json_object_get(row, "shape"))};
    bool added = false;
    struct shape_sums *sums = dict_add(&gathered->sums, &key, sizeof(key), &added);
    if (!sums)
        return -ENOMEM;

    int64_t total_ns = stats->timed ? stats->total_ns : 0;
    kernel->shape_count += added;
    kernel->launches = add_saturated(kernel->launches, stats->launches);
    kernel->total_ns = add_saturated(kernel->total_ns, total_ns);
    gathered->workload.total_ns = add_saturated(gathered->workload.total_ns, total_ns);

    sums->timed = add_saturated(sums->timed, stats->timed);
    sums->total_ns = add_saturated(sums->total_ns, total_ns);
    sums->achieved_launches = add_saturated(sums->achieved_launches, stats->achieved_launches);
    sums->achieved += (double)stats->achieved_sum / OCCUPANCY_ONE;
    sums->theoretical_launches =
        add_saturated(sums->theoretical_launches, stats->theoretical_launches);
    sums->theoretical += stats->theoretical_sum;
    return 0;
}

static int take_shape(void *gathered, json_t *row, const struct page *page)
{
    (void)page;
    struct stats stats = {0};
    int rc = *row_text(row, "raw_name") ? stats_merge_json(&stats, json_object_get(row, "stats"))
                                        : -EBADMSG;
    if (rc == 0)
        rc = add_shape(gathered, row, &stats);
    stats_free(&stats);
    return rc;
}

static double mean_of(double sum, int64_t count)
{
    return count ? sum / (double)count : UNKNOWN;
}

/* Gives each kernel its shapes, side by side in one array. */
static int lay_out_shapes(struct gathered *gathered)
{
    struct workload *workload = &gathered->workload;
    struct workload_shape *next = calloc(gathered->sums.count + 1, sizeof(*next));
    if (!next)
        return -ENOMEM;
    gathered->shapes = next;
    for (size_t i = 0; i < workload->kernel_count; i++) {
        workload->kernels[i].shapes = next;
        next += workload->kernels[i].shape_count;
        workload->kernels[i].shape_count = 0;
    }

    for (size_t i = 0; i < gathered->sums.count; i++) {
        const struct shape_sums *sums = dict_value(&gathered->sums, i);
        struct shape_key key;
        memcpy(&key, dict_key(&gathered->sums, i, NULL), sizeof(key));
        struct workload_kernel *kernel = &workload->kernels[key.kernel];
        kernel->shapes[kernel->shape_count++] = (struct workload_shape){
            .launch = key.launch,
            .launches = sums->timed,
            .total_ns = sums->total_ns,
            .achieved_launches = sums->achieved_launches,
            .achieved = mean_of(sums->achieved, sums->achieved_launches),
            .theoretical = mean_of(sums->theoretical, sums->theoretical_launches),
        };
    }
    dict_free(&gathered->sums);
    return 0;
}

static bool add_number(int64_t *sum, const json_t *object, const char *key)
{
    int64_t number = row_number(object, key);
    *sum = add_saturated(*sum, max_i64(number, 0));
    return number != UNKNOWN;
}

static bool add_swarm(struct swarm *swarm, const json_t *object)
{
    return add_number(&swarm->launches, object, "launches") &&
           add_number(&swarm->total_ns, object, "total_ns") &&
           add_number(&swarm->idle_ns, object, "idle_ns");
}

/* A kernel that first ran after the totals were taken is passed over. */
static int take_swarm(void *context, json_t *row, const struct page *page)
{
    (void)page;
    struct gathered *gathered = context;
    const char *raw_name = row_text(row, "raw_name");
    const size_t *index = dict_find(&gathered->kernels, raw_name, strlen(raw_name));
    if (!index)
        return 0;

    struct workload_kernel *kernel = &gathered->workload.kernels[*index];
    bool sound = add_number(&kernel->gap_launches, row, "launches") &&
                 add_swarm(&kernel->single, json_object_get(row, "single")) &&
                 add_swarm(&kernel->in_graphs, json_object_get(row, "in_graphs"));
    return sound ? 0 : -EBADMSG;
}

static int take_swarms(void *context, const struct page *page, struct error *error)
{
    struct gathered *gathered = context;
    gathered->gaps_sampled |= row_flag(page->head, "sampled");
    return question_take_rows(page, take_swarm, gathered, error);
}

/* Both answers have the same holes, so only what reading single launches adds is taken over. */
static int gather_swarms(struct gathered *gathered, struct invocation *invocation)
{
    struct coverage *coverage = &gathered->coverage;
    struct coverage own = {0};
    int rc =
        question_ask(invocation, json_pack("{s:s}", "op", "swarms"), take_swarms, gathered, &own);

    coverage->only_totals_left |= own.only_totals_left;
    coverage->exportable_from_ns = max_i64(coverage->exportable_from_ns, own.exportable_from_ns);
    coverage->incomplete |= own.only_totals_left;
    coverage_add_losses(coverage, &own);
    return rc;
}

int gather_workload(struct gathered *gathered, struct invocation *invocation)
{
    *gathered = (struct gathered){.kernels = DICT_OF(size_t), .sums = DICT_OF(struct shape_sums)};
    json_t *request = json_pack("{s:s, s:s}", "op", "kernels", "by", "shape_and_gpu");
    int rc = question_ask_rows(invocation, &invocation->options.filter, request, take_shape,
                               gathered, &gathered->coverage);
    if (rc == 0)
        rc = question_explain(lay_out_shapes(gathered), &invocation->error);
    return rc < 0 ? rc : gather_swarms(gathered, invocation);
}

void gathered_free(struct gathered *gathered)
{
    free(gathered->workload.kernels);
    free(gathered->shapes);
    dict_free(&gathered->kernels);
    dict_free(&gathered->names);
    dict_free(&gathered->sums);
}
