#include "daemon/publish/metrics/exposition.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/hash.h"
#include "base/text.h"

static void begin_label(struct buf *list, const char *name)
{
    buf_printf(list, "%s%s=\"", list->len ? "," : "", name);
}

/* Leaves the label open, and returns whether the value was cut. */
static bool put_value(struct buf *list, const char *name, const char *value, size_t bytes_max)
{
    /* Reading a character past the limit is enough to see the cut. */
    struct buf printable = {0};
    text_put_printable(&printable, value, strnlen(value, bytes_max + 4));
    const char *text = buf_text(&printable);
    size_t len = min_size(strlen(text), bytes_max);
    while ((text[len] & 0xc0) == 0x80)
        len--;

    begin_label(list, name);
    for (size_t i = 0; i < len; i++) {
        if (text[i] == '\\' || text[i] == '"')
            buf_putc(list, '\\');
        buf_putc(list, text[i]);
    }
    bool cut = text[len] != '\0';
    if (cut)
        buf_puts(list, "...");
    list->failed |= printable.failed;
    buf_free(&printable);
    return cut;
}

void label_put(struct buf *list, const char *name, const char *value, size_t bytes_max)
{
    if (!value || !*value)
        return;
    (void)put_value(list, name, value, bytes_max);
    buf_putc(list, '"');
}

void label_put_distinct(struct buf *list, const char *name, const char *value, size_t bytes_max)
{
    if (!value || !*value)
        return;
    if (put_value(list, name, value, bytes_max))
        buf_printf(list, "%016" PRIx64, XXH3_64bits(value, strlen(value)));
    buf_putc(list, '"');
}

void label_put_number(struct buf *list, const char *name, int64_t value)
{
    begin_label(list, name);
    buf_printf(list, "%" PRId64 "\"", value);
}

void label_put_hash(struct buf *list, const char *name, uint64_t hash)
{
    begin_label(list, name);
    buf_printf(list, "%016" PRIx64 "\"", hash);
}

static void begin_family(struct family *family)
{
    const char *last_word = strrchr(family->name, '_');
    const char *type = last_word && strcmp(last_word, "_total") == 0 ? "counter" : "gauge";
    buf_printf(family->out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help,
               family->name, family->type ? family->type : type);
    family->begun = true;
}

void family_put_part(struct family *family, const char *suffix, const char *const *labels,
                     double value)
{
    struct buf *out = family->out;
    if (!family->begun)
        begin_family(family);
    buf_puts(out, family->name);
    buf_puts(out, suffix);

    bool open = false;
    for (; labels && *labels; labels++) {
        if (!**labels)
            continue;
        buf_putc(out, open ? ',' : '{');
        buf_puts(out, *labels);
        open = true;
    }
    buf_puts(out, open ? "} " : " ");
    buf_put_double(out, value);
    buf_putc(out, '\n');
}

void family_put(struct family *family, const char *const *labels, double value)
{
    family_put_part(family, "", labels, value);
}

void family_put_alone(struct buf *out, const char *name, const char *help, double value)
{
    family_put(&(struct family){out, name, .help = help}, NULL, value);
}
