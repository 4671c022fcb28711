#include "daemon/export/value.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    LIMB_BASE = 1000000000,
    LIMBS = 7, /* six factors of 32 bits have at most 58 digits */
};

static void put_threads(struct buf *out, const struct shape *shape)
{
    uint64_t limbs[LIMBS] = {1};
    for (size_t i = 0; i < 6; i++) {
        uint64_t factor = i < 3 ? shape->grid[i] : shape->block[i - 3];
        uint64_t carry = 0;
        for (size_t limb = 0; limb < LIMBS; limb++) {
            carry += limbs[limb] * factor;
            limbs[limb] = carry % LIMB_BASE;
            carry /= LIMB_BASE;
        }
    }

    size_t top = LIMBS - 1;
    while (top > 0 && limbs[top] == 0)
        top--;
    buf_put_u64(out, limbs[top]);
    while (top-- > 0)
        buf_printf(out, "%09" PRIu64, limbs[top]);
}

static bool exceeds_int64(struct value value)
{
    if (value.type != VALUE_THREADS)
        return value.type == VALUE_INTEGER && value.integer > INT64_MAX;

    int64_t threads = 1;
    for (size_t i = 0; i < 3; i++)
        if (__builtin_mul_overflow(threads, value.shape->grid[i], &threads) ||
            __builtin_mul_overflow(threads, value.shape->block[i], &threads))
            return true;
    return false;
}

void value_put_csv(struct buf *out, struct value value)
{
    switch (value.type) {
    case VALUE_UNKNOWN:
        break;
    case VALUE_BOOL:
        buf_puts(out, value.flag ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buf_put_u64(out, value.integer);
        break;
    case VALUE_MILLIONTHS:
        buf_put_fixed(out, (int64_t)value.integer, 6);
        break;
    case VALUE_FRACTION:
        buf_put_double(out, value.fraction);
        break;
    case VALUE_TEXT:
        text_put_csv(out, value.text, strlen(value.text));
        break;
    case VALUE_DIMENSIONS:
        for (size_t i = 0; i < 3; i++) {
            buf_puts(out, i ? "," : "");
            buf_put_u64(out, value.dimensions[i]);
        }
        break;
    case VALUE_THREADS:
        put_threads(out, value.shape);
        break;
    }
}

/* Numbers and truth values are spelled as in CSV. */
void value_put_json(struct buf *out, struct value value)
{
    if (value.type == VALUE_UNKNOWN) {
        buf_puts(out, "null");
    } else if (value.type == VALUE_TEXT) {
        text_put_json(out, value.text, strlen(value.text));
    } else if (value.type == VALUE_DIMENSIONS) {
        buf_putc(out, '[');
        value_put_csv(out, value);
        buf_putc(out, ']');
    } else {
        value_put_csv(out, value);
    }
}

void value_put_json_int64(struct buf *out, struct value value)
{
    const char *quote = exceeds_int64(value) ? "\"" : "";
    buf_puts(out, quote);
    value_put_json(out, value);
    buf_puts(out, quote);
}
