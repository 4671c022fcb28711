/* Values as people read them. Everything written here is printable. */
#ifndef CTL_OUTPUT_UNITS_H
#define CTL_OUTPUT_UNITS_H

#include <jansson.h>

#include "base/buf.h"
#include "ctl/output/column.h"

/* None of these takes a negative number. */
void units_put_count(struct buf *out, int64_t count); /* 1,234,567 */
void units_put_duration(struct buf *out, int64_t ns); /* 850 ns, 1.50 us, 12.3 ms, 2m 05s, 3d 04h */
void units_put_bytes(struct buf *out, int64_t bytes); /* 512 B, 48.0 KiB */

/* "1 launch", "1,200 launches". */
void units_put_counted(struct buf *out, int64_t count, const char *one, const char *many);

/* 37.5%. Only 0 and 1 themselves come out as 0% and 100%. */
void units_put_fraction(struct buf *out, double fraction);

/* In the local zone, in a form that --since reads back. */
void units_put_time(struct buf *out, int64_t ns, bool microseconds);

/* Writes nothing for a value that is not known. */
void units_put_value(struct buf *out, const json_t *value, enum unit unit);

#endif
