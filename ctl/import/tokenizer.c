#include "ctl/import/tokenizer.h"

#include <inttypes.h>
#include <strings.h>

#include "base/array.h"

static const char *const repair_names[REPAIR_KINDS] = {
    [REPAIR_DECIMAL_COMMA] = "read a decimal comma as a decimal point",
    [REPAIR_LONE_BACKSLASH] = "kept a lone backslash, as in a Windows path",
    [REPAIR_CONTROL_CHARACTER] = "kept a raw control character in a string",
    [REPAIR_NOT_UTF8] = "spelled a byte that is not UTF-8 as \\xNN",
    [REPAIR_INNER_QUOTES] = "kept unescaped quotes inside a string",
    [REPAIR_NOT_FINITE] = "passed over a NaN or an infinity",
    [REPAIR_MISSING_VALUE] = "read a missing value as null",
    [REPAIR_TRAILING_COMMA] = "dropped a comma before a closing bracket",
};

void tokenizer_init(struct tokenizer *tokenizer, struct input *input, struct error *error)
{
    *tokenizer = (struct tokenizer){.input = input, .error = error, .text = ""};
}

void tokenizer_free(struct tokenizer *tokenizer)
{
    buf_free(&tokenizer->string.text);
}

enum token tokenizer_fail(struct tokenizer *tokenizer, int status, const char *cause)
{
    if (tokenizer->status == 0) {
        tokenizer->status = error_set(tokenizer->error, status, "%s", cause);
        input_locate(tokenizer->input, tokenizer->error);
    }
    return TOKEN_FAILED;
}

void tokenizer_note_repair(struct tokenizer *tokenizer, enum repair repair)
{
    if (tokenizer->repairs[repair].count++)
        return;
    error_format(&tokenizer->repairs[repair].first, "invalid JSON: %s", repair_names[repair]);
    input_locate(tokenizer->input, &tokenizer->repairs[repair].first);
}

void tokenizer_report(const struct tokenizer *tokenizer, struct buf *notes)
{
    for (size_t i = 0; i < REPAIR_KINDS; i++) {
        uint64_t count = tokenizer->repairs[i].count;
        if (count)
            buf_puts(notes, tokenizer->repairs[i].first.text);
        if (count > 1)
            buf_printf(notes, " (and %" PRIu64 " more)", count - 1);
        if (count)
            buf_putc(notes, '\n');
    }
}

static inline bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static enum token unexpected(struct tokenizer *tokenizer, const char *expected)
{
    struct input *input = tokenizer->input;
    uint8_t found = (uint8_t)*input->at;
    struct error cause;

    if (input->at == input->end) {
        while (input->at > input->start && is_space(input->at[-1]))
            input->at--;
        return tokenizer_fail(tokenizer, -ENODATA, "the file ends early");
    }
    if (found > ' ' && found < 0x7f)
        error_format(&cause, "invalid JSON: expected %s, found '%c'", expected, found);
    else
        error_format(&cause, "invalid JSON: expected %s, found the byte 0x%02x", expected, found);
    return tokenizer_fail(tokenizer, -EBADMSG, cause.text);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_word(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '+' ||
           c == '.';
}

static char peek_past_refills(struct input *input)
{
    while (input_need(input, TOKENIZER_LOOKAHEAD) && is_space(*input->at))
        input->at++;
    return *input->at;
}

/* The first byte of the next token, or 0 at the end. */
static inline char peek(struct input *input)
{
    char *at = input->at;
    while (is_space(*at))
        at++;
    input->at = at;
    if (input->end - at < TOKENIZER_LOOKAHEAD)
        return peek_past_refills(input);
    return *at;
}

/* Makes the bytes up to `end` the token's text. */
static inline enum token take(struct tokenizer *tokenizer, char *end, enum token kind)
{
    tokenizer->text = tokenizer->input->at;
    tokenizer->len = (size_t)(end - tokenizer->input->at);
    tokenizer->input->at = end;
    return kind;
}

/* Most strings are plain ASCII with a separator right after them, and are not even copied. */
static inline enum token read_string(struct tokenizer *tokenizer, enum token kind)
{
    char *end = tokenizer_plain_end(++tokenizer->input->at);
    if (*end != '"' || (kind == TOKEN_STRING && end[1] != ',' && end[1] != '}'))
        return tokenizer_read_string(tokenizer, kind);
    take(tokenizer, end, kind);
    tokenizer->input->at++;
    return kind;
}

static enum token read_word(struct tokenizer *tokenizer)
{
    static const struct {
        const char *text;
        enum token kind;
    } words[] = {
        {"true", TOKEN_BOOLEAN}, {"false", TOKEN_BOOLEAN},   {"null", TOKEN_NULL},
        {"nan", TOKEN_NUMBER},   {"-nan", TOKEN_NUMBER},     {"inf", TOKEN_NUMBER},
        {"-inf", TOKEN_NUMBER},  {"infinity", TOKEN_NUMBER}, {"-infinity", TOKEN_NUMBER},
    };
    struct input *input = tokenizer->input;
    size_t len = 0;

    while (len < TOKENIZER_LOOKAHEAD && is_word(input->at[len]))
        len++;
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (len != strlen(words[i].text) || strncasecmp(input->at, words[i].text, len) != 0)
            continue;
        if (words[i].kind == TOKEN_NUMBER)
            tokenizer_note_repair(tokenizer, REPAIR_NOT_FINITE);
        return take(tokenizer, input->at + len, words[i].kind);
    }
    if (len == TOKENIZER_LOOKAHEAD)
        return tokenizer_fail(tokenizer, -EBADMSG, "a number or word is longer than 4,095 bytes");
    if (tokenizer->depth > 0 && input->at + len == input->end)
        input->at = input->end;
    return unexpected(tokenizer, "a value");
}

