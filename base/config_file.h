/* Reads an INI file, and says on which line it is wrong. */
#ifndef BASE_CONFIG_FILE_H
#define BASE_CONFIG_FILE_H

#include "base/error.h"

/* The value comes without its quotes and its comment. A failure stops the reading. */
typedef int config_key_fn(void *context, const char *section, const char *key, const char *value,
                          struct error *error);

/* Returns 0, -EINVAL for a fault in the file, or why it cannot be read. */
int config_file_read(const char *path, config_key_fn *take, void *context, struct error *error);

#endif
