#include "gpu/advice/code.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/arith.h"
#include "gpu/advice/rule.h"
#include "gpu/ptx/analysis.h"

enum {
    TRIALS_MAX = 8, /* ways of launching a kernel that its code is checked with */
    GENERATIONS = 1000,
};

/* Most findings end with a remedy of their own, after this. */
#define REMEDY "; try "

static const char *const remedies[PTX_CATEGORIES] = {
    [PTX_DIVERGENT_BARRIER] =
        "Move the barrier out of the condition, so that every thread of the block reaches it.",
    [PTX_SHARED_OUT_OF_BOUNDS] =
        "Size the array for the block that is launched, or test the index.",
    [PTX_UNGUARDED_STORE] =
        "Test the index against the size, unless the grid always covers the data exactly.",
};

/* The shapes that are alike in all that the checks are told. */
struct trial {
    const struct workload_shape *shape; /* the one with the most time */
    int64_t launches;
    int64_t total_ns;
};

/* What one category comes to over all trials. */
struct verdict {
    struct advice advice;
    enum ptx_severity severity;
    int64_t launches;
    int64_t total_ns;
};

/* An autotuner leaves many kernels of one name, which differ in the block that they require. */
static bool can_launch(const struct ptx_function *function, const struct workload_launch *launch)
{
    const int32_t *largest = function->largest_block;
    const uint32_t *block = launch->block;
    for (size_t i = 0; i < 3; i++)
        if (block[i] > UINT16_MAX || (block[0] && function->required_block[0] &&
                                      (int64_t)block[i] != function->required_block[i]))
            return false;
    return !largest[0] ||
           (double)block[0] * block[1] * block[2] <= (double)largest[0] * largest[1] * largest[2];
}

static bool are_alike(const struct workload_launch *a, const struct workload_launch *b)
{
    return a->arch == b->arch && memcmp(a->block, b->block, sizeof(a->block)) == 0 &&
           a->registers == b->registers && a->shared_bytes == b->shared_bytes &&
           a->dynamic_shared_bytes == b->dynamic_shared_bytes;
}

/* Of the shapes that no earlier trial has, those like the one with the most time. */
static struct trial next_trial(const struct workload_kernel *kernel, const struct kernel_code *code,
                               const struct trial *earlier, size_t earlier_count)
{
    struct trial trial = {0};
    const struct workload_shape *end = kernel->shapes + kernel->shape_count;
    for (const struct workload_shape *shape = kernel->shapes; shape < end; shape++) {
        bool open = can_launch(code->function, &shape->launch);
        for (size_t i = 0; open && i < earlier_count; i++)
            open = !are_alike(&shape->launch, &earlier[i].shape->launch);
        if (open && (!trial.shape || shape->total_ns > trial.shape->total_ns))
            trial.shape = shape;
    }
    for (const struct workload_shape *shape = kernel->shapes; trial.shape && shape < end; shape++) {
        if (are_alike(&shape->launch, &trial.shape->launch)) {
            trial.launches = add_saturated(trial.launches, shape->launches);
            trial.total_ns = add_saturated(trial.total_ns, shape->total_ns);
        }
    }
    return trial;
}

/* A GPU that is not known, or not NVIDIA's, counts as later than any. */
static int generation_of(const struct gpu_arch *arch)
{
    long generation = arch ? gpu_arch_generation(arch->name) : 0;
    return generation ? (int)generation : GENERATIONS;
}

int advice_code_fit(const struct workload_kernel *kernel, const struct kernel_code *code)
{
    struct trial trial = next_trial(kernel, code, NULL, 0);
    if (!trial.shape)
        return 0;
    int target = generation_of(ptx_target_arch(code->module));
    return target <= generation_of(trial.shape->launch.arch) ? GENERATIONS + target
                                                             : GENERATIONS - target;
}

static int analyse(const struct kernel_code *code, const struct workload_launch *launch,
                   struct ptx_analysis *analysis)
{
    struct ptx_physical *physical = calloc(code->module->function_count, sizeof(*physical));
    if (!physical)
        return -ENOMEM;
    physical[code->function - code->module->functions].registers =
        launch->registers > 0 ? launch->registers : 0;

    struct ptx_options options = {
        .arch = launch->arch,
        .block = {(int32_t)launch->block[0], (int32_t)launch->block[1], (int32_t)launch->block[2]},
        .dynamic_shared_bytes =
            launch->dynamic_shared_bytes >= 0 ? launch->dynamic_shared_bytes : PTX_NONE,
        .physical = physical,
        .only = code->function,
    };
    int rc = ptx_analyse(code->module, &options, analysis);

