#include "ctl/ptx/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/array.h"

struct ptx_results ptx_results_for(const struct ptx_request *request)
{
    return (struct ptx_results){.request = request};
}

void ptx_results_free(struct ptx_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        free(results->items[i].remarks);
    free(results->items);
    dict_free(&results->texts);
}

/* A copy that lasts, which equal texts share. NULL stays NULL. */
static const char *keep(struct ptx_results *results, const char *text, bool *failed)
{
    const char *kept = text ? dict_intern(&results->texts, text, strlen(text)) : NULL;
    *failed |= text && !kept;
    return kept;
}

/* One --block stands for many kernels, so it yields to a kernel that says it takes fewer. */
static void find_occupancy(struct ptx_result *result, const struct ptx_function *function,
                           const struct ptx_options *options)
{
    int64_t shared_bytes = result->report.shared_bytes + max_i64(options->dynamic_shared_bytes, 0);
    int64_t given = ptx_block_threads(options->block);
    int64_t largest = ptx_block_threads(function->largest_block);
    struct occupancy_demand *demand = &result->demand;
    *demand = (struct occupancy_demand){
        .threads = result->arch->threads_per_block,
        .registers = (int32_t)result->assembly.registers,
        .shared_bytes = (int32_t)min_i64(shared_bytes, INT32_MAX),
        .barriers = (int32_t)max_i64(result->assembly.barriers, 0),
    };

    if (ptx_block_threads(function->required_block)) {
        result->block_origin = PTX_BLOCK_REQUIRED;
        demand->threads = ptx_block_threads(function->required_block);
    } else if (given && (!largest || given <= largest)) {
        result->block_origin = PTX_BLOCK_GIVEN;
        demand->threads = given;
    } else if (largest) {
        result->block_origin = PTX_BLOCK_LARGEST;
        demand->threads = largest;
    } else {
        result->block_origin = PTX_BLOCK_BEST;
        demand->threads =
            max_i64(occupancy_best_block(result->arch, demand, 0), result->arch->warp_size);
    }
    result->occupancy = occupancy_compute(result->arch, demand);
}

static bool keep_remarks(struct ptx_results *results, struct ptx_result *result,
                         const struct ptx_item *item)
{
    const struct ptx_findings *findings = &item->report->findings;
    if (findings->count && !(result->remarks = calloc(findings->count, sizeof(*result->remarks))))
        return false;

    bool failed = false;
    for (size_t i = 0; i < findings->count; i++) {
        const struct ptx_finding *finding = &findings->items[i];
        struct ptx_place source = finding->source;
        result->remarks[result->remark_count++] = (struct ptx_remark){
            .severity = finding->severity,
            .category = finding->category,
            .line = finding->line,
            .source_line = source.line,
            .source_file = keep(
                results, source.line ? ptx_file_name(item->module, source.file) : NULL, &failed),
            .message = keep(results, finding->message, &failed),
        };
        results->severities[finding->severity]++;
    }
    return !failed;
}

int ptx_results_add(struct ptx_results *results, const struct ptx_item *item)
{
    const struct ptx_function *function = item->report->function;
    if (array_reserve(&results->items, &results->capacity, results->count + 1,
                      sizeof(*results->items)) < 0)
        return -ENOMEM;

    bool failed = false;
    struct ptx_result *result = &results->items[results->count];
    *result = (struct ptx_result){
        .order = results->count,
        .arch = item->arch,
        .line = function->line,
        .entry = function->entry,
        .report = *item->report,
        .assembly = item->assembly,
    };
    results->count++;
    result->file = keep(results, item->file, &failed);
    result->name = keep(results, function->name, &failed);
    result->demangled_name = keep(results, item->demangled_name, &failed);
    result->target = keep(results, item->module->target, &failed);
    result->report.function = NULL;
    result->report.findings = (struct ptx_findings){0};
    if (result->assembly.registers >= 0)
        find_occupancy(result, function, &results->request->analysis);
    return keep_remarks(results, result, item) && !failed ? 0 : -ENOMEM;
}

static int compare_results(const void *left, const void *right)
{
    const struct ptx_result *a = left;
    const struct ptx_result *b = right;
    for (int severity = PTX_CRITICAL; severity >= PTX_INFO; severity--)
        if (a->report.severities[severity] != b->report.severities[severity])
            return COMPARE(b->report.severities[severity], a->report.severities[severity]);
    return COMPARE(a->order, b->order);
}

void ptx_results_rank(struct ptx_results *results)
{
    if (results->count)
        qsort(results->items, results->count, sizeof(*results->items), compare_results);
}
