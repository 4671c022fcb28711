#include "ctl/top/canvas.h"

#include <curses.h>
#include <wchar.h>

#include "base/array.h"
#include "base/text.h"
#include "ctl/output/terminal.h"
#include "ctl/top/glyphs.h"

struct character {
    uint32_t code_point;
    size_t size;
    int width;
};

static bool coloured;
static bool fading;

void canvas_prepare(void)
{
    static const short inks[] = {
        [INK_GREEN] = COLOR_GREEN,
        [INK_YELLOW] = COLOR_YELLOW,
        [INK_RED] = COLOR_RED,
        [INK_CYAN] = COLOR_CYAN,
    };
    coloured = terminal_of(stdout).colour && has_colors() && start_color() == OK;
    short paper = coloured && use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (short ink = INK_GREEN; coloured && ink < (short)ARRAY_LEN(inks); ink++)
        init_pair(ink, inks[ink], paper);
}

struct area canvas_begin(void)
{
    erase();
    return (struct area){0, 0, LINES, COLS};
}

void canvas_show(void)
{
    refresh();
}

void canvas_fade(bool faded)
{
    fading = faded;
}

static int within(int wanted, int most)
{
    return wanted < 0 ? 0 : wanted > most ? most : wanted;
}

struct area area_take_top(struct area *area, int height)
{
    struct area taken = {area->y, area->x, within(height, area->height), area->width};
    area->y += taken.height;
    area->height -= taken.height;
    return taken;
}

struct area area_take_bottom(struct area *area, int height)
{
    height = within(height, area->height);
    area->height -= height;
    return (struct area){area->y + area->height, area->x, height, area->width};
}

struct pen pen_at(struct area area, int line)
{
    bool inside = line >= 0 && line < area.height;
    return (struct pen){area.y + line, area.x, area.x + (inside ? area.width : 0)};
}

static void use_style(unsigned style)
{
    if (fading)
        style = (style & STYLE_REVERSE) | STYLE_DIM;
    attr_t attributes = (style & STYLE_BOLD ? A_BOLD : 0) | (style & STYLE_DIM ? A_DIM : 0) |
                        (style & STYLE_REVERSE ? A_REVERSE : 0);
    (void)attr_set(attributes, (short)(coloured ? style & INK_MASK : 0), NULL);
}

/* Its width is the one that texts were shortened by. */
static struct character first_character(const char *text)
{
    struct character character = {(unsigned char)*text, 1, 1};
    if (character.code_point < 0x80)
        return character;
    character.size = text_decode(text, strnlen(text, 4), &character.code_point);
    if (character.size == 0)
        return (struct character){'?', 1, 1};

    char alone[5] = "";
    memcpy(alone, text, character.size);
    character.width = (int)terminal_text_width(alone);
    return character;
}

static void put_part(struct pen *pen, unsigned style, const char *text, const char *end)
{
    bool unicode = glyphs_are_unicode();
    use_style(style);
    while (text < end && pen_room(pen) > 0) {
        struct character character = first_character(text);
        wchar_t wide = (wchar_t)character.code_point;
        if (character.width > pen_room(pen))
            break;
        move(pen->y, pen->x);
        if ((unicode || wide < 0x80) && wcwidth(wide) == character.width)
            addnwstr(&wide, 1);
        else if (character.width > 0)
            addnstr("??", character.width);
        pen->x += character.width;
        text += character.size;
    }
}

void pen_put(struct pen *pen, unsigned style, const char *text)
{
    put_part(pen, style, text, text + strlen(text));
}

void pen_repeat(struct pen *pen, unsigned style, const char *glyph, int count)
{
    for (count = within(count, pen_room(pen)); count > 0; count--)
        pen_put(pen, style, glyph);
}

/* Takes at least one character, unless the line is empty. */
static const char *end_of_line(const char *text, int width)
{
    const char *space = NULL;
    const char *at = text;
    while (*at && *at != '\n') {
        struct character character = first_character(at);
        if (*at == ' ' && at > text)
            space = at;
        width -= character.width;
        if (width < 0 && at > text)
            return space ? space : at;
        at += character.size;
    }
    return at;
}

int canvas_put_wrapped(struct area area, int skipped, unsigned style, const char *text)
{
    int count = 0;
    for (; *text; count++) {
        const char *end = end_of_line(text, area.width);
        struct pen pen = pen_at(area, count - skipped);
        put_part(&pen, style, text, end);
        text = end + (*end == ' ' || *end == '\n');
    }
    return count;
}
