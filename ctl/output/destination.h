/* What the value of -o may name. */
#ifndef CTL_OUTPUT_DESTINATION_H
#define CTL_OUTPUT_DESTINATION_H

#include <stdbool.h>

#include "base/error.h"

/* Whether it is NULL, or a name for standard output. */
bool destination_is_standard_output(const char *path);

/* Returns -EINVAL for a database, or for a file that SQLite keeps beside one. Takes NULL. */
int destination_check(const char *path, struct error *error);

#endif
