#include "gpu/advice/words.h"

#include <stdio.h>

#include "base/units.h"

static struct words take(struct buf *written)
{
    struct words words;
    (void)snprintf(words.text, sizeof(words.text), "%s", written->failed ? "?" : buf_text(written));
    buf_free(written);
    return words;
}

struct words words_count(int64_t count)
{
    struct buf out = {0};
    units_put_count(&out, count);
    return take(&out);
}

struct words words_counted(int64_t count, const char *one, const char *many)
{
    struct buf out = {0};
    units_put_counted(&out, count, one, many);
    return take(&out);
}

struct words words_duration(int64_t ns)
{
    struct buf out = {0};
    units_put_duration(&out, ns);
    return take(&out);
}

struct words words_bytes(int64_t bytes)
{
    struct buf out = {0};
    units_put_bytes(&out, bytes);
    return take(&out);
}

struct words words_fraction(double fraction)
{
    struct buf out = {0};
    units_put_fraction(&out, fraction);
    return take(&out);
}
