#include "ctl/ptx/card.h"

#include "base/arith.h"
#include "base/text.h"
#include "base/units.h"
#include "ctl/output/kernel_name.h"
#include "gpu/occupancy_step.h"

#define COLOUR_CRITICAL "1;31"

enum {
    INDENT = 16,
    FINDINGS_SHOWN = 8,
};

static const char *const class_words[PTX_CLASSES][2] = {
    [PTX_CLASS_GLOBAL_LOADS] = {"global load", "global loads"},
    [PTX_CLASS_GLOBAL_STORES] = {"global store", "global stores"},
    [PTX_CLASS_SHARED_LOADS] = {"shared load", "shared loads"},
    [PTX_CLASS_SHARED_STORES] = {"shared store", "shared stores"},
    [PTX_CLASS_LOCAL_MEMORY] = {"local access", "local accesses"},
    [PTX_CLASS_GENERIC_LOADS] = {"generic load", "generic loads"},
    [PTX_CLASS_GENERIC_STORES] = {"generic store", "generic stores"},
    [PTX_CLASS_ATOMICS] = {"atomic", "atomics"},
    [PTX_CLASS_ASYNC_COPIES] = {"async copy", "async copies"},
    [PTX_CLASS_ASYNC_COMMITS] = {"async commit", "async commits"},
    [PTX_CLASS_ASYNC_WAITS] = {"async wait", "async waits"},
    [PTX_CLASS_BULK_COPIES] = {"bulk copy", "bulk copies"},
    [PTX_CLASS_TENSOR_CORE] = {"tensor-core", "tensor-core"},
    [PTX_CLASS_FMA] = {"FMA", "FMA"},
    [PTX_CLASS_BRANCHES] = {"branch", "branches"},
    [PTX_CLASS_CALLS] = {"call", "calls"},
    [PTX_CLASS_BARRIERS] = {"barrier", "barriers"},
};

static const char *const block_origins[] = {
    [PTX_BLOCK_REQUIRED] = ".reqntid",
    [PTX_BLOCK_GIVEN] = "--block",
    [PTX_BLOCK_LARGEST] = ".maxntid",
    [PTX_BLOCK_BEST] = "the best size",
};

static const char *const severity_colours[PTX_SEVERITIES] = {
    [PTX_INFO] = COLOUR_DIM,
    [PTX_WARNING] = COLOUR_YELLOW,
    [PTX_CRITICAL] = COLOUR_CRITICAL,
};

struct card {
    struct buf *out;
    const struct ptx_result *result;
    const struct card_style *style;
    struct buf line; /* printable */
};

static void put_printable(struct buf *out, const char *text)
{
    text_put_printable(out, text, strlen(text));
}

/* Writes the line beside its label, and empties it. An empty line is left out. */
static void end_line(struct card *card, const char *label, const char *colour)
{
    const struct terminal *terminal = &card->style->terminal;
    card->out->failed |= card->line.failed;
    if (!card->line.len)
        return;
    buf_puts(card->out, "  ");
    terminal_put_colour(card->out, terminal, colour);
    buf_printf(card->out, "%-*s", INDENT - 2, label);
    terminal_put_colour(card->out, terminal, "");
    terminal_put_wrapped(card->out, buf_text(&card->line), INDENT, terminal->width);
    buf_clear(&card->line);
}

static void put_title(struct card *card)
{
    const struct ptx_result *result = card->result;
    const struct terminal *terminal = &card->style->terminal;
    terminal_put_colour(card->out, terminal, COLOUR_BOLD);
    if (card->style->full)
        put_printable(card->out, result->demangled_name);
    else
        kernel_name_put_short(card->out, result->demangled_name, terminal->width);
    terminal_put_colour(card->out, terminal, "");
    buf_putc(card->out, '\n');

    put_printable(&card->line, result->file);
    buf_printf(&card->line, ", PTX line %d, judged for %s", result->line, result->arch->name);
    end_line(card, result->entry ? "Kernel" : "Function", COLOUR_DIM);
}

/* The classes from `first` up to `end` that it has. */
static void put_classes(struct card *card, const char *label, enum ptx_class first,
                        enum ptx_class end)
{
    for (enum ptx_class kind = first; kind < end; kind++) {
        const char *const *words = class_words[kind];
        const char *name = ptx_class_name(kind);
        if (!card->result->report.mix.counts[kind])
            continue;
        buf_puts(&card->line, card->line.len ? ", " : "");
        units_put_counted(&card->line, card->result->report.mix.counts[kind],
                          words[0] ? words[0] : name, words[1] ? words[1] : name);
    }
    end_line(card, label, COLOUR_DIM);
}

static void put_mix(struct card *card)
{
    const struct ptx_report *report = &card->result->report;
    units_put_count(&card->line, report->mix.total);
    buf_puts(&card->line, ", with a branch density of ");
    units_put_fraction(&card->line, report->branch_density);
    end_line(card, "Instructions", COLOUR_DIM);
    put_classes(card, "  memory", PTX_CLASS_GLOBAL_LOADS, PTX_CLASS_TENSOR_CORE);
    put_classes(card, "  compute", PTX_CLASS_TENSOR_CORE, PTX_CLASS_BRANCHES);
    put_classes(card, "  the rest", PTX_CLASS_BRANCHES, PTX_CLASSES);
}

