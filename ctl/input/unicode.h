/* From UTF-16, which JSON escapes and Windows files use, to UTF-8. */
#ifndef CTL_INPUT_UNICODE_H
#define CTL_INPUT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    UTF8_MAX_SIZE = 4
};

static inline bool utf16_is_high(uint32_t unit)
{
    return (unit & 0xfc00) == 0xd800;
}

static inline bool utf16_is_low(uint32_t unit)
{
    return (unit & 0xfc00) == 0xdc00;
}

static inline uint32_t utf16_join(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

/* Returns the size. Half a surrogate pair becomes three bytes that are not valid UTF-8, which keeps
 * different texts different. */
static inline size_t utf8_write(char *out, uint32_t code_point)
{
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;

    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3f));
    out[0] = (char)(lead[size] | code_point);
    return size;
}

#endif
