#include "ctl/diff/prose.h"

#include <math.h>

#include "base/arith.h"
#include "ctl/diff/words.h"
#include "ctl/filter_words.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/stream.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"

enum {
    NAME_WIDTH = 60,
};

static const char *const labels[SIDES] = {"Run:      ", "Baseline: "};

struct page_text {
    struct terminal terminal;
    struct buf out;
    struct buf words; /* any bytes, until they are set as a paragraph */
};

static void set_paragraph(struct page_text *text, const char *label, const char *colour)
{
    terminal_put_paragraph(&text->out, &text->terminal, label, buf_text(&text->words), colour);
    text->out.failed |= text->words.failed;
    buf_clear(&text->words);
}

static int finish(struct page_text *text, const struct table_style *style, struct error *error)
{
    int rc = stream_write(style->stream, &text->out, error);
    buf_free(&text->out);
    buf_free(&text->words);
    return rc;
}

static void put_effect(struct buf *out, double ns, double whole_ns)
{
    units_put_duration_change(out, change_whole(ns));
    if (whole_ns > 0) {
        buf_puts(out, " (");
        units_put_fraction_change(out, ns / whole_ns);
        buf_putc(out, ')');
    }
}

static void put_totals(struct buf *out, const struct comparison *comparison)
{
    if (comparison->scale.common == 0)
        buf_puts(out, "The two have no kernel in common, so the baseline is scaled by its "
                      "launches alone. ");
    bool timed = comparison->untimed < comparison->count;
    if (timed) {
        buf_puts(out, "Against ");
        if (comparison->scale.factor != 1)
            buf_printf(out, "%.4g times ", comparison->scale.factor);
        buf_puts(out, "the baseline, kernel time is ");
        put_effect(out, comparison->effect_ns, comparison->baseline_ns);
        buf_puts(out, ". ");
    }
    if (comparison->significant == 0) {
        buf_puts(out, "No change is beyond noise.");
        return;
    }
    buf_puts(out, "Beyond noise: ");
    if (timed) {
        put_effect(out, comparison->significant_ns, comparison->baseline_ns);
        buf_puts(out, " in ");
    }
    units_put_counted(out, (int64_t)comparison->significant, "kernel.", "kernels.");
}

int diff_print_opening(const struct table_style *style, const struct comparison *comparison,
                       const struct selections *selections, struct error *error)
{
    struct page_text text = {.terminal = terminal_for_prose(style->stream)};
    for (size_t side = 0; side < SIDES; side++) {
        filter_put_words(&text.words, &selections->filters[side]);
        buf_puts(&text.words, " (");
        units_put_counted(&text.words, selections->sides[side].launches, "launch", "launches");
        buf_puts(&text.words, " of ");
        units_put_counted(&text.words, selections->sides[side].processes, "process)", "processes)");
        set_paragraph(&text, labels[side], NULL);
    }
    put_totals(&text.words, comparison);
    set_paragraph(&text, "", NULL);
    buf_putc(&text.out, '\n');
    return finish(&text, style, error);
}

/* The effect goes with the name, since short names can be alike. */
static void set_explanation(struct page_text *text, const struct change *change, bool full)
{
    const char *name = pair_kernel(&change->pair)->name;
    if (full)
        buf_puts(&text->words, name);
    else
        kernel_name_put_short(&text->words, name, NAME_WIDTH);

    if (change->timed) {
        buf_puts(&text->words, ", ");
        units_put_duration_change(&text->words, change_whole(change_effect_ns(change)));
    }
    set_paragraph(text, "", COLOUR_BOLD);
    change_put_explanation(&text->words, change);
    set_paragraph(text, "    ", NULL);
}

static void set_explanations(struct page_text *text, const struct comparison *comparison,
                             size_t shown, bool full)
{
    size_t start = text->out.len;
    for (size_t i = 0; i < shown; i++) {
        change_put_explanation(&text->words, &comparison->changes[i]);
        bool has_one = text->words.len > 0;
        buf_clear(&text->words);
        if (has_one && text->out.len == start)
            buf_putc(&text->out, '\n');
        if (has_one)
            set_explanation(text, &comparison->changes[i], full);
    }
}

static void put_unshown(struct buf *out, const struct comparison *comparison, size_t shown)
{
    size_t significant = 0;
    size_t lone[SIDES] = {0};
    for (size_t i = shown; i < comparison->count; i++) {
        const struct change *change = &comparison->changes[i];
        significant += change_is_significant(change);
        for (size_t side = 0; side < SIDES; side++)
            lone[side] += !pair_is_whole(&change->pair) && change->pair.kernels[side];
    }
    if (significant || lone[SIDE_RUN] || lone[SIDE_BASELINE])
        buf_printf(out, "Among the rows not shown: %zu significant, %zu new, %zu vanished.",
                   significant, lone[SIDE_RUN], lone[SIDE_BASELINE]);
}

static void put_lacks(struct buf *out, const struct selections *selections, size_t name)
{
    const struct side *side = &selections->sides[name];
    coverage_put_words(out, &selections->coverages[name]);
    if (isinf(side->missing))
        buf_puts(out, " Launch counts and changes of grid are therefore not judged.");
    else if (side->missing > 0)
        buf_puts(out, " Counts that the drops could explain are taken as noise.");
    if (side->timed < side->launches) {
        buf_puts(out, out->len ? " " : "");
        units_put_counted(out, side->launches - side->timed, "launch has", "launches have");
        buf_puts(out, " no duration. Means are over the rest, and a kernel with none has no "
                      "effect.");
    }
}

int diff_print_closing(const struct table_style *style, const struct comparison *comparison,
                       const struct selections *selections, struct error *error)
{
    struct page_text text = {.terminal = terminal_for_prose(style->stream)};
    size_t shown = (size_t)min_i64((int64_t)comparison->count, table_row_limit(style));
    put_unshown(&text.words, comparison, shown);
    set_paragraph(&text, "", COLOUR_DIM);
    set_explanations(&text, comparison, shown, style->full);
    for (size_t side = 0; side < SIDES; side++) {
        put_lacks(&text.words, selections, side);
        set_paragraph(&text, labels[side], COLOUR_YELLOW);
    }
    return finish(&text, style, error);
}
