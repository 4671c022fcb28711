/* Starting a private kstatd, a tool, or kstatctl again with a hidden argument. */
#ifndef CTL_CHILD_H
#define CTL_CHILD_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define CHILD_SELF "/proc/self/exe"

enum child_place {
    CHILD_BESIDE_US, /* in our process group, with our signal mask */
    CHILD_DETACHED,  /* in a session of its own, where no terminal's signal reaches it */
};

/* A `file` with no slash is looked up in PATH. The descriptors become its standard streams, and -1
 * stands for /dev/null. Returns 0 or a negative errno. */
int child_spawn(const char *file, const char *const *argv, const int streams[3],
                enum child_place place, pid_t *pid);

/* The same, with an environment other than ours. */
int child_spawn_in(char *const *environment, const char *file, const char *const *argv,
                   const int streams[3], enum child_place place, pid_t *pid);

/* Runs kstatctl with `argv`, for work that may hang or crash. The child must write exactly `size`
 * bytes to its standard input, a socket, and exit with status 0. Otherwise the error says what
 * became of it, in words that follow its name: "did not finish in 60 s". */
int child_ask(const char *const *argv, int64_t timeout_ns, void *answer, size_t size,
              struct error *error);

/* The child's half. Returns its exit status. */
int child_answer(const void *answer, size_t size);

#endif
