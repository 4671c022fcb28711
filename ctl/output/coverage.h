/* What an answer may be missing. Those of several answers merge. A zeroed one is complete. */
#ifndef CTL_OUTPUT_COVERAGE_H
#define CTL_OUTPUT_COVERAGE_H

#include <jansson.h>
#include <stdio.h>

#include "base/buf.h"
#include "ctl/output/absence.h"
#include "proto/query.h"
#include "proto/record.h"

struct coverage_holes {
    int64_t processes; /* 0: there are no holes of this cause */
    struct hole span;  /* from the first of them to the last, with their drops added up */
};

struct coverage {
    bool incomplete;
    int64_t dropped;
    int64_t damaged_chunks;
    int64_t lost_until_ns; /* 0: nothing went with a damaged database */
    struct coverage_holes holes[HOLE_CAUSES];

    /* docs/protocol.md says what these mean. A time that is not known is 0. */
    enum resolution resolution;
    bool widened;
    bool only_totals_left;
    bool overtaken;
    int64_t since_ns;
    int64_t until_ns;
    int64_t exportable_from_ns;
    int64_t expired_until_ns;

    const struct absences *absences; /* NULL unless many nodes were asked */
};

/* Adds the "coverage" of a reply. Returns 0 or -EBADMSG. */
int coverage_merge_json(struct coverage *coverage, const json_t *object);

/* Adds what the head of a page says. A long answer finds damage as it goes, and each page has the
 * count so far, which `damage_counted` follows. Returns 0 or -EBADMSG. */
int coverage_merge_page(struct coverage *coverage, const json_t *head, bool first,
                        int64_t *damage_counted);

/* For a later question about the same launches. It has the same holes, but may have read chunks
 * that the first did not. */
void coverage_add_losses(struct coverage *coverage, const struct coverage *later);

bool coverage_lacks_nodes(const struct coverage *coverage);

void coverage_put_json(struct buf *out, const struct coverage *coverage);

/* Sentences on one line, or nothing if it is complete and of the window that was asked for. */
void coverage_put_words(struct buf *out, const struct coverage *coverage);

/* The same as a message of its own. */
void coverage_warn(const struct coverage *coverage, FILE *stream);

#endif
