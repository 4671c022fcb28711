/* Reading binary data that may be cut short, and variable-length integers. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "kstat's formats are little-endian");

enum {
    VARINT_MAX_SIZE = 10
};

/* A read past the end sets `failed` and gives zeros, so a decoder checks once, at the end. */
struct bytes {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct bytes bytes_over(const void *data, size_t len)
{
    return (struct bytes){.at = data, .left = len};
}

/* Steps over `len` bytes and returns where they are, or NULL. */
static inline const uint8_t *bytes_take(struct bytes *in, size_t len)
{
    if (len > in->left || !in->at) {
        in->left = 0;
        in->failed = true;
        return NULL;
    }
    const uint8_t *taken = in->at;
    in->at += len;
    in->left -= len;
    return taken;
}

static inline void bytes_read(struct bytes *in, void *out, size_t len)
{
    const uint8_t *taken = bytes_take(in, len);
    if (taken)
        memcpy(out, taken, len);
    else
        memset(out, 0, len);
}

/* Seven bits a byte, lowest first; the top bit says that more follow. */
static inline uint64_t bytes_varint(struct bytes *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->left; shift += 7) {
        uint8_t byte = *in->at++;
        in->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->failed = true;
    return 0;
}

/* Writes at most VARINT_MAX_SIZE bytes and returns their end. */
static inline uint8_t *varint_write(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Maps a wrapping difference so that small ones of either sign are small numbers. */
static inline uint64_t zigzag_encode(uint64_t difference)
{
    return (difference << 1) ^ -(difference >> 63);
}

static inline uint64_t zigzag_decode(uint64_t value)
{
    return (value >> 1) ^ -(value & 1);
}

#endif
