#include "gpu/advice/advice.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "gpu/advice/rule.h"

/* The user cannot change the code. */
#define NOT_OURS (TRAIT_LIBRARY | TRAIT_COMMUNICATION)

static const struct rule {
    const char *name;
    shape_rule_fn *of_shape; /* one of these two */
    job_rule_fn *of_job;
    unsigned exempt; /* a shape with any of these traits */
} rules[] = {
    {"small_grid", rule_small_grid, NULL, TRAIT_COMMUNICATION},
    {"tail_wave", rule_tail_wave, NULL, TRAIT_COMMUNICATION | TRAIT_PERSISTENT},
    {"partial_warp", rule_partial_warp, NULL, NOT_OURS},
    {"occupancy_step", rule_occupancy_step, NULL, TRAIT_LIBRARY | TRAITS_BY_DESIGN},
    {"local_memory", rule_local_memory, NULL, NOT_OURS},
    {"achieved_occupancy", rule_achieved_occupancy, NULL, TRAITS_BY_DESIGN},
    {"tiny_kernels", NULL, rule_tiny_kernels, 0},
    {"tiny_graph_kernels", NULL, rule_tiny_graph_kernels, 0},
    {"unfused_operations", NULL, rule_unfused_operations, 0},
    {"layout_conversion", NULL, rule_layout_conversion, 0},
    {"unaligned_gemm", NULL, rule_unaligned_gemm, 0},
};

void advice_free(struct advice *advice)
{
    buf_free(&advice->evidence);
    buf_free(&advice->change);
}

void advice_list_free(struct advice_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        advice_free(&list->items[i]);
    free(list->items);
    *list = (struct advice_list){0};
}

int advice_append(struct advice_list *list, struct advice *advice)
{
    buf_text(&advice->evidence);
    buf_text(&advice->change);
    if (advice->evidence.failed || advice->change.failed ||
        array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(*advice)) < 0) {
        advice_free(advice);
        return -ENOMEM;
    }
    list->items[list->count++] = *advice;
    return 0;
}

int64_t advice_touched_ns(const struct advice *advice)
{
    return add_saturated(advice->total_ns, advice->idle_ns);
}

void advice_touch(struct advice *advice, const struct workload_kernel *kernel, int64_t launches,
                  int64_t total_ns)
{
    advice->kernel_count++;
    advice->launches = add_saturated(advice->launches, launches);
    advice->total_ns = add_saturated(advice->total_ns, total_ns);

    for (size_t i = 0; kernel && i < ADVICE_KERNELS_NAMED; i++) {
        const struct workload_kernel *held = advice->kernels[i];
        int64_t held_ns = advice->kernel_ns[i];
        if (held && held_ns >= total_ns)
            continue;
        advice->kernels[i] = kernel;
        advice->kernel_ns[i] = total_ns;
        kernel = held;
        total_ns = held_ns;
    }
}

/* 0 if it is not known, or is more than any GPU takes. */
static int64_t volume(const uint32_t size[3], int64_t most)
{
    int64_t product = 1;
    for (size_t i = 0; i < 3; i++)
        if (__builtin_mul_overflow(product, (int64_t)size[i], &product))
            return 0;
    return product <= most ? product : 0;
}

static struct shape_facts facts_of(const struct workload_shape *shape, unsigned traits)
{
    const struct workload_launch *launch = &shape->launch;
    struct shape_facts facts = {
        .shape = shape,
        .launch = launch,
        .traits = traits | launch_traits(launch),
        .mean_ns = shape->total_ns / shape->launches,
        .blocks = volume(launch->grid, INT64_C(1) << 46),
        .threads = volume(launch->block, UINT16_MAX),
        .sm_count = launch->sm_count > 0 ? launch->sm_count : 0,
        .warp_size = launch->warp_size > 0 ? launch->warp_size : 0,
    };
    if (facts.threads && facts.warp_size)
        facts.warps = (facts.threads - 1) / facts.warp_size + 1;

    if (!launch->arch || !facts.threads || launch->registers < 0 || launch->shared_bytes < 0)
        return facts;
    facts.demand = (struct occupancy_demand){.threads = facts.threads,
                                             .registers = launch->registers,
                                             .shared_bytes = launch->shared_bytes};
    facts.occupancy = occupancy_compute(launch->arch, &facts.demand);

    /* How many clusters fit depends on how the SMs are grouped, which no record tells. */
    bool clustered = volume(launch->cluster, INT32_MAX) > 1;
    if (facts.occupancy.blocks && facts.sm_count && facts.blocks && !clustered)
        facts.waves = occupancy_waves(facts.occupancy.blocks, facts.sm_count, facts.blocks);
    return facts;
}

/* One line for all the shapes that the rule applies to, in the words of the one with most time. */
static int judge_kernel(struct advice_list *list, const struct rule *rule,
                        const struct workload_kernel *kernel, unsigned traits)
{
    struct shape_facts worst = {0};
    int64_t shapes = 0;
    int64_t launches = 0;
    int64_t total_ns = 0;
    for (size_t i = 0; i < kernel->shape_count; i++) {
        const struct workload_shape *shape = &kernel->shapes[i];
        if (shape->launches <= 0)
            continue;
        struct shape_facts facts = facts_of(shape, traits);
        if ((facts.traits & rule->exempt) || !rule->of_shape(&facts, NULL))
            continue;
        shapes++;
        launches = add_saturated(launches, shape->launches);
        total_ns = add_saturated(total_ns, shape->total_ns);
        if (!worst.shape || shape->total_ns > worst.shape->total_ns)
            worst = facts;
    }
    if (!worst.shape)
        return 0;

    struct advice advice = {.rule = rule->name, .shape = worst.shape};
    advice_touch(&advice, kernel, launches, total_ns);
    rule->of_shape(&worst, &advice);
    if (shapes > 1)
        buf_printf(&advice.evidence, " The same finding holds for %s (%s).",
                   words_counted(shapes - 1, "other shape", "other shapes").text,
                   words_duration(total_ns - worst.shape->total_ns).text);
    return advice_append(list, &advice);
}

