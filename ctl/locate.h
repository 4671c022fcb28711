/* Finding kstat's other files from where kstatctl is, so that a build or a moved prefix works. */
#ifndef CTL_LOCATE_H
#define CTL_LOCATE_H

#include <limits.h>
#include <stdbool.h>

/* The first of `places`, which end with NULL, that access() allows in `mode`. One that is relative
 * counts from the folder of this executable. The path is absolute. */
bool locate_file(const char *const *places, int mode, char path[PATH_MAX]);

/* Puts the working directory before a relative path. Returns false if the result does not fit. */
bool locate_absolute(const char *given, char path[PATH_MAX]);

#endif
