/* Asks top's questions, and remembers the answers that need not be asked for each time. */
#ifndef CTL_TOP_SAMPLER_H
#define CTL_TOP_SAMPLER_H

#include "ctl/top/sample.h"
#include "ctl/top/trend.h"

struct sampler {
    /* The owner may set these. The rest starts zeroed. */
    bool skips_nearby;
    bool (*is_called_off)(void *context); /* asked between questions */
    void *context;

    struct sample *last;
    struct trend trend;
    struct buf nearby;
    struct subject nearby_of;
    int64_t nearby_until_ns; /* by the steady clock */
};

/* Blocks until the daemon has answered. After a choice of rows only the panes that it changes are
 * asked for, which makes opening a kernel quick. Returns -ECANCELED if it was called off. */
int sampler_take(struct sampler *sampler, struct invocation *invocation,
                 const struct subject *subject, struct sample **out);

/* Frees what it remembers. It stays usable. */
void sampler_forget(struct sampler *sampler);

#endif
