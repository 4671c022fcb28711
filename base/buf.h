/* A growing byte buffer. A zeroed one is empty.
 *
 * A failed allocation sets `failed` and makes later writes do nothing, so a writer checks once, at
 * the end, with buf_status(). */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buf {
    char *data;
    size_t len;
    size_t capacity;
    bool failed;
};

void buf_free(struct buf *buf);

/* The slow half of buf_room(). */
char *buf_grow(struct buf *buf, size_t extra);

/* Where `extra` more bytes may be written, or NULL. The caller adds to `len` what it wrote. */
static inline char *buf_room(struct buf *buf, size_t extra)
{
    if (!buf->failed && buf->capacity - buf->len > extra)
        return buf->data + buf->len;
    return buf_grow(buf, extra);
}

static inline void buf_put(struct buf *buf, const void *bytes, size_t len)
{
    char *room = len ? buf_room(buf, len) : NULL;
    if (room) {
        memcpy(room, bytes, len);
        buf->len += len;
    }
}

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_put(buf, text, strlen(text));
}

static inline void buf_putc(struct buf *buf, char c)
{
    buf_put(buf, &c, 1);
}

/* Empties the buffer, keeps its memory and forgets a failure. */
static inline void buf_clear(struct buf *buf)
{
    buf->len = 0;
    buf->failed = false;
}

static inline int buf_status(const struct buf *buf)
{
    return buf->failed ? -ENOMEM : 0;
}

void buf_printf(struct buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buf_put_u64(struct buf *buf, uint64_t value);
void buf_put_i64(struct buf *buf, int64_t value);

/* value / 10^decimals, exactly and with all its decimals: (1500, 3) gives "1.500". */
void buf_put_fixed(struct buf *buf, int64_t value, unsigned decimals);

/* A finite value, in as few digits as read back to the same double. */
void buf_put_double(struct buf *buf, double value);

/* The content with a NUL after it, valid until the next write. Empty after a failure. */
const char *buf_text(struct buf *buf);

#endif
