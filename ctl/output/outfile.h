/* A file that appears whole or not at all, compressed if its name ends in ".gz".
 *
 * Standard output, pipes and devices cannot be replaced, and are written directly. */
#ifndef CTL_OUTPUT_OUTFILE_H
#define CTL_OUTPUT_OUTFILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct outfile;

/* NULL and "-" are standard output. */
int outfile_open(const char *path, struct outfile **out, struct error *error);

int outfile_write(struct outfile *file, const char *data, size_t len, struct error *error);

/* Ends the content and puts it on disk, still under its temporary name. */
int outfile_finish(struct outfile *file, struct error *error);

/* Gives a finished file its name. */
int outfile_publish(struct outfile *file, struct error *error);

/* Removes what was not published. Takes NULL. */
void outfile_free(struct outfile *file);

/* For messages: its path, or "standard output". */
const char *outfile_name(const struct outfile *file);

#endif
