#include "base/text.h"

#include <stdbool.h>

size_t text_decode(const char *text, size_t len, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;

    if (len == 0)
        return 0;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > len)
        return 0;

    uint32_t value = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return size;
}

/* Writes the character's other spelling and returns true, or returns false to have it copied. */
typedef bool escape_fn(struct buf *out, uint32_t code_point);

/* How many bytes at the start no format escapes. Most texts have no others. */
static size_t plain_len(const char *text, size_t len)
{
    size_t at = 0;
    while (at < len && text[at] >= ' ' && text[at] <= '~' && text[at] != '"' && text[at] != '\\')
        at++;
    return at;
}

static void put_escaped(struct buf *out, const char *text, size_t len, const char *byte_prefix,
                        escape_fn *escape)
{
    for (size_t at = 0; at < len;) {
        size_t plain = plain_len(text + at, len - at);
        buf_put(out, text + at, plain);
        at += plain;
        if (at == len)
            break;

        uint32_t code_point = 0;
        size_t size = text_decode(text + at, len - at, &code_point);
        if (code_point == 0) {
            buf_printf(out, "%s%02x", byte_prefix, (uint8_t)text[at++]);
            continue;
        }
        if (!escape || !escape(out, code_point))
            buf_put(out, text + at, size);
        at += size;
    }
}

static bool is_control(uint32_t c)
{
    bool moves_text = c == 0x61c || c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
                      (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || moves_text;
}

static bool escape_white_space(struct buf *out, uint32_t c)
{
    const char *spelling = c == '\n' ? "\\n" : c == '\r' ? "\\r" : c == '\t' ? "\\t" : NULL;
    if (spelling)
        buf_puts(out, spelling);
    return spelling != NULL;
}

static bool escape_json(struct buf *out, uint32_t c)
{
    if (c == '"' || c == '\\')
        buf_printf(out, "\\%c", (char)c);
    else if (!is_control(c))
        return false;
    else if (!escape_white_space(out, c))
        buf_printf(out, "\\u%04x", c);
    return true;
}

static bool escape_csv(struct buf *out, uint32_t c)
{
    if (c == '"')
        buf_puts(out, "\"\"");
    return c == '"';
}

static bool escape_terminal(struct buf *out, uint32_t c)
{
    if (!is_control(c))
        return false;
    if (!escape_white_space(out, c))
        buf_printf(out, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
    return true;
}

void text_put_repaired(struct buf *out, const char *text, size_t len)
{
    put_escaped(out, text, len, "\\x", NULL);
}

void text_put_json(struct buf *out, const char *text, size_t len)
{
    buf_putc(out, '"');
    put_escaped(out, text, len, "\\\\x", escape_json);
    buf_putc(out, '"');
}

/* Semicolons and outer spaces are quoted for the readers that would split or trim there. */
static bool needs_quotes(const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if ((uint8_t)text[i] < 0x20 || text[i] == ',' || text[i] == '"' || text[i] == ';')
            return true;
    return len && (text[0] == ' ' || text[len - 1] == ' ');
}

void text_put_csv(struct buf *out, const char *text, size_t len)
{
    bool quoted = needs_quotes(text, len);
    if (quoted)
        buf_putc(out, '"');
    if (len && text[0] && strchr("=+-@'", text[0]))
        buf_putc(out, '\'');
    put_escaped(out, text, len, "\\x", escape_csv);
    if (quoted)
        buf_putc(out, '"');
}

void text_put_printable(struct buf *out, const char *text, size_t len)
{
    put_escaped(out, text, len, "\\x", escape_terminal);
}
