#ifndef TESTS_TOOLS_FORK_H
#define TESTS_TOOLS_FORK_H

#include <sys/types.h>

/* fork(), for a program with threads. Unlike glibc's, the allocators of GCC 12's sanitizers stay
 * locked in the child if another thread was inside them, and the child hangs. So under a sanitizer
 * this forks until the other threads have slept through it, and otherwise at once. It aborts
 * if they never rest for a few milliseconds. */
pid_t fork_with_threads(void);

#endif