static inline char *skip_digits(char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static inline enum token read_number(struct tokenizer *tokenizer)
{
    char *first = tokenizer->input->at;
    char *at = first + (*first == '-');
    if (!is_digit(*at))
        return read_word(tokenizer);
    at = skip_digits(at);

    /* In an object a key follows a comma, so there a digit leaves no doubt. */
    if (*at == ',' && is_digit(at[1]) && tokenizer->closer[tokenizer->depth] == '}') {
        tokenizer_note_repair(tokenizer, REPAIR_DECIMAL_COMMA);
        *at = '.';
    }
    if (*at == '.' && is_digit(at[1]))
        at = skip_digits(at + 1);
    if ((*at | 0x20) == 'e') {
        char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        at = is_digit(*exponent) ? skip_digits(exponent) : at;
    }
    if (is_word(*at) || at - first >= TOKENIZER_LOOKAHEAD)
        return read_word(tokenizer);
    return take(tokenizer, at, TOKEN_NUMBER);
}

static inline enum token open_container(struct tokenizer *tokenizer, char closer, enum token kind)
{
    if (tokenizer->depth == TOKENIZER_DEPTH_MAX)
        return tokenizer_fail(tokenizer, -EBADMSG, "the JSON is nested more than 4,096 deep");
    tokenizer->closer[++tokenizer->depth] = closer;
    tokenizer->expect = EXPECT_ITEM;
    tokenizer->input->at++;
    return kind;
}

static inline enum token close_container(struct tokenizer *tokenizer)
{
    tokenizer->depth--;
    tokenizer->expect = EXPECT_COMMA;
    tokenizer->input->at++;
    return TOKEN_CLOSE;
}

static inline enum token read_value(struct tokenizer *tokenizer, char first)
{
    tokenizer->expect = EXPECT_COMMA;
    if (first == '"')
        return read_string(tokenizer, TOKEN_STRING);
    if (first == '{')
        return open_container(tokenizer, '}', TOKEN_OBJECT);
    if (first == '[')
        return open_container(tokenizer, ']', TOKEN_ARRAY);
    return read_number(tokenizer);
}

enum token tokenizer_next(struct tokenizer *tokenizer)
{
    if (tokenizer->status < 0)
        return TOKEN_FAILED;
    struct input *input = tokenizer->input;
    char closer = tokenizer->closer[tokenizer->depth];
    char next = peek(input);

    if (tokenizer->expect == EXPECT_COLON) {
        if (next != ':')
            return unexpected(tokenizer, "':'");
        input->at++;
        next = peek(input);
        if (next == ',' || next == '}') {
            tokenizer_note_repair(tokenizer, REPAIR_MISSING_VALUE);
            tokenizer->expect = EXPECT_COMMA;
            return TOKEN_NULL;
        }
    } else if (!closer) {
        if (input->at == input->end)
            return TOKEN_END;
    } else {
        if (tokenizer->expect == EXPECT_COMMA && next != closer) {
            if (next != ',')
                return unexpected(tokenizer, closer == '}' ? "',' or '}'" : "',' or ']'");
            input->at++;
            next = peek(input);
            if (next == closer)
                tokenizer_note_repair(tokenizer, REPAIR_TRAILING_COMMA);
        }
        if (next == closer)
            return close_container(tokenizer);
        if (closer == '}') {
            tokenizer->expect = EXPECT_COLON;
            return next == '"' ? read_string(tokenizer, TOKEN_KEY) : unexpected(tokenizer, "a key");
        }
    }
    return read_value(tokenizer, next);
}

bool tokenizer_at_end(struct tokenizer *tokenizer)
{
    peek(tokenizer->input);
    return tokenizer->input->at == tokenizer->input->end;
}

void tokenizer_leave(struct tokenizer *tokenizer)
{
    size_t depth = tokenizer->depth;
    while (tokenizer->depth >= depth && tokenizer_next(tokenizer) > TOKEN_END)
        continue;
}

void tokenizer_skip(struct tokenizer *tokenizer, enum token first)
{
    if (first == TOKEN_OBJECT || first == TOKEN_ARRAY)
        tokenizer_leave(tokenizer);
}

bool tokenizer_enter(struct tokenizer *tokenizer, enum token kind)
{
    enum token token = tokenizer_next(tokenizer);
    if (token != kind)
        tokenizer_skip(tokenizer, token);
    return token == kind;
}
