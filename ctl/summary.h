/* The selected launches summed up in one row. */
#ifndef CTL_SUMMARY_H
#define CTL_SUMMARY_H

#include "ctl/question.h"

extern const struct table_layout summary_layout;

/* Sets `row` to a new one with the layout's keys, or after a failure to NULL. */
int summary_ask(struct invocation *invocation, json_t **row, struct coverage *coverage);

#endif
