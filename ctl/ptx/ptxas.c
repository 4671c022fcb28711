#include "ctl/ptx/ptxas.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/ptx/tool.h"

#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SECOND)

enum {
    ARGUMENT_MAX = 64 * 1024, /* half of what Linux takes */
    NUMBER_DIGITS_MAX = 9,
    HOPELESS_INSTRUCTIONS = 400 * 1000, /* more than it compiles in the default time */
};

/* The number before the words: 32 for " registers" in "Used 32 registers". */
static void read_figure(const char *line, const char *words, int64_t *figure)
{
    const char *end = strstr(line, words);
    const char *start = end;
    while (start && start > line && start[-1] >= '0' && start[-1] <= '9')
        start--;
    if (start != end && end - start <= NUMBER_DIGITS_MAX)
        *figure = strtoll(start, NULL, 10);
}

static struct ptx_assembly *find(const struct dict *by_name, const char *name, const char *stops)
{
    struct ptx_assembly **found = dict_find(by_name, name, strcspn(name, stops));
    return found ? *found : NULL;
}

/* Registers belong to the kernel that is being compiled, and spills to the function last named.
 * A device function is compiled anew for each kernel, and keeps its worst figures. */
static void read_report(char *text, const struct dict *by_name)
{
    static const char compiling[] = "Compiling entry function '";
    static const char properties[] = "Function properties for ";
    struct ptx_assembly *kernel = NULL;
    struct ptx_assembly *function = NULL;

    for (const char *line, *at; (line = strsep(&text, "\n"));) {
        if ((at = strstr(line, compiling))) {
            kernel = find(by_name, at + strlen(compiling), "'");
        } else if ((at = strstr(line, properties))) {
            function = find(by_name, at + strlen(properties), " \r");
        } else if (kernel && strstr(line, ": Used ")) {
            read_figure(line, " registers", &kernel->registers);
            read_figure(line, " barriers", &kernel->barriers);
        } else if (function && strstr(line, " bytes stack frame")) {
            struct ptx_assembly seen = *function;
            read_figure(line, " bytes stack frame", &seen.stack_bytes);
            read_figure(line, " bytes spill stores", &seen.spill_store_bytes);
            read_figure(line, " bytes spill loads", &seen.spill_load_bytes);
            if (seen.spill_store_bytes >= function->spill_store_bytes)
                *function = seen;
        }
    }
}

static int take_report(const struct ptx_module *module, char *text, struct ptx_assembly *assemblies)
{
    struct dict by_name = DICT_OF(struct ptx_assembly *);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < module->function_count; i++) {
        const char *name = module->functions[i].name;
        struct ptx_assembly **slot = dict_add(&by_name, name, strlen(name), NULL);
        if (slot)
            *slot = &assemblies[i];
        else
            rc = -ENOMEM;
    }
    if (rc == 0)
        read_report(text, &by_name);
    dict_free(&by_name);
    return rc;
}

/* From "ptxas /tmp/x/module.ptx, line 30; error   : Unknown modifier", or "ptxas fatal   : ...". */
static int explain_refusal(const struct ptxas_job *job, char *text, int status, struct error *error)
{
    for (const char *line; (line = strsep(&text, "\n"));) {
        const char *cause = strstr(line, " error   : ");
        cause = cause ? cause : strstr(line, " fatal   : ");
        if (!cause)
            continue;
        const char *place = strstr(line, ", line ");
        cause += strlen(" error   : ");
        if (strstr(cause, "'gpu-name'"))
            return error_set(error, -EINVAL,
                             "this ptxas does not compile for %.40s: name another GPU with --arch",
                             job->target);
        if (strstr(cause, ".target is higher"))
            return error_set(error, -EINVAL, "PTX for %.40s cannot be compiled for %.40s",
                             job->module->target, job->target);
        if (!place || place > cause)
            return error_set(error, -EINVAL, "ptxas says: %.300s", cause);
        int64_t number = min_i64(strtoll(place + strlen(", line "), NULL, 10), INT32_MAX);
        return error_set(error, -EINVAL, "ptxas says of line %lld: %.300s",
                         (long long)number + job->text.line - 1, cause);
    }
    return error_set(error, -EINVAL, "ptxas ended with status %d", status);
}

static int run_in(const struct tool *tool, const struct ptxas_job *job, struct tool_file *messages,
                  struct error *error)
{
    char module[PATH_MAX];
    char cubin[PATH_MAX];
    tool_path(tool, "module.ptx", module);
    tool_path(tool, "module.cubin", cubin);
    bool some = job->kernels && strlen(job->kernels) < ARGUMENT_MAX;
    const char *argv[] = {"ptxas",      "-v",  "-arch", job->target,
                          "-o",         cubin, module,  some ? "-e" : NULL,
                          job->kernels, NULL};

    int rc =
        tool_write(tool, "module.ptx", job->text.at, (size_t)(job->text.end - job->text.at), error);
    if (rc < 0)
        return rc;
    int status =
        tool_run(tool, argv, -1, job->timeout_ns ? job->timeout_ns : DEFAULT_TIMEOUT_NS, error);
    if (status == -ETIMEDOUT)
        error_format(error, "%s (--timeout gives it longer)", error->text);
    rc = status < 0 ? status : tool_read(tool, TOOL_MESSAGES, messages, error);
    return rc < 0 ? rc : status;
}

static bool is_hopeless(const struct ptxas_job *job)
{
    size_t instructions = 0;
    for (size_t i = 0; i < job->module->function_count; i++)
        instructions += job->module->functions[i].instruction_count;
    return !job->timeout_ns && !job->kernels && instructions > HOPELESS_INSTRUCTIONS;
}

int ptxas_run(const struct ptxas_job *job, struct ptx_assembly *assemblies, struct error *error)
{
    struct tool tool;
    struct tool_file messages = {0};
    if (!job->target)
        return error_set(error, -EINVAL, "it has no .target: name a GPU with --arch");
    if (is_hopeless(job))
        return error_set(error, -E2BIG,
                         "ptxas would take too long over so large a module: choose with --kernel, "
                         "or give a --timeout");
    int rc = tool_open(&tool, error);
    if (rc < 0)
        return rc;
    rc = run_in(&tool, job, &messages, error);
    tool_close(&tool);
    if (rc < 0)
        return rc;

    char *text = strndup(messages.data ? messages.data : "", messages.len);
    if (text && rc > 0)
        rc = explain_refusal(job, text, rc, error);
    else if (!text || take_report(job->module, text, assemblies) < 0)
        rc = error_set(error, -ENOMEM, "out of memory");
    free(text);
    tool_file_free(&messages);
    return rc;
}
