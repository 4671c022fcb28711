/* Rows for people: aligned, in human units, and no wider than the terminal. */
#ifndef CTL_OUTPUT_GRID_H
#define CTL_OUTPUT_GRID_H

#include <jansson.h>

#include "ctl/output/column.h"
#include "ctl/output/terminal.h"

/* With `full`, nothing is shortened or dropped, whatever the terminal's width. Returns whether
 * a kernel got a number, to tell it from another with the same short name. */
bool grid_put(struct buf *out, const struct table_layout *layout, const json_t *rows,
              const struct terminal *terminal, bool full);

#endif
