/* Running one of the CUDA toolkit's programs, for a limited time, in a folder that is removed
 * afterwards. While a tool is open, a signal that would end kstatctl waits for tool_close(). */
#ifndef CTL_PTX_TOOL_H
#define CTL_PTX_TOOL_H

#include <limits.h>
#include <signal.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

/* Names in the folder. */
#define TOOL_OUTPUT "output"     /* its standard output */
#define TOOL_MESSAGES "messages" /* its standard error */

enum {
    TOOL_FOLDER_SIZE = PATH_MAX - 32,
};

struct tool {
    char folder[TOOL_FOLDER_SIZE]; /* also its $TMPDIR */
    sigset_t held;
};

/* A file that a tool wrote. It outlasts the folder. A zeroed one is empty. */
struct tool_file {
    char *data;
    size_t len;
};

int tool_open(struct tool *tool, struct error *error);
void tool_close(struct tool *tool);

/* `name` has fewer than 32 bytes. */
void tool_path(const struct tool *tool, const char *name, char path[PATH_MAX]);

/* Creates a file in the folder. */
int tool_write(const struct tool *tool, const char *name, const char *text, size_t len,
               struct error *error);

/* Runs argv[0] from PATH, with no shell. `input` is its standard input, or -1. Returns its exit
 * status, or with the cause -ENOENT (it is not on the PATH), -ETIMEDOUT or another negative errno.
 * Whatever it started is ended with it. */
int tool_run(const struct tool *tool, const char *const *argv, int input, int64_t timeout_ns,
             struct error *error);

int tool_read(const struct tool *tool, const char *name, struct tool_file *file,
              struct error *error);
void tool_file_free(struct tool_file *file);

#endif
