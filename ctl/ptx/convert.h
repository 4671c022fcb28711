/* Getting PTX out of CUDA source with nvcc, and out of binaries with cuobjdump.
 *
 * Both return 0, -ENOENT if the tool is not on the PATH, or another negative errno, with the cause.
 * If the tool itself complains, its words go to standard error. */
#ifndef CTL_PTX_CONVERT_H
#define CTL_PTX_CONVERT_H

#include "ctl/ptx/request.h"
#include "ctl/ptx/tool.h"

int convert_source(const struct ptx_request *request, const char *path, struct tool_file *ptx,
                   struct error *error);

/* The binary is the file `fd`, or if that is -1, `content`. Returns -ENODATA if it has no PTX. */
int convert_binary(const struct ptx_request *request, int fd, const struct buf *content,
                   struct tool_file *ptx, struct error *error);

#endif
