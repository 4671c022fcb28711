/* The answers to one round of top's questions, as rows. */
#ifndef CTL_TOP_SAMPLE_H
#define CTL_TOP_SAMPLE_H

#include "ctl/output/coverage.h"
#include "ctl/top/subject.h"

struct sample {
    struct subject subject;
    json_t *rows[PANE_KINDS]; /* the shapes are those of the chosen kernel */
    json_t *nodes;            /* an object, whose keys name the daemons that answered */
    struct stats kernel;      /* of the chosen kernel */
    struct coverage coverage;
    struct absences absences;
    int64_t untimed;   /* launches in the kernels' rows that have no duration */
    bool from_epoch;   /* the GPUs' rows may hold launches that were laid end to end */
    int64_t taken_ns;  /* when its oldest part was asked for */
    bool partial;      /* its first panes are those of the sample before */
    struct buf nearby; /* with no kernels: what exists nearby, as printable lines */
};

/* One with no rows. NULL when out of memory. */
struct sample *sample_new(const struct subject *subject);

/* Copies the nodes and the first `panes` panes of another, with their time and coverage. The two
 * have no JSON in common, so they may go to different threads. Returns 0 or -ENOMEM. */
int sample_copy(struct sample *sample, const struct sample *from, size_t panes);

/* Gives the coverage a copy of its missing nodes, since a sample outlasts what it had borrowed them
 * from. Returns 0 or -ENOMEM. */
int sample_keep_absences(struct sample *sample);

/* How many nodes were asked, with those that are missing. */
size_t sample_nodes_asked(const struct sample *sample);

/* Takes NULL. */
void sample_free(struct sample *sample);

#endif
