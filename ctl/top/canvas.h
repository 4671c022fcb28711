/* Drawing on the open screen. Whatever falls outside its area is left out, so no size can break it.
 *
 * Texts are UTF-8 that has been through text_put_printable(). A character that the locale cannot
 * show becomes as many ? as it is wide. */
#ifndef CTL_TOP_CANVAS_H
#define CTL_TOP_CANVAS_H

#include <stdbool.h>

/* One ink, and any of the flags. No meaning rests on an ink alone. */
enum style {
    STYLE_PLAIN,
    INK_GREEN,
    INK_YELLOW,
    INK_RED,
    INK_CYAN,
    INK_MASK = 7,
    STYLE_BOLD = 1 << 3,
    STYLE_DIM = 1 << 4,
    STYLE_REVERSE = 1 << 5,
};

struct area {
    int y;
    int x;
    int height;
    int width;
};

/* A place in a line, which moves on as it is written to. */
struct pen {
    int y;
    int x;
    int end;
};

/* Once, after screen_open(). */
void canvas_prepare(void);

/* Starts a frame, and returns the whole screen. */
struct area canvas_begin(void);
void canvas_show(void);

/* While it is on, everything is dim and has no ink. */
void canvas_fade(bool faded);

/* Take up to `height` lines off one end of the area, and return them. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);

/* At the start of one of the area's lines. For a line that it lacks, a pen with no room. */
struct pen pen_at(struct area area, int line);

static inline int pen_room(const struct pen *pen)
{
    return pen->end > pen->x ? pen->end - pen->x : 0;
}

void pen_put(struct pen *pen, unsigned style, const char *text);

/* `glyph` is one column wide. */
void pen_repeat(struct pen *pen, unsigned style, const char *glyph, int count);

/* Breaks the text at newlines, at spaces, and within words that are too long, and draws it from
 * line `skipped` on. Returns how many lines the whole of it has; with no height, it only counts. */
int canvas_put_wrapped(struct area area, int skipped, unsigned style, const char *text);

#endif
