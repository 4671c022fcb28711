#include "base/parse.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static int read_digits(const char *text, size_t len, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < len; i++)
        if (__builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, (unsigned)(text[i] - '0'), &sum))
            return -ERANGE;
    *value = sum;
    return 0;
}

int parse_u64(const char *text, uint64_t *value)
{
    size_t len = count_digits(text);
    return len && !text[len] ? read_digits(text, len, value) : -EINVAL;
}

int parse_i64(const char *text, int64_t *value)
{
    bool negative = *text == '-';
    uint64_t magnitude;
    int rc = parse_u64(text + (negative || *text == '+'), &magnitude);
    if (rc < 0)
        return rc;
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return -ERANGE;
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return 0;
}

/* How many bytes the suffix stands for, or 0 if it is not a unit. */
static uint64_t read_unit(const char *text)
{
    static const char letters[] = "KkMmGgTt";
    const char *letter = *text ? strchr(letters, *text) : NULL;
    uint64_t unit = 1;
    if (letter) {
        unit <<= 10 * ((letter - letters) / 2 + 1);
        text++;
        text += *text == 'i' || *text == 'I';
    }
    text += *text == 'B' || *text == 'b';
    return *text ? 0 : unit;
}

/* From the last digit to the first, which is exact however many there are. */
static uint64_t fraction_of(uint64_t unit, const char *digits, size_t len)
{
    uint64_t bytes = 0;
    while (len--)
        bytes = (bytes + (uint64_t)(digits[len] - '0') * unit) / 10;
    return bytes;
}

int parse_size(const char *text, uint64_t *value)
{
    size_t whole_len = count_digits(text);
    bool has_point = text[whole_len] == '.';
    const char *fraction = text + whole_len + has_point;
    size_t fraction_len = count_digits(fraction);
    uint64_t unit = read_unit(fraction + fraction_len);
    if (!whole_len || !unit || (has_point && (!fraction_len || unit == 1)))
        return -EINVAL;

    uint64_t bytes;
    if (read_digits(text, whole_len, &bytes) < 0 || __builtin_mul_overflow(bytes, unit, &bytes))
        return -ERANGE;
    *value = bytes + fraction_of(unit, fraction, fraction_len);
    return 0;
}
