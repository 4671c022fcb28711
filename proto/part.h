/* A launch in one node's part of an export: its start and its length, little-endian, and its text.
 */
#ifndef PROTO_PART_H
#define PROTO_PART_H

#include <endian.h>

#include "base/buf.h"

enum {
    PART_PREFIX_SIZE = sizeof(uint64_t) + sizeof(uint32_t),
};

struct part_record {
    int64_t start_ns;
    const char *text;
    size_t len;
};

/* Returns the place to give part_record_end() once the text has been appended. */
static inline size_t part_record_begin(struct buf *out, int64_t start_ns)
{
    char prefix[PART_PREFIX_SIZE] = {0};
    uint64_t start = htole64((uint64_t)start_ns);
    memcpy(prefix, &start, sizeof(start));
    buf_put(out, prefix, sizeof(prefix));
    return out->len;
}

static inline void part_record_end(struct buf *out, size_t place)
{
    uint32_t len = htole32((uint32_t)(out->len - place));
    if (!out->failed)
        memcpy(out->data + place - sizeof(len), &len, sizeof(len));
}

/* Moves past the record at `*at`. Returns false if the `*left` bytes there do not hold one. */
static inline bool part_record_take(const char **at, size_t *left, struct part_record *record)
{
    uint64_t start;
    uint32_t len;
    if (*left < PART_PREFIX_SIZE)
        return false;
    memcpy(&start, *at, sizeof(start));
    memcpy(&len, *at + sizeof(start), sizeof(len));
    *record = (struct part_record){(int64_t)le64toh(start), *at + PART_PREFIX_SIZE, le32toh(len)};
    if (record->len > *left - PART_PREFIX_SIZE)
        return false;
    *at += PART_PREFIX_SIZE + record->len;
    *left -= PART_PREFIX_SIZE + record->len;
    return true;
}

#endif
