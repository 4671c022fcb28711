/* What follows from the name of a file: the files that go with it, and the name of its job. */
#ifndef CTL_IMPORT_PATHS_H
#define CTL_IMPORT_PATHS_H

#include "base/buf.h"

/* Looks for a regular file, plain or with .gz, whose name is this one's up to the last `part` and
 * then `ending`. Leaves `out` empty if there is none, or if `path` is NULL. */
bool paths_find_beside(struct buf *out, const char *path, const char *part, const char *ending);

/* A folder's name, or a file's without its extensions. */
void paths_put_job(struct buf *out, const char *path, bool is_folder);

#endif
