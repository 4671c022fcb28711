/* The strings that take care: with escapes, with faults, or longer than the window. */
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "ctl/import/tokenizer.h"
#include "ctl/input/unicode.h"

enum {
    ESCAPE_SIZE = 6 /* \uXXXX */
};

static void copy(struct tokenizer *tokenizer, size_t len)
{
    clip_put(&tokenizer->string, tokenizer->input->at, len);
    tokenizer->input->at += len;
}

static bool parse_unit(const char *at, uint32_t *unit)
{
    char digits[ESCAPE_SIZE - 1] = "";
    if (at[0] != '\\' || at[1] != 'u')
        return false;
    for (size_t i = 2; i < ESCAPE_SIZE; i++) {
        if (!isxdigit((uint8_t)at[i]))
            return false;
        digits[i - 2] = at[i];
    }
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

/* Returns false, having read nothing, if JSON has no such escape. */
static bool read_escape(struct tokenizer *tokenizer)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    struct input *input = tokenizer->input;
    const char *letter = input->at[1] ? strchr(letters, input->at[1]) : NULL;
    uint32_t unit;
    uint32_t low;

    if (letter) {
        clip_put(&tokenizer->string, &meanings[letter - letters], 1);
        input->at += 2;
        return true;
    }
    if (!parse_unit(input->at, &unit))
        return false;
    input->at += ESCAPE_SIZE;
    if (utf16_is_high(unit) && parse_unit(input->at, &low) && utf16_is_low(low)) {
        unit = utf16_join(unit, low);
        input->at += ESCAPE_SIZE;
    }
    char bytes[UTF8_MAX_SIZE];
    clip_put(&tokenizer->string, bytes, utf8_write(bytes, unit));
    return true;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* The next quote on the line, or NULL. */
static const char *next_quote(const char *quote)
{
    const char *next = quote + 1 + strcspn(quote + 1, "\"\n");
    return *next == '"' ? next : NULL;
}

/* A quote that stands where a key or a value could begin is no partner: taking it for one would
 * hide a lost comma, and swallow the members after it. */
static const char *partner_of(const char *quote)
{
    const char *partner = next_quote(quote);
    if (!partner || partner == quote + 1)
        return partner;
    const char *before = partner - 1;
    while (*before == ' ' || *before == '\t')
        before--;
    return before == quote || strchr(",:{[", *before) ? NULL : partner;
}

/* How far it is from this quote to the one that ends the string. It is 0 unless the writer forgot
 * to escape quotes, as in "call("x")": they then come in pairs, and the end is on the same line. */
static size_t distance_to_end(const char *first)
{
    const char *quote = first;
    while (!strchr(",}]\r\n", *skip_blanks(quote + 1))) {
        const char *partner = partner_of(quote);
        quote = partner ? next_quote(partner) : NULL;
        if (!quote || quote - first >= TOKENIZER_LOOKAHEAD / 2)
            return 0;
    }
    return (size_t)(quote - first);
}

/* Copies a control character, a character beyond ASCII, or a byte that is neither. */
static void read_unusual(struct tokenizer *tokenizer)
{
    const struct input *input = tokenizer->input;
    size_t left = (size_t)(input->end - input->at);
    uint32_t code_point = 0;
    size_t size = text_decode(input->at, left, &code_point);

    if (size == 0 && left >= UTF8_MAX_SIZE)
        tokenizer_note_repair(tokenizer, REPAIR_NOT_UTF8);
    else if (size && code_point < ' ')
        tokenizer_note_repair(tokenizer, REPAIR_CONTROL_CHARACTER);
    copy(tokenizer, size ? size : 1);
}

enum token tokenizer_read_string(struct tokenizer *tokenizer, enum token kind)
{
    struct input *input = tokenizer->input;
    bool is_path = false; /* after one lone backslash, the \n in \new is no escape either */

    clip_clear(&tokenizer->string);
    for (;;) {
        if (input_need(input, TOKENIZER_LOOKAHEAD) == 0)
            return tokenizer_fail(tokenizer, -ENODATA, "the file ends early, inside a string");

        size_t plain = (size_t)(tokenizer_plain_end(input->at) - input->at);
        if (plain) {
            copy(tokenizer, plain);
        } else if (*input->at == '"') {
            size_t inner = kind == TOKEN_STRING ? distance_to_end(input->at) : 0;
            if (inner)
                tokenizer_note_repair(tokenizer, REPAIR_INNER_QUOTES);
            copy(tokenizer, inner);
            break;
        } else if (*input->at != '\\') {
            read_unusual(tokenizer);
        } else if (is_path || !read_escape(tokenizer)) {
            if (!is_path)
                tokenizer_note_repair(tokenizer, REPAIR_LONE_BACKSLASH);
            is_path = true;
            copy(tokenizer, 1);
        }
    }
    input->at++;
    if (clip_finish(&tokenizer->string) < 0)
        return tokenizer_fail(tokenizer, -ENOMEM, "out of memory");
    tokenizer->text = tokenizer->string.text.data;
    tokenizer->len = tokenizer->string.text.len;
    return kind;
}
