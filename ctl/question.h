/* A question about the launches that the command line selects.
 *
 * An answer is any number of pages from any number of daemons, each a partial result. The pages
 * of one daemon come together and in order. */
#ifndef CTL_QUESTION_H
#define CTL_QUESTION_H

#include "ctl/command.h"
#include "ctl/output/coverage.h"

#define NO_LAUNCHES "No launches match."

/* For an answer that rests on start times, if the first of them is 0. */
#define FROM_THE_EPOCH                                                                             \
    "Launches begin at 1970-01-01 00:00 UTC, as an import with no start times does. Those are "    \
    "laid end to end, so their rate, busy share and gaps mean nothing."

/* Adds the filter to `request`, whose reference it takes, and hands every page to `on_page`. What
 * the answer misses is added to `coverage`. */
int question_ask(struct invocation *invocation, json_t *request, page_fn *on_page, void *context,
                 struct coverage *coverage);

/* The same with another filter than the command line's. */
int question_ask_about(struct invocation *invocation, const struct filter *filter, json_t *request,
                       page_fn *on_page, void *context, struct coverage *coverage);

/* Takes one of the "rows" of a page, both of which are borrowed. Returns 0, -EBADMSG or -ENOMEM. */
typedef int row_fn(void *context, json_t *row, const struct page *page);

/* The same where nothing of a page matters but its rows. */
int question_ask_rows(struct invocation *invocation, const struct filter *filter, json_t *request,
                      row_fn *on_row, void *context, struct coverage *coverage);

/* For a page_fn that reads more than the rows: hands those on, and returns as it should. */
int question_take_rows(const struct page *page, row_fn *on_row, void *context, struct error *error);

/* For an answer that was fetched in another way: puts the missing nodes in the coverage, which
 * borrows them from the service, and in the exit status. */
void question_note_absences(struct invocation *invocation, struct coverage *coverage);

/* Puts the result of merging a page into words, and returns it: 0, -EBADMSG or -ENOMEM. */
int question_explain(int rc, struct error *error);

/* For an op whose rows need no merging. Each is appended to the array `rows`, with its "stats"
 * spelled out by row_set_stats(), and with "node". */
int question_list(struct invocation *invocation, const char *op, json_t *rows,
                  struct coverage *coverage);

#endif
