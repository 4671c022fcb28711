#include "base/buf.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    FIRST_CAPACITY = 64,
    U64_DIGITS = 20,
};

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

char *buf_grow(struct buf *buf, size_t extra)
{
    if (buf->failed || extra > SIZE_MAX / 4 ||
        array_reserve(&buf->data, &buf->capacity, buf->len + extra + FIRST_CAPACITY, 1) < 0) {
        buf->failed = true;
        return NULL;
    }
    return buf->data + buf->len;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int len = vsnprintf(NULL, 0, format, args);
    va_end(args);

    char *room = len > 0 ? buf_room(buf, (size_t)len + 1) : NULL;
    if (!room)
        return;
    va_start(args, format);
    (void)vsnprintf(room, (size_t)len + 1, format, args);
    va_end(args);
    buf->len += (size_t)len;
}

static void put_digits(struct buf *buf, uint64_t value, unsigned decimals)
{
    char text[U64_DIGITS + 2];
    char *end = text + sizeof(text);
    char *at = end;

    assert(decimals < U64_DIGITS);
    for (unsigned i = 0; i < decimals; i++, value /= 10)
        *--at = (char)('0' + value % 10);
    if (decimals)
        *--at = '.';
    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    buf_put(buf, at, (size_t)(end - at));
}

void buf_put_u64(struct buf *buf, uint64_t value)
{
    put_digits(buf, value, 0);
}

void buf_put_i64(struct buf *buf, int64_t value)
{
    buf_put_fixed(buf, value, 0);
}

void buf_put_fixed(struct buf *buf, int64_t value, unsigned decimals)
{
    if (value < 0)
        buf_putc(buf, '-');
    put_digits(buf, value < 0 ? -(uint64_t)value : (uint64_t)value, decimals);
}

void buf_put_double(struct buf *buf, double value)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof(text), "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buf_puts(buf, text);
}

const char *buf_text(struct buf *buf)
{
    char *room = buf_room(buf, 1);
    if (!room)
        return "";
    *room = '\0';
    return buf->data;
}
