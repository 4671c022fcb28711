/* One round of top's questions, and their answers as rows. */
#ifndef CTL_TOP_SAMPLE_H
#define CTL_TOP_SAMPLE_H

#include "ctl/top/trend.h"

struct sample {
    struct subject subject;
    json_t *rows[PANE_KINDS]; /* the shapes are those of the chosen kernel */
    json_t *nodes;            /* an object, whose keys name the daemons that answered */
    struct stats kernel;      /* of the chosen kernel */
    struct coverage coverage;
    int64_t untimed; /* launches in the kernels' rows that have no duration */
    int64_t taken_ns;
    struct buf nearby; /* with no kernels: what exists nearby, as printable lines */
};

/* What is kept from one sample to the next, so that it is not asked for each time. It starts
 * zeroed.
 */
struct sampler {
    struct trend trend;
    bool skips_nearby;
    struct buf nearby;
    struct subject nearby_of;
    int64_t nearby_until_ns; /* by the steady clock */
};

/* Blocks until the daemon has answered. */
int sample_take(struct sampler *sampler, struct invocation *invocation,
                const struct subject *subject, struct sample **out);
void sampler_free(struct sampler *sampler);

/* Takes NULL. */
void sample_free(struct sample *sample);

#endif
