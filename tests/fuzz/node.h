/* A real store that answers requests, and can be put back as it was. There is one in a process. */
#ifndef TESTS_FUZZ_NODE_H
#define TESTS_FUZZ_NODE_H

#include "tests/unit/store_fixture.h"

/* The store is empty, and is removed at exit. */
struct rig *node_open(void);

void node_save(void);

/* Back to node_save(). It costs nothing if nothing was written. */
void node_restore(void);

/* Takes ownership of the request, and appends all its pages to `pages`. Returns 0, or -EINVAL or
 * -ENOTSUP for a refusal with a reason. Asserts that it ends in no other way, and that every page
 * starts with a JSON object. */
int node_ask(json_t *request, int64_t uid, struct buf *pages);

#endif
