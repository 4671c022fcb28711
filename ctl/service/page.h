/* One reply of a daemon, and the request for the one after it. */
#ifndef CTL_SERVICE_PAGE_H
#define CTL_SERVICE_PAGE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct page {
    json_t *head;     /* its first line */
    const char *text; /* what follows that line */
    size_t text_len;
    bool first;       /* of its daemon */
    const char *node; /* the daemon's name, which no other has; "" if it has not said it */

    int64_t clock_ahead_ns; /* of its machine, against ours; see service_read_clocks() */
};

/* The page is borrowed for the length of the call. Returns 0, or a negative errno with `error` set,
 * which ends the query. It asks nothing itself: the next page is already on its way. */
typedef int page_fn(void *context, const struct page *page, struct error *error);

/* Sets the text, which points into `reply`, and the head, which the caller owns. Returns false if
 * that is no JSON object. */
bool page_parse(struct page *page, const char *reply, size_t len);

/* The request with the version in it, to be freed with free(). NULL when out of memory. */
char *page_request_text(json_t *request);

/* Whether the answer goes on, and the request for how it does: NULL when out of memory. */
bool page_has_next(const struct page *page);
json_t *page_next_request(const struct page *page);

/* For the page after the next. It is refused if the next turns out to be the last. */
json_t *page_second_request(const struct page *page);

#endif
