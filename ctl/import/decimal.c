#include "ctl/import/decimal.h"

#include <errno.h>

#include "base/arith.h"

enum {
    EXPONENT_MAX = 1 << 30 /* beyond any count of digits, and far from overflow */
};

struct digits {
    const char *at;
    int64_t count;
};

static struct digits take_digits(const char **at, const char *end)
{
    const char *first = *at;
    while (*at < end && **at >= '0' && **at <= '9')
        (*at)++;
    return (struct digits){first, *at - first};
}

static bool take_either(const char **at, const char *end, char one, char other)
{
    bool found = *at < end && (**at == one || **at == other);
    *at += found;
    return found;
}

/* Whether it is a minus. */
static bool take_sign(const char **at, const char *end)
{
    return take_either(at, end, '-', '+') && (*at)[-1] == '-';
}

static int take_exponent(const char **at, const char *end, int64_t *exponent)
{
    *exponent = 0;
    if (!take_either(at, end, 'e', 'E'))
        return 0;
    bool negative = take_sign(at, end);
    struct digits digits = take_digits(at, end);
    for (int64_t i = 0; i < digits.count; i++)
        *exponent = min_i64(*exponent * 10 + (digits.at[i] - '0'), EXPONENT_MAX);
    if (negative)
        *exponent = -*exponent;
    return digits.count ? 0 : -EINVAL;
}

static bool append_digit(uint64_t *value, unsigned digit)
{
    return !__builtin_mul_overflow(*value, 10U, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

/* `point` is how many of the digits stand before the point in the result. */
static int combine(struct digits whole, struct digits fraction, int64_t point, struct decimal *out)
{
    int64_t count = whole.count + fraction.count;
    for (int64_t i = 0; i < count; i++) {
        unsigned digit =
            (unsigned)(i < whole.count ? whole.at[i] : fraction.at[i - whole.count]) - '0';
        if (i < point) {
            if (!append_digit(&out->magnitude, digit))
                return -ERANGE;
            continue;
        }
        out->rounded |= digit != 0;
        if (i == point && digit >= 5 && ++out->magnitude == 0)
            return -ERANGE;
    }
    for (int64_t i = count; i < point && out->magnitude; i++)
        if (!append_digit(&out->magnitude, 0))
            return -ERANGE;
    return 0;
}

int decimal_parse(const char *text, size_t len, int scale, struct decimal *out)
{
    const char *end = text + len;
    bool negative = take_sign(&text, end);
    struct digits whole = take_digits(&text, end);
    struct digits fraction = {text, 0};
    int64_t exponent;

    if (take_either(&text, end, '.', '.'))
        fraction = take_digits(&text, end);
    if (take_exponent(&text, end, &exponent) < 0 || text != end || !(whole.count + fraction.count))
        return -EINVAL;

    *out = (struct decimal){.padded = exponent > fraction.count};
    int rc = combine(whole, fraction, whole.count + exponent + scale, out);
    out->negative = negative && out->magnitude;
    return rc;
}

int decimal_parse_i64(const char *text, size_t len, int scale, int64_t *out)
{
    struct decimal number;
    int rc = decimal_parse(text, len, scale, &number);
    if (rc < 0)
        return rc;
    if (number.magnitude > INT64_MAX)
        return -ERANGE;
    *out = number.negative ? -(int64_t)number.magnitude : (int64_t)number.magnitude;
    return 0;
}
