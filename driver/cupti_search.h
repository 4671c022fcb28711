/* Where a CUPTI may be. */
#ifndef DRIVER_CUPTI_SEARCH_H
#define DRIVER_CUPTI_SEARCH_H

#include <limits.h>
#include <stdbool.h>

/* Copies the path of a loaded library whose file name starts with `prefix`, if there is one. */
bool cupti_search_loaded(const char *prefix, char path[PATH_MAX]);

/* Offers `take` the candidates for one major version until it returns true, and returns whether it
 * did. In order: beside the program's own CUDA libraries, the active Python environment, the
 * loader's path (as a bare name, which may not exist), the toolkits, and pip's other folders. */
bool cupti_search(int major, bool (*take)(const char *path, void *context), void *context);

#endif
