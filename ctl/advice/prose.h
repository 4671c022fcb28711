/* Advice for people: a paragraph for each finding, since a table would cut the sentences. */
#ifndef CTL_ADVICE_PROSE_H
#define CTL_ADVICE_PROSE_H

#include "ctl/advice/gather.h"
#include "gpu/advice/advice.h"

int prose_print(const struct table_style *style, const struct advice_list *list,
                const struct gathered *gathered, struct error *error);

#endif
