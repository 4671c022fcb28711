#include "gpu/ptx/analysis.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "gpu/ptx/checks.h"
#include "gpu/ptx/liveness.h"
#include "gpu/ptx/thresholds.h"

static const struct check {
    enum ptx_category category;
    ptx_check_fn *run;
} checks[] = {
    {PTX_DIVERGENT_BARRIER, ptx_check_divergent_barrier},
    {PTX_SHARED_OUT_OF_BOUNDS, ptx_check_shared_bounds},
    {PTX_UNGUARDED_STORE, ptx_check_unguarded_stores},
};

const struct gpu_arch *ptx_target_arch(const struct ptx_module *module)
{
    long wanted = gpu_arch_generation(module->target);
    const struct gpu_arch *nearest = gpu_arch_find("sm_50");
    const struct gpu_arch *arch;
    for (size_t i = 0; (arch = gpu_arch_at(i)); i++) {
        long generation = gpu_arch_generation(arch->name);
        if (generation <= wanted && generation > gpu_arch_generation(nearest->name))
            nearest = arch;
    }
    return nearest;
}

static int compare_findings(const void *left, const void *right)
{
    const struct ptx_finding *a = left;
    const struct ptx_finding *b = right;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return strcmp(a->message, b->message);
}

static void rank_findings(struct ptx_report *report)
{
    struct ptx_findings *findings = &report->findings;
    if (findings->count)
        qsort(findings->items, findings->count, sizeof(*findings->items), compare_findings);
    for (size_t i = 0; i < findings->count; i++)
        report->severities[findings->items[i].severity]++;
}

/* Without a flow graph, every check gives up. */
static int run_checks(const struct ptx_subject *subject, struct ptx_report *report)
{
    for (const struct check *check = checks; check < checks + ARRAY_LEN(checks); check++) {
        int rc = subject->flow ? check->run(subject, &report->findings) : -E2BIG;
        if (rc == -E2BIG)
            report->gave_up[check->category] = true;
        else if (rc < 0)
            return rc;
    }
    return 0;
}

static int measure(const struct ptx_subject *subject, const struct ptx_shared *shared,
                   struct ptx_report *report)
{
    report->shared_bytes = shared->bytes;
    report->dynamic_shared = shared->dynamic;
    report->gave_up[PTX_SHARED_MEMORY] = shared->bytes == PTX_NONE;
    report->mix = ptx_mix_of(subject->function);
    report->barriers = report->mix.counts[PTX_CLASS_BARRIERS];
    report->branches = report->mix.counts[PTX_CLASS_BRANCHES];
    if (report->mix.total)
        report->branch_density = (double)report->mix.choices / (double)report->mix.total;

    int rc = ptx_registers_count(subject->function, &report->registers);
    if (rc == 0)
        rc = subject->flow ? ptx_find_peak(subject->function, subject->flow, &report->registers)
                           : -E2BIG;
    report->gave_up[PTX_REGISTER_PRESSURE] = rc == -E2BIG && !report->physical.registers;
    return rc == -E2BIG ? 0 : rc;
}

/* The user's block is for a whole module, and cannot be meant for a kernel that forbids it. */
static const int32_t *block_for(const struct ptx_function *function, const int32_t asked[3])
{
    static const int32_t unknown[3];
    const int32_t *largest = function->largest_block;
    if (function->required_block[0])
        return function->required_block;
    bool forbidden = largest[0] && ptx_block_threads(asked) > ptx_block_threads(largest);
    return forbidden ? unknown : asked;
}

static int analyse_function(const struct ptx_module *module, const struct ptx_options *options,
                            const struct ptx_shared *shared, struct ptx_report *report)
{
    const struct ptx_function *function = report->function;
    struct ptx_flow flow;
    int rc = ptx_flow_build(&flow, module, function);
    struct ptx_subject subject = {
        .module = module,
        .function = function,
        .flow = rc == 0 ? &flow : NULL,
        .arch = options->arch,
        .dynamic_shared_bytes = options->dynamic_shared_bytes,
        .spent = options->spent,
    };
    const int32_t *block = block_for(function, options->block);
    memcpy(subject.block, block, sizeof(subject.block));
    memcpy(report->block, block, sizeof(report->block));

    if (rc != -ENOMEM)
        rc = measure(&subject, shared, report);
    if (rc == 0)
        rc = ptx_judge_resources(&subject, shared, report);
    if (rc == 0)
        rc = ptx_judge_density(&subject, report);
    if (rc == 0)
        rc = run_checks(&subject, report);
    rank_findings(report);
    ptx_flow_free(&flow);
    return rc;
}

int ptx_analyse(const struct ptx_module *module, const struct ptx_options *options,
                struct ptx_analysis *analysis)
{
    struct ptx_options settled = *options;
    if (!settled.arch)
        settled.arch = ptx_target_arch(module);
    *analysis = (struct ptx_analysis){
        .arch = settled.arch,
        .reports = calloc(module->function_count + 1, sizeof(*analysis->reports)),
    };
    struct ptx_shared *shared = calloc(module->function_count + 1, sizeof(*shared));
    int rc = analysis->reports && shared ? ptx_shared_find(module, shared) : -ENOMEM;

    for (size_t i = 0; rc == 0 && i < module->function_count; i++) {
        if (!module->functions[i].has_body ||
            (options->only && options->only != &module->functions[i]))
            continue;
        struct ptx_report *report = &analysis->reports[analysis->count++];
        report->function = &module->functions[i];
        if (options->physical)
            report->physical = options->physical[i];
        rc = analyse_function(module, &settled, &shared[i], report);
    }
    free(shared);
    if (rc < 0)
        ptx_analysis_free(analysis);
    return rc;
}

void ptx_analysis_free(struct ptx_analysis *analysis)
{
    for (size_t i = 0; i < analysis->count; i++)
        ptx_findings_free(&analysis->reports[i].findings);
    free(analysis->reports);
    *analysis = (struct ptx_analysis){0};
}
