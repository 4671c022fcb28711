/* The results of `kstatctl ptx` for people: a table of functions, the worst in detail, totals. */
#ifndef CTL_PTX_TEXT_H
#define CTL_PTX_TEXT_H

#include "ctl/output/table.h"
#include "ctl/ptx/results.h"

int ptx_text_print(const struct table_style *style, const struct ptx_results *results,
                   int64_t failures, struct error *error);

#endif
