#include "ctl/ptx/reader.h"

#include <stdlib.h>
#include <unistd.h>

#include "ctl/output/progress.h"
#include "ctl/output/stream.h"
#include "ctl/ptx/ptxas.h"
#include "ctl/ptx/sections.h"
#include "demangler/demangler.h"
#include "gpu/ptx/parse.h"

enum {
    FAILURES_PER_FILE_MAX = 10,
    RUNAWAY_NAMES_MAX = 10, /* each costs the demangler its whole allowance */
};

struct choice {
    bool wanted;
    char *demangled_name; /* or NULL */
};

/* One module on its way through. Each array has an item for each of its functions. */
struct work {
    const char *file;
    struct ptx_lexer text;
    struct ptx_module module;
    struct choice *choices;
    struct ptx_assembly *assemblies;
    struct ptx_physical *physical;
};

int ptx_reader_fail(struct ptx_reader *reader, const char *file, int32_t line, const char *cause)
{
    const struct ptx_visitor *visitor = reader->visitor;
    reader->failures++;
    if (line)
        stream_say(stderr, "%s:%d: %s", file, line, cause);
    else
        stream_say(stderr, "%s: %s", file, cause);
    return visitor->failure ? visitor->failure(visitor->context, file, line, cause) : 0;
}

int ptx_reader_note(struct ptx_reader *reader, const char *file, const char *note)
{
    bool is_new;
    if (!dict_add(&reader->notes, note, strlen(note), &is_new))
        return -ENOMEM;
    if (is_new)
        stream_say(stderr, "%s: note: %s", file, note);
    return 0;
}

void ptx_reader_free(struct ptx_reader *reader)
{
    demangler_close(reader->demangler);
    dict_free(&reader->notes);
}

static char *demangle(struct ptx_reader *reader, const char *name)
{
    if (reader->runaway_names >= RUNAWAY_NAMES_MAX ||
        (!reader->demangler && demangler_open(environ, &reader->demangler) < 0))
        return NULL;
    struct buf text = {0};
    int rc = demangler_run(reader->demangler, name, strlen(name), &text);
    reader->runaway_names += rc < 0 && rc != -EINVAL;
    char *demangled = rc == 0 ? strdup(buf_text(&text)) : NULL;
    buf_free(&text);
    return demangled;
}

/* Returns whether any function is wanted. */
static bool choose(struct ptx_reader *reader, struct work *work)
{
    const char *part = reader->request->kernel;
    bool any = false;
    for (size_t i = 0; i < work->module.function_count; i++) {
        const struct ptx_function *function = &work->module.functions[i];
        if (!function->has_body)
            continue;
        char *name = demangle(reader, function->name);
        bool wanted = !part || strstr(function->name, part) || (name && strstr(name, part));
        work->choices[i] = (struct choice){wanted, name};
        any |= wanted;
    }
    return any;
}

/* The module's own target, with its suffix, unless the user means another of NVIDIA's GPUs. */
static const char *target_for_ptxas(const struct ptx_request *request, const char *own)
{
    const struct gpu_arch *arch = request->analysis.arch;
    if (!arch || arch->vendor != GPU_VENDOR_NVIDIA || arch == gpu_arch_find(own))
        return own;
    return request->target ? request->target : arch->name;
}

/* Compiling one kernel of hundreds is that much quicker. */
static void put_wanted_kernels(struct buf *names, const struct work *work)
{
    for (size_t i = 0; i < work->module.function_count; i++)
        if (work->choices[i].wanted && work->module.functions[i].entry)
            buf_printf(names, "%s%s", names->len ? "," : "", work->module.functions[i].name);
}

static int assemble(struct ptx_reader *reader, struct work *work)
{
    const struct ptx_request *request = reader->request;
    struct buf kernels = {0};
    struct error error;
    int rc = 0;

    put_wanted_kernels(&kernels, work);
    if (kernels.len && !reader->no_ptxas) {
        struct ptxas_job job = {
            .text = work->text,
            .module = &work->module,
            .target = target_for_ptxas(request, work->module.target),
            .kernels = request->kernel ? buf_text(&kernels) : NULL,
            .timeout_ns = request->timeout_ns,
        };
        struct progress progress = progress_start(work->file);
        progress_show(&progress, "Running ptxas on", (uint64_t)(work->text.at - reader->text),
                      reader->text_len);
        rc = ptxas_run(&job, work->assemblies, &error);
        progress_clear(&progress);
    }
    buf_free(&kernels);

    reader->no_ptxas |= rc == -ENOENT;
    if (rc == 0 || rc == -ENOENT)
        return 0;
    error_format(&error, "no physical registers, spills or occupancy, since %s", error.text);
    return ptx_reader_note(reader, work->file, error.text);
}

