/* The bytes that nng's REQ and REP put around a message. docs/protocol.md describes them. */
#ifndef DAEMON_FRAMING_H
#define DAEMON_FRAMING_H

#include <endian.h>

#include "base/buf.h"

enum {
    GREETING_SIZE = 8,
    FRAME_SIZE = 9, /* the byte 1 and a length */
    ID_SIZE = 4,
    ROUTE_MAX = 9 * ID_SIZE, /* the request's id, after one for each device that it passed */
};

#define REQ_GREETING "\0SP\0\0\x30\0\0"
#define REP_GREETING "\0SP\0\0\x31\0\0"

/* The length of the route and the message that follow, or 0 if no request starts like that. */
static inline size_t framing_announced(const char frame[FRAME_SIZE], size_t message_max)
{
    uint64_t len;
    memcpy(&len, frame + 1, sizeof(len));
    len = be64toh(len);
    return frame[0] == 1 && len >= ID_SIZE && len <= message_max + ROUTE_MAX ? len : 0;
}

/* The ids before the message, of which only the last has its top bit set. 0 if there are none. */
static inline size_t framing_route_len(const struct buf *body)
{
    for (size_t len = ID_SIZE; len <= body->len && len <= ROUTE_MAX; len += ID_SIZE)
        if (body->data[len - ID_SIZE] & 0x80)
            return len;
    return 0;
}

static inline void framing_put(struct buf *out, const void *route, size_t route_len,
                               const void *message, size_t len)
{
    uint64_t wire_len = htobe64(route_len + len);
    buf_putc(out, 1);
    buf_put(out, &wire_len, sizeof(wire_len));
    buf_put(out, route, route_len);
    buf_put(out, message, len);
}

#endif
