#include "ctl/import/numeral.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"

#define DIGITS "0123456789"

/* In a trimmed numeral, every separator that can only group digits has become this one. */
#define GAP '_'

static bool is_blank_word(const char *text)
{
    static const char *const words[] = {"",     "null", "none", "nil",    "na",    "n/a",
                                        "#n/a", "-",    "--",   "\u2013", "\u2014"};
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

/* The size of the space or apostrophe that the text starts with, or 0. */
static size_t gap_size(const char *text)
{
    static const char *const gaps[] = {" ", "\t", "'", "\u00a0", "\u2009", "\u202f", "\u2019"};
    for (size_t i = 0; i < ARRAY_LEN(gaps); i++)
        if (strncmp(text, gaps[i], strlen(gaps[i])) == 0)
            return strlen(gaps[i]);
    return 0;
}

/* Also takes off what keeps a spreadsheet from rounding a long number: '123 and ="123". */
static bool trim(const char *text, char out[NUMERAL_SIZE])
{
    size_t len = 0;

    if (strncmp(text, "=\"", 2) == 0)
        text += 2;
    while (*text && strcmp(text, "\"") != 0) {
        size_t gap = gap_size(text);
        if (len == NUMERAL_SIZE - sizeof("e-2"))
            return false;
        if (!gap)
            out[len++] = *text;
        else if (len)
            out[len++] = GAP;
        text += gap ? gap : 1;
    }
    while (len && out[len - 1] == GAP)
        len--;
    out[len] = '\0';
    return true;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

static char learn(struct numeral_style *style, char mark)
{
    style->saw_point |= mark == '.';
    style->saw_comma |= mark == ',';
    return mark;
}

/* The decimal mark of a numeral such as 1,234, or 0 if nothing tells. */
static char resolve(struct numeral_style *style, enum field_kind kind, const char *mark)
{
    if (kind == KIND_FRACTION)
        return learn(style, *mark);
    if (style->saw_point != style->saw_comma)
        return style->saw_point ? '.' : ',';
    if (kind == KIND_INTEGER && strcmp(mark + 1, "000") != 0)
        return other_mark(*mark);

    bool as_expected = (*mark == style->custom) == (kind == KIND_REAL);
    if (as_expected && !style->saw_point)
        return style->custom;
    return 0;
}

/* The decimal mark, whether or not the numeral has one; 0 if it is ambiguous. */
static char decimal_mark(struct numeral_style *style, enum field_kind kind, const char *digits)
{
    const char *last = NULL;
    size_t marks = 0;
    for (const char *at = digits; (at = strpbrk(at, ".,")); at++, marks++)
        last = at;
    if (!last)
        return '.';
    if (marks > 1)
        return learn(style, (char)(strchr(digits, *last) == last ? *last : other_mark(*last)));

    size_t before = (size_t)(last - digits);
    bool could_group = before >= 1 && before <= 3 && digits[0] != '0' && strlen(last + 1) == 3 &&
                       strspn(last + 1, DIGITS) == 3;
    if (could_group)
        return resolve(style, kind, last);
    return learn(style, *last);
}

/* Drops the separators, if they stand where they can: before groups of three, or of two and then
 * three as in India. */
static bool ungroup(char *digits, char mark)
{
    char *in = digits + strspn(digits, DIGITS);
    char *out = in;
    size_t group = 3;

    while (*in == GAP || *in == other_mark(mark)) {
        group = strspn(++in, DIGITS);
        if (out == digits || group < 2 || group > 3)
            return false;
        memmove(out, in, group);
        out += group;
        in += group;
    }
    if (*in == mark)
        *in = '.';
    memmove(out, in, strlen(in) + 1);
    return group == 3;
}

static bool strip_percent(char *text)
{
    size_t len = strlen(text);
    if (len < 2 || text[len - 1] != '%')
        return false;
    text[len - 1 - (text[len - 2] == GAP)] = '\0';
    return true;
}

enum numeral_result numeral_read(struct numeral_style *style, enum field_kind kind,
                                 const char *text, char plain[NUMERAL_SIZE])
{
    size_t digits_only = strspn(text, DIGITS);
    if (digits_only && digits_only < NUMERAL_SIZE && !text[digits_only]) {
        memcpy(plain, text, digits_only + 1);
        return NUMERAL_PLAIN;
    }

    if (!trim(text, plain))
        return NUMERAL_OTHER;
    if (is_blank_word(plain))
        return NUMERAL_BLANK;
    bool is_percent = kind == KIND_FRACTION && strip_percent(plain);
    char *digits = plain + (plain[0] == '+' || plain[0] == '-');
    if (digits[strspn(digits, DIGITS ".,_eE+-")])
        return NUMERAL_OTHER;

    char mark = decimal_mark(style, kind, digits);
    if (!mark)
        return NUMERAL_AMBIGUOUS;
    if (!ungroup(digits, mark))
        return NUMERAL_OTHER;
    if (is_percent)
        memcpy(plain + strlen(plain), "e-2", sizeof("e-2"));
    return NUMERAL_PLAIN;
}
