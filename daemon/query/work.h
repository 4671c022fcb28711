/* What a track computed, in a form that is small and can be compared with a track of any daemon. */
#ifndef DAEMON_QUERY_WORK_H
#define DAEMON_QUERY_WORK_H

#include "daemon/query/answer.h"
#include "gpu/collective.h"

enum {
    WORK_SHAPES = 128, /* those with the most time are kept */
};

/* What a kernel's name says. Hashes stand for names, since ids are one daemon's own. */
struct role {
    uint64_t name_hash;
    enum collective_kind kind;
    bool selected; /* by the filter's kernel */
};

/* Works out each kernel's role once. */
struct roles {
    struct dict by_kernel;
    const char *wanted;
};

/* Lifts the filter's kernel from the reader: collectives are needed whatever it says. */
void roles_open(struct roles *roles, struct answer *answer);
int roles_find(struct roles *roles, const struct kernel *kernel, struct role *out);

/* For an operation whose state starts with its roles, and owns nothing else. */
void roles_free_state(void *state);
size_t roles_weigh_state(const void *state);

struct work_shape {
    int64_t key;
    int64_t timed;
    int64_t total_ns;
    int64_t deviation_ns;
};

/* A zeroed one is empty. */
struct work {
    struct work_shape shapes[2 * WORK_SHAPES];
    size_t count;
};

/* Leaves out collectives, and launches of which it is not known how large they were. */
void work_add(struct work *work, const struct role *role, const struct shape *shape,
              const struct stats *stats);

/* A flat array of key, launches, mean and standard deviation. NULL when out of memory. */
json_t *work_to_json(struct work *work);

#endif
