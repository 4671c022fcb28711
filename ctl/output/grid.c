#include "ctl/output/grid.h"

#include <assert.h>

#include "base/arith.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/units.h"

#define UNKNOWN_CELL "-"

enum {
    COLUMNS_MAX = 128,
    GAP = 2,
    DATE_SIZE = sizeof("2025-06-30"),

    /* Columns are dropped rather than have a text cut to less than this. */
    KERNEL_WIDTH_WANTED = 36,
    ESSENTIAL_WIDTH_WANTED = 22,
    TEXT_WIDTH_WANTED = 16,

    TEXT_WIDTH_MIN = 8,
    KERNEL_WIDTH_MAX = 120,
};

/* A column that is being shown. */
struct slot {
    const struct column *column;
    size_t natural; /* what its widest cell takes */
    size_t width;
    char date[DATE_SIZE]; /* one that all its times share, and that stands in the heading */
};

struct grid {
    struct buf *out;
    const struct terminal *terminal;
    bool full;
    struct slot slots[COLUMNS_MAX];
    size_t count;
    struct kernel_labels labels;
    struct buf value;
    struct buf cell;
};

static bool is_text(const struct column *column)
{
    return column->unit == UNIT_TEXT || column->unit == UNIT_KERNEL;
}

static bool is_left_aligned(const struct column *column)
{
    return is_text(column) || column->unit == UNIT_TIME || column->unit == UNIT_INSTANT;
}

/* Empty if the value is not known. Valid until the next call. */
static const char *cell_text(struct grid *grid, const struct column *column, const json_t *row,
                             size_t width)
{
    buf_clear(&grid->value);
    buf_clear(&grid->cell);
    units_put_value(&grid->value, json_object_get(row, column->key), column->unit);
    const char *value = buf_text(&grid->value);
    const char *raw_name = json_string_value(json_object_get(row, "raw_name"));

    if (grid->full || !is_text(column))
        buf_puts(&grid->cell, value);
    else if (column->unit == UNIT_KERNEL)
        kernel_labels_put(&grid->labels, &grid->cell, raw_name ? raw_name : value, value,
                          min_size(width, KERNEL_WIDTH_MAX));
    else
        terminal_put_fitted(&grid->cell, value, width);
    const char *cell = buf_text(&grid->cell);
    grid->out->failed |= grid->value.failed || grid->cell.failed;
    return cell;
}

/* Returns whether every row has the date that it leaves in the slot. */
static bool find_date(struct grid *grid, struct slot *slot, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *text = cell_text(grid, slot->column, json_array_get(rows, i), WIDTH_UNLIMITED);
        if (strlen(text) < DATE_SIZE || (i > 0 && memcmp(text, slot->date, DATE_SIZE - 1) != 0))
            return false;
        memcpy(slot->date, text, DATE_SIZE - 1);
    }
    return true;
}

static void add_slot(struct grid *grid, const struct column *column, const json_t *rows)
{
    size_t widest = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        size_t width =
            terminal_text_width(cell_text(grid, column, json_array_get(rows, i), WIDTH_UNLIMITED));
        widest = max_size(widest, width);
    }
    if (widest == 0 && column->expendable)
        return;
    size_t natural = max_size(widest, strlen(column->heading));
    assert(grid->count < COLUMNS_MAX);
    struct slot slot = {.column = column};
    if (column->unit == UNIT_INSTANT && find_date(grid, &slot, rows))
        natural = max_size(widest - DATE_SIZE, strlen(column->heading) + DATE_SIZE);
    else
        slot.date[0] = '\0';
    slot.natural = slot.width = natural;
    grid->slots[grid->count++] = slot;
}

/* In the order that struct table_layout describes. */
static void add_slots(struct grid *grid, const struct table_layout *layout, const json_t *rows)
{
    size_t count = layout->column_count;
    size_t first = 0;
    while (!layout->vertical && first < count && layout->columns[first].unit != UNIT_INSTANT)
        first++;
    for (int names = 0; names <= 1; names++) {
        for (size_t i = 0; i < count; i++) {
            const struct column *column = &layout->columns[(first + i) % count];
            if (column->heading && (column->unit == UNIT_KERNEL) == names)
                add_slot(grid, column, rows);
        }
    }
}

static size_t total_width(const struct grid *grid)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->count; i++)
        total += grid->slots[i].width + (i ? GAP : 0);
    return total;
}

static bool drop_column(struct grid *grid)
{
    size_t victim = 0;
    for (size_t i = 1; i < grid->count; i++)
        if (grid->slots[i].column->expendable >= grid->slots[victim].column->expendable)
            victim = i;
    if (grid->slots[victim].column->expendable == 0)
        return false;
    grid->count--;
    memmove(&grid->slots[victim], &grid->slots[victim + 1],
            (grid->count - victim) * sizeof(grid->slots[0]));
    return true;
}

