/* Bars and sparklines as text: of block characters in a UTF-8 locale, and otherwise of ASCII. */
#ifndef CTL_TOP_GLYPHS_H
#define CTL_TOP_GLYPHS_H

#include <jansson.h>

#include "base/buf.h"

enum {
    GLYPH_LEVELS = 8,
};

/* One character of a sparkline. */
struct spark {
    const char *glyph;
    double share; /* or UNKNOWN */
    bool floor;   /* launches are missing, so it may have been more */
};

/* By LC_CTYPE, which setlocale() must have read. */
bool glyphs_are_unicode(void);

/* A piece of a horizontal line. */
const char *glyph_rule(void);

/* A character filled from below to `level`, from 0 to GLYPH_LEVELS. */
const char *glyph_column(int level);

/* `share` of `steps`, rounded. Only 0 gives 0. */
int glyph_steps(double share, int steps);

/* At most `width` characters. */
void glyphs_put_bar(struct buf *out, double share, int width);

/* Character `at` of `width`, for a GPU's row with the keys of trend_add(). */
struct spark glyph_spark(const json_t *gpu, size_t at, size_t width);

#endif
