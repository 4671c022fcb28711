/* The requests "launches" and "export", whose answer is one text however many daemons there are. */
#ifndef CTL_LISTING_H
#define CTL_LISTING_H

#include "ctl/question.h"

/* As question_ask(), but `on_page` gets the pages of a single daemon that holds everything. */
int listing_ask(struct invocation *invocation, json_t *request, page_fn *on_page, void *context,
                struct coverage *coverage);

/* Warns if the clocks of the nodes that were asked differ. */
void listing_warn_of_clocks(const struct invocation *invocation);

#endif
