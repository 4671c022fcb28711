/* What a terminal can show, and how much room a text takes on it. */
#ifndef CTL_OUTPUT_TERMINAL_H
#define CTL_OUTPUT_TERMINAL_H

#include <stdio.h>

#include "base/buf.h"

#define WIDTH_UNLIMITED ((size_t)1 << 30)

#define COLOUR_BOLD "1"
#define COLOUR_DIM "2"
#define COLOUR_YELLOW "33"

struct terminal {
    size_t width; /* $COLUMNS, or else the terminal's, or else WIDTH_UNLIMITED */
    bool colour;
};

struct terminal terminal_of(FILE *stream);

/* The same, no wider than sentences are easy to read. */
struct terminal terminal_for_prose(FILE *stream);

/* Whether the user's locale can show more than ASCII. */
bool terminal_is_utf8(void);

/* Switch a colour on, and with "" off again. Nothing is written where there is no colour. */
void terminal_put_colour(struct buf *out, const struct terminal *terminal, const char *colour);

/* In columns. The text, as that of the next three, has been through text_put_printable(). */
size_t terminal_text_width(const char *text);

/* At most `width` columns. A longer text loses its end, or its middle, to "...". */
void terminal_put_start(struct buf *out, const char *text, size_t width);
void terminal_put_fitted(struct buf *out, const char *text, size_t width);

/* Lines of at most `width` columns, broken at spaces. The first starts at column `indent`. */
void terminal_put_wrapped(struct buf *out, const char *text, size_t indent, size_t width);

/* A text of any bytes, made printable and wrapped, or nothing if it is empty. It begins after
 * `lead`, and its other lines are indented as far. `colour` may be NULL. */
void terminal_put_paragraph(struct buf *out, const struct terminal *terminal, const char *lead,
                            const char *text, const char *colour);

/* Lines of any bytes, made printable. CSV needs this, since it quotes controls as they are. */
void terminal_put_lines(struct buf *out, const char *text, size_t len);

void terminal_put_spaces(struct buf *out, size_t count);

#endif