static bool narrow_widest_text(struct grid *grid)
{
    struct slot *widest = NULL;
    for (struct slot *slot = grid->slots; slot < grid->slots + grid->count; slot++)
        if (is_text(slot->column) &&
            slot->width > max_size(strlen(slot->column->heading), TEXT_WIDTH_MIN) &&
            (!widest || slot->width > widest->width))
            widest = slot;
    if (widest)
        widest->width--;
    return widest != NULL;
}

/* Wider terminals give a name more room before they give it more neighbours. */
static size_t wanted_width(const struct column *column, size_t room)
{
    if (column->unit == UNIT_KERNEL)
        return max_size(room * 2 / 5, KERNEL_WIDTH_WANTED);
    if (column->unit == UNIT_TEXT)
        return column->expendable ? TEXT_WIDTH_WANTED : ESSENTIAL_WIDTH_WANTED;
    return WIDTH_UNLIMITED;
}

static void fit(struct grid *grid)
{
    size_t room = grid->terminal->width;
    for (struct slot *slot = grid->slots; slot < grid->slots + grid->count; slot++)
        slot->width = min_size(slot->natural, max_size(wanted_width(slot->column, room),
                                                       strlen(slot->column->heading)));

    while (total_width(grid) > room && (drop_column(grid) || narrow_widest_text(grid)))
        continue;

    for (size_t total = total_width(grid), before = 0; total != before;) {
        before = total;
        for (struct slot *slot = grid->slots; slot < grid->slots + grid->count; slot++) {
            if (total < room && slot->width < slot->natural) {
                slot->width++;
                total++;
            }
        }
    }
}

/* `row` is NULL for the heading. */
static const char *slot_text(struct grid *grid, const struct slot *slot, const json_t *row)
{
    if (!row) {
        buf_clear(&grid->cell);
        buf_printf(&grid->cell, "%s%s%s", slot->column->heading, *slot->date ? " " : "",
                   slot->date);
        return buf_text(&grid->cell);
    }
    const char *text = cell_text(grid, slot->column, row, slot->width);
    if (*text == '\0')
        return UNKNOWN_CELL;
    return *slot->date ? text + DATE_SIZE : text;
}

static void put_line(struct grid *grid, const json_t *row)
{
    for (size_t i = 0; i < grid->count; i++) {
        const struct slot *slot = &grid->slots[i];
        const char *text = slot_text(grid, slot, row);
        size_t padding = slot->width - min_size(slot->width, terminal_text_width(text));
        bool left = is_left_aligned(slot->column);

        terminal_put_spaces(grid->out, (i ? GAP : 0) + (left ? 0 : padding));
        buf_puts(grid->out, text);
        if (left && i + 1 < grid->count)
            terminal_put_spaces(grid->out, padding);
    }
}

static void put_horizontal(struct grid *grid, const json_t *rows)
{
    if (!grid->full)
        fit(grid);
    terminal_put_colour(grid->out, grid->terminal, COLOUR_BOLD);
    put_line(grid, NULL);
    terminal_put_colour(grid->out, grid->terminal, "");
    buf_putc(grid->out, '\n');
    for (size_t i = 0; i < json_array_size(rows); i++) {
        put_line(grid, json_array_get(rows, i));
        buf_putc(grid->out, '\n');
    }
}

static void put_vertical(struct grid *grid, const json_t *row)
{
    size_t indent = 0;
    for (size_t i = 0; i < grid->count; i++)
        indent = max_size(indent, strlen(grid->slots[i].column->heading) + GAP);
    size_t width = grid->terminal->width;
    size_t room = width > indent + TEXT_WIDTH_MIN ? width - indent : TEXT_WIDTH_MIN;

    for (size_t i = 0; i < grid->count; i++) {
        const struct column *column = grid->slots[i].column;
        const char *text = cell_text(grid, column, row, room);
        terminal_put_colour(grid->out, grid->terminal, COLOUR_BOLD);
        buf_puts(grid->out, column->heading);
        terminal_put_colour(grid->out, grid->terminal, "");
        terminal_put_spaces(grid->out, indent - strlen(column->heading));
        buf_printf(grid->out, "%s\n", *text ? text : UNKNOWN_CELL);
    }
}

bool grid_put(struct buf *out, const struct table_layout *layout, const json_t *rows,
              const struct terminal *terminal, bool full)
{
    struct grid grid = {.out = out, .terminal = terminal, .full = full};
    add_slots(&grid, layout, rows);

    for (size_t i = 0; layout->vertical && i < json_array_size(rows); i++) {
        buf_puts(out, i ? "\n" : "");
        put_vertical(&grid, json_array_get(rows, i));
    }
    if (!layout->vertical && grid.count > 0)
        put_horizontal(&grid, rows);

    bool numbered = grid.labels.numbered;
    kernel_labels_free(&grid.labels);
    buf_free(&grid.value);
    buf_free(&grid.cell);
    return numbered;
}
