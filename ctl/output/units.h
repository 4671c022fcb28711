/* Values as people read them. Everything written here is printable. */
#ifndef CTL_OUTPUT_UNITS_H
#define CTL_OUTPUT_UNITS_H

#include <jansson.h>

#include "base/units.h"
#include "ctl/output/column.h"

/* In the local zone, in a form that --since reads back. */
void units_put_time(struct buf *out, int64_t ns, bool microseconds);

/* +1.50 ms, -12.5%. A time of 0 has no sign. */
void units_put_duration_change(struct buf *out, int64_t ns);
void units_put_fraction_change(struct buf *out, double fraction);

/* Writes nothing for a value that is not known. */
void units_put_value(struct buf *out, const json_t *value, enum unit unit);

#endif