static void put_physical_registers(struct card *card)
{
    const struct ptx_assembly *assembly = &card->result->assembly;
    struct buf *line = &card->line;
    if (assembly->registers >= 0) {
        units_put_counted(line, assembly->registers, "physical register", "physical registers");
        buf_puts(line, assembly->spill_store_bytes >= 0 ? ", " : "");
    }
    if (assembly->spill_store_bytes > 0) {
        buf_puts(line, "spills of ");
        units_put_bytes(line, assembly->spill_store_bytes);
        buf_puts(line, " stored and ");
        units_put_bytes(line, max_i64(assembly->spill_load_bytes, 0));
        buf_puts(line, " loaded");
    } else if (assembly->spill_store_bytes == 0) {
        buf_puts(line, "no spills");
    }
    if (assembly->stack_bytes > 0) {
        buf_puts(line, ", a stack frame of ");
        units_put_bytes(line, assembly->stack_bytes);
    }
    end_line(card, "  by ptxas", COLOUR_DIM);
}

static void put_registers(struct card *card)
{
    const struct ptx_registers *registers = &card->result->report.registers;
    struct buf *line = &card->line;
    const char *joint = ": ";
    units_put_count(line, registers->total);
    buf_puts(line, " virtual");
    for (enum ptx_register_kind kind = 0; kind < PTX_REGISTER_KINDS; kind++) {
        if (!registers->counts[kind])
            continue;
        buf_puts(line, joint);
        units_put_count(line, registers->counts[kind]);
        buf_printf(line, " %s", ptx_register_kind_name(kind));
        joint = ", ";
    }
    end_line(card, "Registers", COLOUR_DIM);

    if (registers->peak != PTX_NONE) {
        buf_puts(line, "about ");
        units_put_count(line, registers->peak);
        buf_puts(line, " at the peak (an estimate, in 32-bit registers)");
    }
    end_line(card, "  live", COLOUR_DIM);
    put_physical_registers(card);
}

static void put_shared(struct card *card)
{
    const struct ptx_report *report = &card->result->report;
    int64_t dynamic_bytes = card->style->dynamic_shared_bytes;
    if (report->shared_bytes) {
        units_put_count(&card->line, report->shared_bytes);
        buf_puts(&card->line, " bytes static");
    }
    if (report->dynamic_shared || (dynamic_bytes > 0 && card->result->entry)) {
        buf_puts(&card->line, card->line.len ? ", and " : "");
        if (dynamic_bytes == PTX_NONE) {
            buf_puts(&card->line, "dynamic of unknown size, counted as 0 (see --dynamic-smem)");
        } else {
            units_put_count(&card->line, dynamic_bytes);
            buf_puts(&card->line, " bytes dynamic");
        }
    }
    buf_puts(&card->line, card->line.len ? "" : "none");
    end_line(card, "Shared memory", COLOUR_DIM);
}

static void put_occupancy(struct card *card)
{
    const struct ptx_result *result = card->result;
    struct buf *line = &card->line;
    char limiters[OCCUPANCY_LIMITERS_SIZE];
    if (!result->demand.threads)
        return;

    units_put_fraction(line, result->occupancy.fraction);
    buf_puts(line, ": ");
    units_put_counted(line, result->occupancy.blocks, "block", "blocks");
    buf_puts(line, " of ");
    units_put_counted(line, result->demand.threads, "thread", "threads");
    occupancy_format_limiters(&result->occupancy, limiters);
    buf_printf(line, " (%s) on an SM, %s by %s", block_origins[result->block_origin],
               result->occupancy.blocks ? "limited" : "so it cannot run: stopped", limiters);
    end_line(card, "Occupancy", COLOUR_DIM);

    struct occupancy_step step;
    char text[OCCUPANCY_STEP_TEXT_SIZE];
    if (occupancy_next_step(result->arch, &result->demand, &step)) {
        occupancy_format_step(result->arch, &result->demand, &step, text);
        buf_puts(line, text);
        end_line(card, "  next step", COLOUR_DIM);
    }
}

static void put_remark(struct card *card, const struct ptx_remark *remark)
{
    buf_printf(&card->line, "%s at PTX line %d", ptx_category_name(remark->category), remark->line);
    if (remark->source_file) {
        buf_puts(&card->line, ", ");
        put_printable(&card->line, remark->source_file);
        buf_printf(&card->line, ":%d", remark->source_line);
    } else if (remark->source_line) {
        buf_printf(&card->line, ", source line %d", remark->source_line);
    }
    end_line(card, ptx_severity_name(remark->severity), severity_colours[remark->severity]);
    put_printable(&card->line, remark->message);
    end_line(card, "", "");
}

static void put_findings(struct card *card)
{
    const struct ptx_result *result = card->result;
    size_t shown =
        card->style->full ? result->remark_count : min_size(result->remark_count, FINDINGS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        put_remark(card, &result->remarks[i]);
    if (shown < result->remark_count)
        buf_printf(&card->line, "... and %zu more (--full shows all findings)",
                   result->remark_count - shown);
    end_line(card, "", "");

    for (enum ptx_category category = 0; category < PTX_CATEGORIES; category++)
        if (result->report.gave_up[category])
            buf_printf(&card->line, "%s%s", card->line.len ? ", " : "too intricate for ",
                       ptx_category_name(category));
    end_line(card, "Not checked", COLOUR_YELLOW);
}

void card_put(struct buf *out, const struct ptx_result *result, const struct card_style *style)
{
    struct card card = {.out = out, .result = result, .style = style};
    put_title(&card);
    if (style->measures) {
        put_mix(&card);
        put_registers(&card);
        put_shared(&card);
        put_occupancy(&card);
    }
    put_findings(&card);
    buf_putc(out, '\n');
    buf_free(&card.line);
}
