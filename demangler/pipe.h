/* What the demangler's two halves say to each other, over the child's standard input.
 *
 * The child greets with an empty message, then answers each name with one message. */
#ifndef DEMANGLER_PIPE_H
#define DEMANGLER_PIPE_H

#include <stdint.h>

#include "base/buf.h"

enum {
    DEMANGLED_MAX = 256 * 1024,
};

/* `status` is 0 or a negative errno, and `len` at most DEMANGLED_MAX. */
int demangler_pipe_send(int fd, int32_t status, const char *text, size_t len);

/* Replaces the content of `text`. Returns -EPIPE if the other end is gone, and -ETIMEDOUT if the
 * socket's time-out passed. */
int demangler_pipe_receive(int fd, int32_t *status, struct buf *text);

#endif
