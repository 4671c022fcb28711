#include "ctl/top/glyphs.h"

#include <langinfo.h>

#include "base/arith.h"
#include "proto/record.h"

bool glyphs_are_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const char *glyph_rule(void)
{
    return glyphs_are_unicode() ? "─" : "-";
}

const char *glyph_column(int level)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", ".", ",", ":", "-", "=", "+", "*", "#"};
    return glyphs_are_unicode() ? blocks[level] : plain[level];
}

int glyph_steps(double share, int steps)
{
    if (!(share > 0) || steps <= 0)
        return 0;
    return share >= 1 ? steps : (int)max_i64((int64_t)(share * steps + 0.5), 1);
}

void glyphs_put_bar(struct buf *out, double share, int width)
{
    bool unicode = glyphs_are_unicode();
    int halves = glyph_steps(share, 2 * width);
    for (; halves >= 2; halves -= 2)
        buf_puts(out, unicode ? "━" : "|");
    if (halves)
        buf_puts(out, unicode ? "╸" : ":");
}

/* A full block would join the sparkline in the row above, so the tallest is one short of it. */
static const char *spark_glyph(double share)
{
    bool unicode = glyphs_are_unicode();
    if (share < 0)
        return "?";
    if (share == 0)
        return unicode ? "·" : "_";
    return glyph_column(glyph_steps(share, GLYPH_LEVELS - unicode));
}

struct spark glyph_spark(const json_t *gpu, size_t at, size_t width)
{
    const json_t *shares = json_object_get(gpu, "history");
    const json_t *floors = json_object_get(gpu, "history_floors");
    size_t count = json_array_size(shares);
    if (count == 0)
        return (struct spark){" ", UNKNOWN, false};

    size_t first = at * count / width;
    size_t end = max_size((at + 1) * count / width, first + 1);
    struct spark spark = {0};
    bool unknown = false;
    for (size_t i = first; i < end; i++) {
        const json_t *share = json_array_get(shares, i);
        spark.share += json_number_value(share) / (double)(end - first);
        spark.floor |= json_is_true(json_array_get(floors, i));
        unknown |= json_is_null(share);
    }
    spark.floor |= unknown;
    if (unknown && spark.share == 0)
        spark.share = UNKNOWN;
    spark.glyph = spark_glyph(spark.share);
    return spark;
}
