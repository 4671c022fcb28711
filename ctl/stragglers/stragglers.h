/* Which ranks hold a job back, and why. docs/methods.md has the method and the keys. */
#ifndef CTL_STRAGGLERS_STRAGGLERS_H
#define CTL_STRAGGLERS_STRAGGLERS_H

#include "ctl/invocation.h"
#include "ctl/output/column.h"
#include "ctl/output/coverage.h"

#define STRAGGLERS_UNSEEN "A rank on a missing node is not seen, and may be the late one."

struct stragglers {
    /* One for each rank, the worst first, with the keys of stragglers_layout. Those to rely on:
     * rank, node, straggler (null if it cannot be told), cause, delay_caused_ns, waited_ns,
     * late_share, kernel_slowdown and finding (a sentence, for a straggler). Empty if nothing is
     * selected, or if the selection is not the ranks of one job. */
    json_t *rows;

    /* Sentences for people, each line a paragraph. Never NULL after success. It holds names of jobs
     * and hosts, which are hostile text. */
    char *verdict;

    bool matched;      /* collectives were matched across at least two ranks */
    char *why_not;     /* one line of the verdict: what kept ranks from being matched, or NULL */
    size_t stragglers; /* rows in which `straggler` is true */
    bool empty;        /* the filter selects no launch */
    struct coverage coverage;
};

extern const struct table_layout stragglers_layout;

/* A selection that cannot be judged, such as several jobs or processes without ranks, is no error:
 * the verdict says so. Returns 0 or a negative errno with the invocation's error set. Either way,
 * free `out` afterwards. */
int stragglers_find(struct invocation *invocation, const struct filter *filter,
                    struct stragglers *out);

void stragglers_free(struct stragglers *found);

#endif
