/* The results of `kstatctl ptx` as rows. */
#ifndef CTL_PTX_ROWS_H
#define CTL_PTX_ROWS_H

#include "ctl/output/table.h"
#include "ctl/ptx/results.h"

/* NULL when out of memory. CSV has no place for a whole finding, and gets each in short. */
json_t *ptx_row(const struct ptx_result *result, enum table_format format);

/* Prints JSON or CSV. `errors` is the list of what could not be read, which it borrows. */
int ptx_rows_print(const struct table_style *style, const struct ptx_results *results,
                   json_t *errors, struct error *error);

#endif