    /* Some sources record only the sum, and then the code tells the static part. */
    int64_t static_bytes = rc == 0 ? analysis->reports[0].shared_bytes : PTX_NONE;
    if (launch->dynamic_shared_bytes < 0 && static_bytes >= 0 &&
        launch->shared_bytes >= static_bytes && analysis->reports[0].dynamic_shared) {
        ptx_analysis_free(analysis);
        options.dynamic_shared_bytes = launch->shared_bytes - static_bytes;
        rc = ptx_analyse(code->module, &options, analysis);
    }
    free(physical);
    return rc;
}

static void put_finding(struct advice *advice, const struct kernel_code *code,
                        const struct ptx_finding *finding, int64_t others)
{
    struct buf *evidence = &advice->evidence;
    const char *source =
        finding->source.line ? ptx_file_name(code->module, finding->source.file) : NULL;
    const char *remedy = strstr(finding->message, REMEDY);

    buf_printf(evidence, "PTX line %d of %s", finding->line, code->file);
    if (source)
        buf_printf(evidence, " (%s:%d)", source, finding->source.line);
    buf_puts(evidence, ": ");
    buf_put(evidence, finding->message,
            remedy ? (size_t)(remedy - finding->message) : strlen(finding->message));
    buf_putc(evidence, '.');
    if (others)
        buf_printf(evidence, " The kernel has %s of this kind.",
                   words_counted(others, "more finding", "more findings").text);

    if (remedy && *(remedy += strlen(REMEDY)))
        buf_printf(&advice->change, "%c%s.", toupper((unsigned char)*remedy), remedy + 1);
    else
        buf_puts(&advice->change, remedies[finding->category] ? remedies[finding->category]
                                                              : "Review the code at that line.");
}

/* A finding that the kernel cannot launch is disproved by its launches. */
static bool is_moot(const struct ptx_finding *finding, bool by_design)
{
    bool of_occupancy =
        finding->category == PTX_REGISTER_PRESSURE || finding->category == PTX_SHARED_MEMORY;
    return of_occupancy && (by_design || finding->severity == PTX_CRITICAL);
}

/* A verdict is about the trials with its worst severity, in the words of the first. */
static void weigh(struct verdict *verdict, enum ptx_category category, const struct trial *trial,
                  const struct kernel_code *code, const struct ptx_findings *findings,
                  bool by_design)
{
    const struct ptx_finding *worst = NULL;
    int64_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].category == category && !is_moot(&findings->items[i], by_design) &&
            count++ == 0)
            worst = &findings->items[i];
    if (!worst || (verdict->advice.shape && worst->severity < verdict->severity))
        return;

    if (!verdict->advice.shape || worst->severity > verdict->severity) {
        advice_free(&verdict->advice);
        *verdict = (struct verdict){.advice.shape = trial->shape, .severity = worst->severity};
        put_finding(&verdict->advice, code, worst, count - 1);
    }
    verdict->launches = add_saturated(verdict->launches, trial->launches);
    verdict->total_ns = add_saturated(verdict->total_ns, trial->total_ns);
}

static int run_trials(const struct workload_kernel *kernel, const struct kernel_code *code,
                      struct verdict verdicts[PTX_CATEGORIES])
{
    struct trial trials[TRIALS_MAX];
    unsigned traits = kernel_traits(kernel->name);
    for (size_t i = 0; i < TRIALS_MAX; i++) {
        trials[i] = next_trial(kernel, code, trials, i);
        if (!trials[i].shape)
            break;
        struct ptx_analysis analysis;
        int rc = analyse(code, &trials[i].shape->launch, &analysis);
        if (rc < 0)
            return rc;

        const struct ptx_report *report = &analysis.reports[0];
        bool by_design = ((traits | launch_traits(&trials[i].shape->launch)) & TRAITS_BY_DESIGN) ||
                         report->mix.counts[PTX_CLASS_TENSOR_CORE];
        for (enum ptx_category category = 0; category < PTX_CATEGORIES; category++)
            weigh(&verdicts[category], category, &trials[i], code, &report->findings, by_design);
        ptx_analysis_free(&analysis);
    }
    return 0;
}

int advice_from_code(struct advice_list *list, const struct workload_kernel *kernel,
                     const struct kernel_code *code)
{
    struct verdict verdicts[PTX_CATEGORIES] = {0};
    int rc = run_trials(kernel, code, verdicts);

    for (enum ptx_category category = 0; category < PTX_CATEGORIES; category++) {
        const struct verdict *verdict = &verdicts[category];
        struct advice advice = verdict->advice;
        if (rc < 0 || !advice.shape) {
            advice_free(&advice);
            continue;
        }
        advice.rule = ptx_category_name(category);
        advice.severity = ptx_severity_name(verdict->severity);
        advice.vital = verdict->severity == PTX_CRITICAL;
        advice_touch(&advice, kernel, verdict->launches, verdict->total_ns);
        rc = advice_append(list, &advice);
    }
    return rc;
}
