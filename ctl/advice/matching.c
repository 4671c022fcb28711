#include "ctl/advice/matching.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/output/stream.h"
#include "ctl/ptx/reading.h"
#include "gpu/advice/code.h"

/* A binary can have a kernel for several targets. The first of those that fit best is kept. */
struct match {
    struct workload_kernel *kernel;
    struct match *namesake; /* the next with the same demangled name */
    int fit;
    struct advice_list advice;
};

struct matching {
    const struct gathered *gathered;
    struct match *matches; /* one for each kernel */
    struct dict by_name;   /* of struct match * */
};

static int try_code(struct match *match, const struct ptx_item *item)
{
    struct kernel_code code = {item->file, item->module, item->report->function};
    int fit = advice_code_fit(match->kernel, &code);
    if (fit <= match->fit)
        return 0;
    match->fit = fit;
    match->kernel->tensor_cores = item->report->mix.counts[PTX_CLASS_TENSOR_CORE] > 0;
    advice_list_free(&match->advice);
    return advice_from_code(&match->advice, match->kernel, &code);
}

static int try_name(struct matching *matching, const char *name, size_t len,
                    const struct ptx_item *item)
{
    const size_t *index = dict_find(&matching->gathered->kernels, name, len);
    struct match *const *first = dict_find(&matching->by_name, name, len);
    int rc = index ? try_code(&matching->matches[*index], item) : 0;
    for (struct match *match = first ? *first : NULL; rc == 0 && match; match = match->namesake)
        rc = try_code(match, item);
    return rc;
}

/* A program that records its own launches may give a name without the parameters. */
static int take_function(void *context, const struct ptx_item *item)
{
    const struct ptx_function *function = item->report->function;
    const char *name = item->demangled_name;
    if (!function->entry)
        return 0;

    int rc = try_name(context, function->name, strlen(function->name), item);
    if (rc == 0)
        rc = try_name(context, name, strlen(name), item);
    return rc < 0 ? rc : try_name(context, name, strcspn(name, "("), item);
}

static int index_kernels(struct matching *matching, const struct workload *workload)
{
    for (size_t i = 0; i < workload->kernel_count; i++) {
        struct workload_kernel *kernel = &workload->kernels[i];
        struct match **first =
            dict_add(&matching->by_name, kernel->name, strlen(kernel->name), NULL);
        if (!first)
            return -ENOMEM;
        matching->matches[i] = (struct match){.kernel = kernel, .namesake = *first};
        *first = &matching->matches[i];
    }
    return 0;
}

/* Empties the match. */
static int hand_over(struct match *match, struct advice_list *list, struct gathered *gathered)
{
    int rc = 0;
    if (match->fit) {
        gathered->kernels_with_code++;
        gathered->with_code_ns = add_saturated(gathered->with_code_ns, match->kernel->total_ns);
    }
    for (size_t i = 0; i < match->advice.count; i++)
        if (advice_append(list, &match->advice.items[i]) < 0)
            rc = -ENOMEM;
    match->advice.count = 0;
    advice_list_free(&match->advice);
    return rc;
}

int matching_add_advice(struct advice_list *list, struct gathered *gathered,
                        const struct options *options, struct error *error)
{
    const struct workload *workload = &gathered->workload;
    struct matching matching = {gathered, calloc(workload->kernel_count + 1, sizeof(struct match)),
                                DICT_OF(struct match *)};
    if (!matching.matches)
        return question_explain(-ENOMEM, error);

    /* The registers that ran are known, and ptxas could only guess at them. */
    struct ptx_request request = options->ptx;
    request.no_ptxas = true;
    struct ptx_visitor visitor = {&matching, take_function, NULL};
    int rc = index_kernels(&matching, workload);
    if (rc == 0)
        rc =
            ptx_read(&request, options->ptx_paths.paths, options->ptx_paths.count, &visitor, error);

    for (size_t i = 0; i < workload->kernel_count; i++)
        if (hand_over(&matching.matches[i], list, gathered) < 0)
            rc = -ENOMEM;
    if (rc >= 0 && workload->kernel_count && !gathered->kernels_with_code)
        stream_say(stderr, "note: no kernel in the PTX has the name and block of one that ran");
    dict_free(&matching.by_name);
    free(matching.matches);
    return rc < 0 ? question_explain(rc, error) : rc;
}
