/* The bytes that nng's REQ and REP put around a message. docs/protocol.md describes them. */
#ifndef PROTO_FRAMING_H
#define PROTO_FRAMING_H

#include <endian.h>

#include "base/buf.h"

enum {
    GREETING_SIZE = 8,
    LENGTH_SIZE = 8,
    FRAME_SIZE = 1 + LENGTH_SIZE, /* on a Unix socket, the byte 1 comes first */
    ID_SIZE = 4,
    ROUTE_MAX = 9 * ID_SIZE, /* the request's id, after one for each device that it passed */
};

#define REQUEST_ID_MARK UINT32_C(0x80000000)
#define REQ_GREETING "\0SP\0\0\x30\0\0"
#define REP_GREETING "\0SP\0\0\x31\0\0"

/* The length of the route and the message that follow, or 0 if none starts like that. */
static inline size_t framing_length(const char length[LENGTH_SIZE], size_t message_max)
{
    uint64_t len;
    memcpy(&len, length, sizeof(len));
    len = be64toh(len);
    return len >= ID_SIZE && len <= message_max + ROUTE_MAX ? len : 0;
}

static inline size_t framing_announced(const char frame[FRAME_SIZE], size_t message_max)
{
    return frame[0] == 1 ? framing_length(frame + 1, message_max) : 0;
}

/* The ids before the message, of which only the last has its top bit set. 0 if there are none. */
static inline size_t framing_route_len(const struct buf *body)
{
    for (size_t len = ID_SIZE; len <= body->len && len <= ROUTE_MAX; len += ID_SIZE)
        if (body->data[len - ID_SIZE] & 0x80)
            return len;
    return 0;
}

/* These two put what comes before a message of `len` bytes. */
static inline void framing_begin_over_tcp(struct buf *out, const void *route, size_t route_len,
                                          size_t len)
{
    uint64_t wire_len = htobe64(route_len + len);
    buf_put(out, &wire_len, sizeof(wire_len));
    buf_put(out, route, route_len);
}

static inline void framing_begin(struct buf *out, const void *route, size_t route_len, size_t len)
{
    buf_putc(out, 1);
    framing_begin_over_tcp(out, route, route_len, len);
}

#endif
