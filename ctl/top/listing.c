#include "ctl/top/listing.h"

#include "base/arith.h"
#include "base/text.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/terminal.h"
#include "ctl/output/units.h"
#include "ctl/top/glyphs.h"

enum {
    MARGIN = 1, /* holds the mark of the chosen row */
    GAP = 2,
    NAME_WIDTH_WANTED = 30,
    SPARKLINE_WIDTH_WANTED = 16,
};

struct drawing {
    const struct listing *listing;
    const struct field *fields;
    size_t field_count;
    int widths[FIELDS_MAX]; /* 0: not shown */
    struct kernel_labels labels;
    struct buf value;
    struct buf cell;
};

static bool is_elastic(const struct field *field)
{
    return field->look == LOOK_SPARKLINE || field->column.unit == UNIT_KERNEL;
}

static bool is_text(const struct field *field)
{
    return field->column.unit == UNIT_TEXT || field->column.unit == UNIT_KERNEL;
}

static const char *value_of(struct drawing *drawing, const struct field *field, const json_t *row)
{
    buf_clear(&drawing->value);
    units_put_value(&drawing->value, json_object_get(row, field->column.key), field->column.unit);
    return buf_text(&drawing->value);
}

/* What it takes for the rows that have been on the screen so far. */
static int wanted_width(struct drawing *drawing, size_t index, int room)
{
    struct pane *pane = drawing->listing->pane;
    const struct field *field = &drawing->fields[index];
    if (!field_applies(field, drawing->listing->sample))
        return 0;
    if (field->look == LOOK_SPARKLINE)
        return (int)max_i64(room / 4, min_i64(SPARKLINE_WIDTH_WANTED, room / 3));
    if (is_elastic(field))
        return (int)max_i64(room / 3, min_i64(NAME_WIDTH_WANTED, room / 2));

    int64_t widest = pane->widest[index];
    size_t end = min_size(pane->first + pane->page, json_array_size(pane->rows));
    for (size_t i = pane->first; i < end; i++) {
        const char *value = value_of(drawing, field, json_array_get(pane->rows, i));
        widest = max_i64(widest, (int64_t)terminal_text_width(value));
    }
    pane->widest[index] = (int)widest;
    if (widest == 0 && field->column.expendable && field != pane->sorted_by)
        return 0;
    if (field->look == LOOK_BAR)
        return field->width;
    widest = is_text(field) ? min_i64(widest, field->width) : max_i64(widest, field->width);
    return (int)max_i64(widest,
                        (int64_t)strlen(field->column.heading) + (field == pane->sorted_by));
}

static int spare_room(const struct drawing *drawing, int room)
{
    room += GAP - MARGIN;
    for (size_t i = 0; i < drawing->field_count; i++)
        room -= drawing->widths[i] ? drawing->widths[i] + GAP : 0;
    return room;
}

static bool drop_field(struct drawing *drawing)
{
    size_t victim = 0;
    unsigned most = 0;
    for (size_t i = 0; i < drawing->field_count; i++) {
        const struct field *field = &drawing->fields[i];
        if (drawing->widths[i] && field->column.expendable > most &&
            field != drawing->listing->pane->sorted_by) {
            victim = i;
            most = field->column.expendable;
        }
    }
    if (most)
        drawing->widths[victim] = 0;
    return most > 0;
}

static void fit(struct drawing *drawing, int room)
{
    for (size_t i = 0; i < drawing->field_count; i++)
        drawing->widths[i] = wanted_width(drawing, i, room);
    while (spare_room(drawing, room) < 0 && drop_field(drawing))
        continue;

    /* What is over or short goes to the elastic field, and what is still short to the texts. */
    for (int texts = 0; texts <= 1; texts++) {
        for (size_t i = 0; i < drawing->field_count; i++) {
            const struct field *field = &drawing->fields[i];
            int spare = spare_room(drawing, room);
            if (drawing->widths[i] && (texts ? is_text(field) && spare < 0 : is_elastic(field)))
                drawing->widths[i] = (int)max_i64(drawing->widths[i] + spare, 1);
        }
    }
}

