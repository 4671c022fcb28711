/* From a path on the command line to the files that it stands for, and the name of their job. */
#ifndef CTL_IMPORT_PATHS_H
#define CTL_IMPORT_PATHS_H

#include "base/buf.h"

/* `problem` is 0 for a regular file, -ENOMSG for something that is not worth opening, or why the
 * path cannot be looked at. A negative result ends the walk. */
typedef int path_fn(void *context, const char *path, int problem);

/* Visits what is in and below the folder, in the order of the names, with numbers by their value.
 * Names that start with a dot are passed over, and links to folders are not followed. */
int paths_walk(const char *folder, path_fn *visit, void *context);

/* Looks for a regular file, plain or with .gz, whose name is this one's up to the last `part` and
 * then `ending`. Leaves `out` empty if there is none, or if `path` is NULL. */
bool paths_find_beside(struct buf *out, const char *path, const char *part, const char *ending);

/* A folder's name, or a file's without its extensions. */
void paths_put_job(struct buf *out, const char *path, bool is_folder);

#endif
