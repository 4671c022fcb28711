#include "ctl/diff/spelling.h"

#include <ctype.h>

#include "base/array.h"

#define DIGITS "0123456789"

/* The first that fits is taken. One that starts with a letter has to be a whole word. */
static const struct {
    const char *from;
    const char *to;
} synonyms[] = {
    {"(anonymous namespace)", "?"},
    {"<unnamed>", "?"},
    {"false", "0"},
    {"true", "1"},
    {"const", ""}, /* it stands before a type or after it */
    {"void", ""},  /* a return type, which some leave out */
    {"[lambda", "{lambda"},
    {" (instance ", "#"},
    {" [clone .kd]", ""},
    {" ", ""},
};

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static size_t word_length(const char *text)
{
    size_t len = 0;
    while (is_in_word(text[len]))
        len++;
    return len;
}

/* The length of the "(int)" in "(int)128", or 0. */
static size_t cast_length(const char *text)
{
    if (*text != '(')
        return 0;
    size_t len = 1 + strcspn(text + 1, "()");
    bool is_cast =
        text[len] == ')' && (isdigit((unsigned char)text[len + 1]) || text[len + 1] == '-');
    return is_cast ? len + 1 : 0;
}

static size_t put_synonym(struct buf *out, const char *text)
{
    for (size_t i = 0; i < ARRAY_LEN(synonyms); i++) {
        size_t len = strlen(synonyms[i].from);
        if (strncmp(text, synonyms[i].from, len) != 0 ||
            (is_in_word(text[len - 1]) && is_in_word(text[len])))
            continue;
        buf_puts(out, synonyms[i].to);
        if (*synonyms[i].to != '#')
            return len;

        /* "(instance 3)]" ends a lambda as "#3}" does. */
        size_t digits = strspn(text + len, DIGITS);
        buf_put(out, text + len, digits);
        buf_putc(out, '}');
        return len + digits + (strncmp(text + len + digits, ")]", 2) == 0 ? 2 : 0);
    }
    return 0;
}

/* A number loses the suffix that gives its type. */
static size_t put_word(struct buf *out, const char *text)
{
    size_t len = word_length(text);
    size_t digits = strspn(text, DIGITS);
    bool is_number = digits > 0 && digits + strspn(text + digits, "ulUL") == len;
    buf_put(out, text, is_number ? digits : len);
    return len;
}

static size_t parentheses_length(const char *text)
{
    size_t len = 0;
    for (size_t depth = 0; text[len] && (len == 0 || depth > 0); len++)
        depth = depth + (text[len] == '(') - (text[len] == ')');
    return len;
}

/* Returns how much of the text it has dealt with. */
static size_t put_token(struct buf *out, const char *text, bool after_template)
{
    size_t len = put_synonym(out, text);
    if (len == 0)
        len = cast_length(text);
    if (len > 0)
        return len;

    /* NVIDIA writes a template's parameters as T1 and T2, and the others as the types that those
     * stand for. The template's arguments have said what they are. */
    if (*text == '(' && after_template)
        return parentheses_length(text);
    if (strcmp(text, ".kd") == 0) /* AMD's kernel descriptor */
        return strlen(text);
    if (is_in_word(*text))
        return put_word(out, text);
    buf_putc(out, *text);
    return 1;
}

void spelling_put_key(struct buf *out, const char *name)
{
    for (const char *at = name; *at;)
        at += put_token(out, at, at > name && at[-1] == '>');
}