/* A number that the edge would cut is left out, since its start would read as another number. */
static void put_aligned(struct pen *pen, unsigned style, const char *text, int width, bool left)
{
    int padding = width - (int)terminal_text_width(text);
    if (!left && width > pen_room(pen))
        return;
    pen_repeat(pen, style, " ", left ? 0 : padding);
    pen_put(pen, style, text);
}

static void put_sparkline(struct pen *pen, const json_t *row, int width, bool selected)
{
    for (int at = 0; at < width; at++) {
        struct spark spark = glyph_spark(row, (size_t)at, (size_t)width);
        unsigned style = spark.floor ? INK_YELLOW : spark.share > 0 ? INK_GREEN : STYLE_DIM;
        pen_put(pen, style | (selected ? STYLE_BOLD : 0), spark.glyph);
    }
}

static void put_cell(struct drawing *drawing, struct pen pen, size_t index, const json_t *row,
                     unsigned style)
{
    const struct field *field = &drawing->fields[index];
    int width = drawing->widths[index];
    const char *value = value_of(drawing, field, row);
    struct buf *cell = &drawing->cell;
    buf_clear(cell);

    if (field->look == LOOK_SPARKLINE) {
        put_sparkline(&pen, row, width, style != STYLE_PLAIN);
        return;
    }
    if (field->look == LOOK_BAR) {
        glyphs_put_bar(cell, json_number_value(json_object_get(row, field->column.key)), width);
        pen_put(&pen, style ? style : INK_GREEN, buf_text(cell));
        return;
    }
    if (field->column.unit == UNIT_KERNEL)
        kernel_labels_put(&drawing->labels, cell, row_text(row, "raw_name"), value, (size_t)width);
    else
        terminal_put_fitted(cell, *value ? value : "-", (size_t)width);
    if (!style && strcmp(field->column.key, "dropped") == 0)
        style = row_number(row, "dropped") > 0 ? INK_YELLOW | STYLE_BOLD : STYLE_DIM;
    put_aligned(&pen, style, buf_text(cell), width, is_text(field));
}

static void put_heading(struct drawing *drawing, struct pen pen, size_t index)
{
    const struct pane *pane = drawing->listing->pane;
    const struct field *field = &drawing->fields[index];
    bool sorted = field == pane->sorted_by;
    bool unicode = glyphs_are_unicode();
    const char *arrow = pane_is_falling(pane) ? (unicode ? "▼" : "v") : (unicode ? "▲" : "^");

    buf_clear(&drawing->cell);
    buf_printf(&drawing->cell, "%s%s", field->column.heading, sorted ? arrow : "");
    pen.end = (int)min_i64(pen.end, pen.x + drawing->widths[index]);
    put_aligned(&pen, STYLE_BOLD | (sorted ? INK_CYAN : 0), buf_text(&drawing->cell),
                drawing->widths[index], is_text(field));
}

/* `row` is NULL for the headings. */
static void put_line(struct drawing *drawing, struct pen pen, const json_t *row)
{
    const struct listing *listing = drawing->listing;
    bool selected = row && listing->focused && row == pane_current(listing->pane);
    unsigned style = selected ? INK_CYAN | STYLE_REVERSE : STYLE_PLAIN;

    struct pen ground = pen;
    pen_repeat(&ground, style, " ", pen_room(&pen));
    bool chosen = row && pane_is_same_row(listing->pane, row, listing->chosen);
    pen_put(&pen, style | STYLE_BOLD, chosen ? "*" : " ");

    for (size_t i = 0; i < drawing->field_count; i++) {
        if (drawing->widths[i] == 0)
            continue;
        if (row)
            put_cell(drawing, pen, i, row, style);
        else
            put_heading(drawing, pen, i);
        pen.x += drawing->widths[i] + GAP;
    }
}

