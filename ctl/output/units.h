/* Values as people read them. Everything written here is printable. */
#ifndef CTL_OUTPUT_UNITS_H
#define CTL_OUTPUT_UNITS_H

#include <jansson.h>

#include "base/units.h"
#include "ctl/output/column.h"

/* In the local zone, in a form that --since reads back. */
void units_put_time(struct buf *out, int64_t ns, bool microseconds);

/* Writes nothing for a value that is not known. */
void units_put_value(struct buf *out, const json_t *value, enum unit unit);

#endif
