/* One field of a launch, apart from how a format spells it. */
#ifndef DAEMON_EXPORT_VALUE_H
#define DAEMON_EXPORT_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "proto/record.h"

enum value_type {
    VALUE_UNKNOWN,
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_MILLIONTHS,
    VALUE_FRACTION,
    VALUE_TEXT,
    VALUE_DIMENSIONS,
    VALUE_THREADS, /* the product of a shape's grid and block */
};

struct value {
    enum value_type type;
    union {
        bool flag;
        uint64_t integer; /* also the millionths */
        double fraction;
        const char *text;
        const uint32_t *dimensions;
        const struct shape *shape;
    };
};

void value_put_json(struct buf *out, struct value value);

/* As JSON, but an integer above INT64_MAX is a string, for parsers that refuse one. */
void value_put_json_int64(struct buf *out, struct value value);

/* Known dimensions make three cells. What is not known writes nothing. */
void value_put_csv(struct buf *out, struct value value);

#endif
