#include "gpu/ptx/lexer.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static char peek(const struct ptx_lexer *lexer, size_t ahead)
{
    if ((size_t)(lexer->end - lexer->at) <= ahead)
        return '\0';
    return lexer->at[ahead];
}

static struct ptx_token bad(struct ptx_lexer *lexer, int32_t line, const char *why)
{
    lexer->at = lexer->end;
    return (struct ptx_token){PTX_TOKEN_BAD, why, strlen(why), line, 0};
}

static void advance(struct ptx_lexer *lexer)
{
    char c = *lexer->at++;
    if ((c == '\n' || (c == '\r' && peek(lexer, 0) != '\n')) && lexer->line < INT32_MAX)
        lexer->line++;
}

static bool skip_comment(struct ptx_lexer *lexer)
{
    for (lexer->at += 2; lexer->at < lexer->end; advance(lexer)) {
        if (lexer->at[0] == '*' && peek(lexer, 1) == '/') {
            lexer->at += 2;
            return true;
        }
    }
    return false;
}

/* @@DWARF lines are how PTX before 2.0 held debug data. NVRTC ends its text with a NUL. */
static bool skip_space(struct ptx_lexer *lexer)
{
    while (lexer->at < lexer->end) {
        char c = *lexer->at;
        char next = peek(lexer, 1);
        if (c == '#' || (c == '/' && next == '/') || (c == '@' && next == '@')) {
            while (lexer->at < lexer->end && !is_one_of(*lexer->at, "\r\n"))
                lexer->at++;
        } else if (c == '/' && next == '*') {
            if (!skip_comment(lexer))
                return false;
        } else if (is_one_of(c, " \t\r\n\v\f") || (c == '\0' && is_one_of(next, "\r\n")) ||
                   (c == '\0' && lexer->at + 1 == lexer->end)) {
            advance(lexer);
        } else {
            break;
        }
    }
    return true;
}

static void skip_word(struct ptx_lexer *lexer, bool qualified)
{
    for (;;) {
        if (is_word(peek(lexer, 0)))
            lexer->at++;
        else if (qualified && peek(lexer, 0) == ':' && peek(lexer, 1) == ':')
            lexer->at += 2;
        else
            return;
    }
}

static bool read_integer(const char *text, size_t len, int64_t *value)
{
    uint64_t base = text[0] == '0' ? 8 : 10;
    uint64_t sum = 0;
    size_t i = 0;
    len -= is_one_of(text[len - 1], "uU");
    if (len > 2 && text[0] == '0' && is_one_of(text[1], "xXbB")) {
        base = is_one_of(text[1], "xX") ? 16 : 2;
        i = 2;
    }
    for (; i < len; i++) {
        uint64_t digit =
            is_digit(text[i]) ? (uint64_t)(text[i] - '0') : (uint64_t)((text[i] | ' ') - 'a') + 10;
        if (digit >= base || !is_word(text[i]) || text[i] == '$' ||
            __builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = (int64_t)sum;
    return true;
}

static struct ptx_token lex_number(struct ptx_lexer *lexer, struct ptx_token token)
{
    bool prefixed = peek(lexer, 0) == '0' && is_one_of(peek(lexer, 1), "xXfFdD");
    bool real = prefixed && !is_one_of(peek(lexer, 1), "xX");
    skip_word(lexer, false);
    if (!prefixed && peek(lexer, 0) == '.') {
        real = true;
        lexer->at++;
        skip_word(lexer, false);
    }
    if (!prefixed && is_one_of(lexer->at[-1], "eE") && is_one_of(peek(lexer, 0), "+-")) {
        lexer->at++;
        skip_word(lexer, false);
    }
    token.len = (size_t)(lexer->at - token.text);
    real |= !prefixed && (memchr(token.text, 'e', token.len) || memchr(token.text, 'E', token.len));
    token.kind = real ? PTX_TOKEN_FLOAT : PTX_TOKEN_INTEGER;
    if (!real && !read_integer(token.text, token.len, &token.value))
        return bad(lexer, token.line, "a number that is malformed or does not fit 64 bits");
    return token;
}

static struct ptx_token lex_string(struct ptx_lexer *lexer, struct ptx_token token)
{
    token.kind = PTX_TOKEN_STRING;
    token.text = ++lexer->at;
    while (peek(lexer, 0) && !is_one_of(*lexer->at, "\"\n"))
        lexer->at += *lexer->at == '\\' && is_one_of(peek(lexer, 1), "\\\"") ? 2 : 1;
    if (peek(lexer, 0) != '"')
        return bad(lexer, token.line, "a string that is not closed");
    token.len = (size_t)(lexer->at++ - token.text);
    return token;
}

struct ptx_token ptx_lex(struct ptx_lexer *lexer)
{
    if (!skip_space(lexer))
        return bad(lexer, lexer->line, "the end of the file inside a comment");
    struct ptx_token token = {PTX_TOKEN_END, lexer->at, 0, lexer->line, 0};
    if (lexer->at == lexer->end)
        return token;

    char c = *lexer->at;
    if (is_digit(c))
        return lex_number(lexer, token);
    if (c == '"')
        return lex_string(lexer, token);

    lexer->at++;
    if (c == '.' && is_word(peek(lexer, 0))) {
        token.kind = PTX_TOKEN_DOTTED;
        token.text++;
        skip_word(lexer, true);
    } else if (is_word(c) || (c == '%' && is_word(peek(lexer, 0)))) {
        token.kind = PTX_TOKEN_NAME;
        skip_word(lexer, false);
    } else if (is_one_of(c, ",;:()[]{}<>+-*/%!~&|^?=@.")) {
        token.kind = PTX_TOKEN_SIGN;
    } else {
        return bad(lexer, token.line, "a byte that has no place in PTX");
    }
    token.len = (size_t)(lexer->at - token.text);
    return token;
}
