/* Demangles kernel names in a child process.
 *
 * Any user can send any name, and a short one can make a demangler run without bound or exhaust its
 * stack. The child has limits on time and memory, and is replaced when it dies. */
#ifndef DEMANGLER_DEMANGLER_H
#define DEMANGLER_DEMANGLER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

/* The child is this same program, with this as its only argument. */
#define DEMANGLER_ARGUMENT "--demangler"

struct demangler;

/* The child starts when it is first needed, with that environment, which is borrowed. */
int demangler_open(char *const *environment, struct demangler **out);
void demangler_close(struct demangler *demangler);

/* Whether the name looks mangled. Any thread. */
bool demangler_wants(const char *name, size_t len);

/* Blocks; one thread at a time. Appends the demangled name to `out` and returns 0, or returns
 * -EINVAL for a name that does not demangle, -E2BIG for one that ran past a limit, or another
 * negative errno if no child could be started. */
int demangler_run(struct demangler *demangler, const char *name, size_t len, struct buf *out);

/* The child's main(). */
int demangler_serve(void);

#endif