/* 0 for findings that call for the same change to a grid of the same size. */
static int by_cause(const struct advice *a, const struct advice *b)
{
    const struct workload_launch *first = &a->shape->launch;
    const struct workload_launch *second = &b->shape->launch;
    int order = COMPARE(volume(first->grid, INT64_MAX), volume(second->grid, INT64_MAX));
    order = order ? order : COMPARE(first->sm_count, second->sm_count);
    return order ? order : strcmp(a->change.data, b->change.data);
}

static int by_cause_and_time(const void *first, const void *second)
{
    const struct advice *a = first;
    const struct advice *b = second;
    int order = by_cause(a, b);
    order = order ? order : COMPARE(b->total_ns, a->total_ns);
    return order ? order : strcmp(a->kernels[0]->raw_name, b->kernels[0]->raw_name);
}

/* A library has many variants of one operation, and its caller one problem with them all. Makes one
 * finding of those from `first` on that have one cause. */
static int merge_variants(struct advice_list *list, size_t first)
{
    if (list->count - first < 2)
        return 0;
    qsort(list->items + first, list->count - first, sizeof(*list->items), by_cause_and_time);

    size_t kept = first;
    int rc = 0;
    for (size_t i = first; i < list->count;) {
        struct advice head = list->items[i++];
        for (; i < list->count && by_cause(&head, &list->items[i]) == 0; i++) {
            struct advice *variant = &list->items[i];
            advice_touch(&head, variant->kernels[0], variant->launches, variant->total_ns);
            advice_free(variant);
        }
        if (head.kernel_count > 1)
            buf_printf(&head.evidence, " That is the first kernel; the %s grids of the same size.",
                       head.kernel_count > 2 ? "others also launch" : "other also launches");
        rc = head.evidence.failed ? -ENOMEM : rc;
        list->items[kept++] = head;
    }
    list->count = kept;
    return rc;
}

/* Other kernels can have one grid size by chance. */
static bool has_variants(unsigned traits)
{
    return (traits & TRAIT_LIBRARY) &&
           (traits & (TRAIT_ATTENTION | TRAIT_CONVOLUTION | TRAIT_MATMUL | TRAIT_PER_CHANNEL));
}

static int judge_kernels(struct advice_list *list, const struct rule *rule,
                         const struct workload *workload, const unsigned *traits, bool of_variants)
{
    size_t first = list->count;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < workload->kernel_count; i++)
        if (has_variants(traits[i]) == of_variants)
            rc = judge_kernel(list, rule, &workload->kernels[i], traits[i]);
    return rc == 0 && of_variants ? merge_variants(list, first) : rc;
}

static int apply_rule(struct advice_list *list, const struct rule *rule,
                      const struct workload *workload, const unsigned *traits)
{
    if (rule->of_job) {
        struct advice advice = {.rule = rule->name};
        return rule->of_job(workload, traits, &advice) ? advice_append(list, &advice) : 0;
    }
    int rc = judge_kernels(list, rule, workload, traits, false);
    return rc < 0 ? rc : judge_kernels(list, rule, workload, traits, true);
}

int advice_apply_rules(struct advice_list *list, const struct workload *workload)
{
    unsigned *traits = calloc(workload->kernel_count + 1, sizeof(*traits));
    if (!traits)
        return -ENOMEM;
    for (size_t i = 0; i < workload->kernel_count; i++) {
        const struct workload_kernel *kernel = &workload->kernels[i];
        traits[i] = kernel_traits(kernel->name) | (kernel->tensor_cores ? TRAIT_TILED : 0);
        if (traits[i] & TRAIT_COMMUNICATION)
            list->communication_ns = add_saturated(list->communication_ns, kernel->total_ns);
    }

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(rules); i++)
        rc = apply_rule(list, &rules[i], workload, traits);
    free(traits);
    return rc;
}

static int by_time_touched(const void *first, const void *second)
{
    const struct advice *a = first;
    const struct advice *b = second;
    int order = COMPARE(advice_touched_ns(b), advice_touched_ns(a));
    order = order ? order : COMPARE(b->vital, a->vital);
    order = order ? order : COMPARE(a->severity != NULL, b->severity != NULL);
    order = order ? order : strcmp(a->kernels[0]->raw_name, b->kernels[0]->raw_name);
    return order ? order : strcmp(a->rule, b->rule);
}

void advice_rank(struct advice_list *list, const struct workload *workload)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct advice *advice = &list->items[i];
        if (advice->vital ||
            (double)advice_touched_ns(advice) >= ADVICE_SHARE_MIN * (double)workload->total_ns)
            list->items[kept++] = *advice;
        else
            advice_free(advice);
    }
    list->minor += (int64_t)(list->count - kept);
    list->count = kept;
    if (kept > 1)
        qsort(list->items, kept, sizeof(*list->items), by_time_touched);
}
