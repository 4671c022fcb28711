/* The nodes that are missing from an answer, and why. */
#ifndef CTL_OUTPUT_ABSENCE_H
#define CTL_OUTPUT_ABSENCE_H

#include <stdbool.h>

#include "base/buf.h"

struct absence {
    char *node;         /* as --nodes has it; the other two are in the same allocation */
    const char *cause;  /* a word for programs */
    const char *reason; /* a clause for people */
};

/* A zeroed one is empty. */
struct absences {
    size_t asked;
    struct absence *items;
    size_t count;
    size_t capacity;
};

/* These copy the texts, and return 0 or -ENOMEM. */
int absences_add(struct absences *absences, const char *node, const char *cause,
                 const char *reason);
int absences_copy(struct absences *into, const struct absences *from);

void absences_free(struct absences *absences);

/* A sentence for each reason, with the nodes that have it in Slurm's ranges. */
void absences_put_reasons(struct buf *out, const struct absences *absences);

/* The same after "2 of 64 nodes are missing." */
void absences_put_words(struct buf *out, const struct absences *absences);

/* The keys "nodes_asked", "nodes_answered" and "missing_nodes", each after a comma. */
void absences_put_json(struct buf *out, const struct absences *absences);

#endif
