/* What people are told around the table of a comparison. */
#ifndef CTL_DIFF_PROSE_H
#define CTL_DIFF_PROSE_H

#include "ctl/diff/comparison.h"
#include "ctl/diff/gather.h"

/* The two sides, and what the changes come to. */
int diff_print_opening(const struct table_style *style, const struct comparison *comparison,
                       const struct selections *selections, struct error *error);

/* The explanations of the rows, and what either side lacks. */
int diff_print_closing(const struct table_style *style, const struct comparison *comparison,
                       const struct selections *selections, struct error *error);

#endif