static int report(struct ptx_reader *reader, struct work *work)
{
    for (size_t i = 0; i < work->module.function_count; i++) {
        const struct ptx_assembly *assembly = &work->assemblies[i];
        if (assembly->registers > 0)
            work->physical[i].registers = (int32_t)assembly->registers;
        if (assembly->spill_store_bytes >= 0 && assembly->spill_load_bytes >= 0) {
            work->physical[i].spill_store_bytes = assembly->spill_store_bytes;
            work->physical[i].spill_load_bytes = assembly->spill_load_bytes;
        }
    }
    struct ptx_options options = reader->request->analysis;
    struct ptx_analysis analysis;
    options.physical = work->physical;
    options.spent = &reader->spent;
    int rc = ptx_analyse(&work->module, &options, &analysis);

    for (size_t i = 0; rc == 0 && i < analysis.count; i++) {
        const struct ptx_function *function = analysis.reports[i].function;
        size_t index = (size_t)(function - work->module.functions);
        const struct choice *choice = &work->choices[index];
        struct ptx_item item = {
            .file = work->file,
            .demangled_name = choice->demangled_name ? choice->demangled_name : function->name,
            .module = &work->module,
            .arch = analysis.arch,
            .report = &analysis.reports[i],
            .assembly = work->assemblies[index],
        };
        if (choice->wanted)
            rc = reader->visitor->function(reader->visitor->context, &item);
    }
    ptx_analysis_free(&analysis);
    return rc;
}

static int take_module(struct ptx_reader *reader, struct work *work)
{
    size_t count = work->module.function_count;
    work->choices = calloc(count + 1, sizeof(*work->choices));
    work->assemblies = calloc(count + 1, sizeof(*work->assemblies));
    work->physical = calloc(count + 1, sizeof(*work->physical));
    int rc = work->choices && work->assemblies && work->physical ? 0 : -ENOMEM;

    reader->modules++;
    for (size_t i = 0; rc == 0 && i < count; i++)
        work->assemblies[i] = PTX_ASSEMBLY_UNKNOWN;
    if (rc == 0 && choose(reader, work)) {
        rc = assemble(reader, work);
        if (rc == 0)
            rc = report(reader, work);
    }

    for (size_t i = 0; work->choices && i < count; i++)
        free(work->choices[i].demangled_name);
    free(work->choices);
    free(work->assemblies);
    free(work->physical);
    ptx_module_free(&work->module);
    return rc;
}

/* Takes the module at the start of the section, and moves past it, whether it is sound or not. */
static int take_next(struct ptx_reader *reader, const char *file, struct ptx_lexer *section)
{
    struct work work = {.file = file, .text = *section};
    struct error error;
    int rc = ptx_parse(section, &work.module, &error);
    if (rc == 0) {
        work.text.end = section->at;
        return take_module(reader, &work);
    }
    int32_t line = section->line;
    *section = work.text;
    sections_skip_module(section, line);
    return rc == -ENOMEM ? rc : ptx_reader_fail(reader, file, line, error.text);
}

int ptx_reader_take(struct ptx_reader *reader, const char *file, const char *text, size_t len)
{
    struct ptx_lexer rest = {text, text + len, 1};
    struct ptx_lexer section;
    int before = reader->failures;

    reader->text = text;
    reader->text_len = len;
    reader->spent = (struct ptx_spent){0};
    if (len == 0)
        return ptx_reader_fail(reader, file, 1, "it is empty, not PTX");
    while (sections_next(&rest, &section)) {
        if (section.at == section.end)
            return ptx_reader_fail(reader, file, section.line,
                                   "the file is cut off after one of cuobjdump's headings");
        while (section.at < section.end) {
            if (reader->failures - before >= FAILURES_PER_FILE_MAX)
                return ptx_reader_fail(reader, file, section.line,
                                       "too many modules are faulty, so the rest is not read");
            int rc = take_next(reader, file, &section);
            if (rc < 0)
                return rc;
        }
    }
    return 0;
}
