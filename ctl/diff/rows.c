#include "ctl/diff/rows.h"

#include <math.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/diff/words.h"

static const struct column columns[] = {
    {"name", "KERNEL", UNIT_KERNEL, 0},
    {"raw_name", NULL, UNIT_TEXT, 0},
    {"baseline_raw_name", NULL, UNIT_TEXT, 0},
    {"effect_ns", "EFFECT", UNIT_DURATION_CHANGE, 0},
    {"verdict", "VERDICT", UNIT_TEXT, 0},
    {"significant", "SIGNIFICANT", UNIT_TEXT, 1},
    {"time_effect_ns", "BY TIME", UNIT_DURATION_CHANGE, 3},
    {"share_effect_ns", "BY SHARE", UNIT_DURATION_CHANGE, 4},
    {"shape_effect_ns", "BY SHAPE", UNIT_DURATION_CHANGE, 5},
    {"significant_effect_ns", NULL, UNIT_DURATION_CHANGE, 0},
    {"time_noise_ns", NULL, UNIT_DURATION, 0},
    {"baseline_mean_ns", "WAS", UNIT_DURATION, 7},
    {"mean_ns", "MEAN", UNIT_DURATION, 6},
    {"mean_change", "MEAN%", UNIT_FRACTION_CHANGE, 2},
    {"baseline_launches", NULL, UNIT_COUNT, 0},
    {"expected_launches", "EXPECTED", UNIT_COUNT, 9},
    {"launches", "LAUNCHES", UNIT_COUNT, 8},
    {"baseline_total_ns", NULL, UNIT_DURATION, 0},
    {"total_ns", NULL, UNIT_DURATION, 0},
    {"explanation", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "kernels", NULL, false};

static const struct {
    const char *side;
    const char *raw_name;
    const char *launches;
    const char *mean;
    const char *total;
} keys[SIDES] = {
    {"run", "raw_name", "launches", "mean_ns", "total_ns"},
    {"baseline", "baseline_raw_name", "baseline_launches", "baseline_mean_ns", "baseline_total_ns"},
};

/* The effect is the sum of the rounded parts, so that they add up to the nanosecond. */
static void set_effects(json_t **row, const struct change *change)
{
    int64_t time_ns = change_whole(change->time.ns);
    int64_t share_ns = change_whole(change->share.ns);
    int64_t shape_ns = change_whole(change->shape.ns);
    int64_t effect_ns = add_saturated(add_saturated(time_ns, share_ns), shape_ns);
    row_set(row, "effect_ns", json_integer(effect_ns));
    row_set(row, "time_effect_ns", json_integer(time_ns));
    row_set(row, "share_effect_ns", json_integer(share_ns));
    row_set(row, "shape_effect_ns", json_integer(shape_ns));
    row_set(row, "significant_effect_ns",
            json_integer(change_whole(change_significant_ns(change))));
    if (isfinite(change->time_noise_ns))
        row_set_number(row, "time_noise_ns", change_whole(change->time_noise_ns));

    double before_ns = pair_is_whole(&change->pair) ? change_mean_ns(change, SIDE_BASELINE) : 0;
    if (before_ns > 0)
        row_set(row, "mean_change", json_real(change_mean_ns(change, SIDE_RUN) / before_ns - 1));
}

static json_t *change_row(const struct change *change)
{
    static const struct stats none = {0};
    json_t *row = json_object();
    row_set_text(&row, "name", pair_kernel(&change->pair)->name);
    row_set_text(&row, "raw_name", pair_kernel(&change->pair)->raw_name);
    for (size_t side = 0; side < SIDES; side++) {
        const struct side_kernel *kernel = change->pair.kernels[side];
        const struct stats *stats = kernel ? &kernel->stats : &none;
        if (kernel)
            row_set_text(&row, keys[side].raw_name, kernel->raw_name);
        row_set_number(&row, keys[side].launches, stats->launches);
        row_set_number(&row, keys[side].mean, stats_mean_ns(stats));
        row_set_number(&row, keys[side].total, stats_total_ns(stats));
    }
    row_set_number(&row, "expected_launches", change_whole(change->expected_launches));
    row_set_text(&row, "verdict", change_verdict(change));
    row_set(&row, "significant", json_boolean(change_is_significant(change)));
    if (change->timed)
        set_effects(&row, change);

    struct buf words = {0};
    change_put_explanation(&words, change);
    if (words.len || words.failed)
        row_set(&row, "explanation", words.failed ? NULL : json_stringn(words.data, words.len));
    buf_free(&words);
    return row;
}

/* Also merges its coverage into that of both sides. */
static json_t *side_to_json(const struct selections *selections, size_t name, struct coverage *both)
{
    struct buf text = {0};
    coverage_put_json(&text, &selections->coverages[name]);
    json_t *coverage = json_loads(buf_text(&text), 0, NULL);
    buf_free(&text);

    json_t *side = coverage_merge_json(both, coverage) == 0 ? json_object() : NULL;
    row_set(&side, "filter", filter_to_json(&selections->filters[name]));
    row_set_number(&side, "launches", selections->sides[name].launches);
    row_set_number(&side, "processes", selections->sides[name].processes);
    row_set(&side, "coverage", coverage);
    return side;
}

static json_t *totals_to_json(const struct comparison *comparison)
{
    bool timed = comparison->untimed < comparison->count;
    json_t *totals = json_object();
    row_set_real(&totals, "scale", comparison->scale.factor);
    row_set_number(&totals, "common_kernels", (int64_t)comparison->scale.common);
    row_set_number(&totals, "significant_kernels", (int64_t)comparison->significant);
    row_set(&totals, "expected_ns",
            timed ? json_integer(change_whole(comparison->baseline_ns)) : json_null());
    row_set(&totals, "effect_ns",
            timed ? json_integer(change_whole(comparison->effect_ns)) : json_null());
    row_set(&totals, "significant_effect_ns",
            timed ? json_integer(change_whole(comparison->significant_ns)) : json_null());
    return totals;
}

int diff_print_rows(const struct table_style *style, const struct comparison *comparison,
                    const struct selections *selections, struct error *error)
{
    struct table *table = NULL;
    int rc = table_open(style, &layout, &table, error);
    if (rc < 0)
        return rc;

    struct coverage both = {.absences = selections->coverages[SIDE_RUN].absences};
    json_t *annex = json_object();
    row_set(&annex, "comparison", totals_to_json(comparison));
    for (size_t side = 0; side < SIDES; side++)
        row_set(&annex, keys[side].side, side_to_json(selections, side, &both));
    table_annex(table, annex);

    size_t shown = (size_t)min_i64((int64_t)comparison->count, table_row_limit(style));
    for (size_t i = 0; rc == 0 && i < shown; i++)
        rc = table_add(table, change_row(&comparison->changes[i]), error);
    table_skip(table, (int64_t)(comparison->count - shown));
    if (rc == 0)
        rc = table_finish(table, style->format == FORMAT_TABLE ? NULL : &both, error);
    table_free(table);
    return rc;
}