/* Lists that stand side by side scroll by a whole one. */
static void follow_cursor(struct pane *pane, size_t height, size_t across)
{
    size_t step = across > 1 ? height : 1;
    size_t count = (size_t)round_up_i64((int64_t)json_array_size(pane->rows), (int64_t)step);
    pane->page = height * across;
    pane->first = min_size(pane->first, count - min_size(count, pane->page));
    pane->first = min_size(pane->first, pane->cursor) / step * step;
    if (pane->cursor >= pane->first + pane->page)
        pane->first = (pane->cursor / step + 1) * step - pane->page;
}

static void draw_rows(const struct listing *listing, struct area area)
{
    struct pane *pane = listing->pane;
    size_t height = (size_t)area.height - 1;
    size_t needed = (json_array_size(pane->rows) + height - 1) / height;
    int across = (int)max_i64(min_i64((int64_t)needed, listing->across), 1);
    follow_cursor(pane, height, (size_t)across);

    struct drawing drawing = {
        .listing = listing,
        .fields = pane->layout->fields,
        .field_count = pane->layout->field_count,
    };
    int pitch = (area.width + 1) / across;
    area.width = pitch - 1;
    fit(&drawing, area.width);
    for (size_t at = pane->first; across > 0; across--, area.x += pitch) {
        put_line(&drawing, pen_at(area, 0), NULL);
        for (int line = 1; line < area.height && at < json_array_size(pane->rows); line++)
            put_line(&drawing, pen_at(area, line), json_array_get(pane->rows, at++));
    }
    kernel_labels_free(&drawing.labels);
    buf_free(&drawing.value);
    buf_free(&drawing.cell);
}

void listing_draw_title(struct area area, bool focused, const char *title, const char *remark)
{
    unsigned rule_style = focused ? INK_CYAN : STYLE_DIM;
    struct pen pen = pen_at(area, 0);
    pen_put(&pen, rule_style, glyph_rule());
    pen_put(&pen, STYLE_PLAIN, " ");
    pen_put(&pen, STYLE_BOLD | (focused ? INK_CYAN : 0), title);
    pen_put(&pen, STYLE_PLAIN, " ");

    int remark_width = (int)strlen(remark) + 3;
    if (*remark && pen_room(&pen) > remark_width) {
        pen_repeat(&pen, rule_style, glyph_rule(), pen_room(&pen) - remark_width);
        pen_put(&pen, STYLE_PLAIN, " ");
        pen_put(&pen, STYLE_DIM, remark);
        pen_put(&pen, STYLE_PLAIN, " ");
    }
    pen_repeat(&pen, rule_style, glyph_rule(), pen_room(&pen));
}

static void draw_title(const struct listing *listing, struct area area)
{
    const struct pane *pane = listing->pane;
    size_t count = json_array_size(pane->rows);
    struct buf title = {0};
    struct buf remark = {0};
    buf_printf(&title, "%s%s", pane->layout->title, listing->scope);
    if (*pane->filter) {
        buf_puts(&title, " with \"");
        text_put_printable(&title, pane->filter, strlen(pane->filter));
        buf_putc(&title, '"');
    }
    if (count > pane->page)
        buf_printf(&remark, "%zu-%zu of ", pane->first + 1,
                   min_size(pane->first + pane->page, count));
    if (count)
        buf_put_u64(&remark, count);
    listing_draw_title(area, listing->focused, buf_text(&title), buf_text(&remark));
    buf_free(&title);
    buf_free(&remark);
}

void listing_draw(const struct listing *listing, struct area area)
{
    const struct pane *pane = listing->pane;
    struct area title = area_take_top(&area, area.height > LISTING_FRAME_LINES);
    if (json_array_size(pane->rows) == 0) {
        bool filtered = json_array_size(pane->all) > 0;
        area.x += MARGIN;
        area.width -= MARGIN;
        canvas_put_wrapped(area, 0, STYLE_PLAIN,
                           filtered ? "None has that text. Esc shows all." : listing->if_empty);
    } else if (area.height > 1) {
        draw_rows(listing, area);
    }
    draw_title(listing, title);
}
