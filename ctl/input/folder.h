/* The files that a folder on the command line stands for. */
#ifndef CTL_INPUT_FOLDER_H
#define CTL_INPUT_FOLDER_H

/* `problem` is 0 for a regular file, -ENOMSG for something that is not worth opening, or why the
 * path cannot be looked at. A negative result ends the walk. */
typedef int folder_visit_fn(void *context, const char *path, int problem);

/* Visits what is in and below the folder, in the order of the names, with numbers by their value.
 * Names that start with a dot are passed over, and links to folders are not followed. */
int folder_walk(const char *folder, folder_visit_fn *visit, void *context);

#endif
