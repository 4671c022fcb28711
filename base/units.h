/* Amounts as people read them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/buf.h"

/* None of these takes a negative number. */
void units_put_count(struct buf *out, int64_t count); /* 1,234,567 */
void units_put_duration(struct buf *out, int64_t ns); /* 850 ns, 1.50 us, 12.3 ms, 2m 05s, 3d 04h */
void units_put_bytes(struct buf *out, int64_t bytes); /* 512 B, 48.0 KiB */

/* "1 launch", "1,200 launches". */
void units_put_counted(struct buf *out, int64_t count, const char *one, const char *many);

/* 37.5%. Only 0 and 1 themselves come out as 0% and 100%. */
void units_put_fraction(struct buf *out, double fraction);

/* A count that is given as its digits. */
void units_put_grouped(struct buf *out, const char *digits);

#endif
