/* A comparison as a table. */
#ifndef CTL_DIFF_ROWS_H
#define CTL_DIFF_ROWS_H

#include "ctl/diff/comparison.h"
#include "ctl/diff/gather.h"

/* Writes the rows. JSON also gets the totals and each side's filter and coverage; for people,
 * ctl/diff/prose.h says those. */
int diff_print_rows(const struct table_style *style, const struct comparison *comparison,
                    const struct selections *selections, struct error *error);

#endif
