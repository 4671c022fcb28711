/* Files that are removed unless they are given their final name, also when a signal ends us.
 * Use them from one thread. */
#ifndef CTL_OUTPUT_TEMPORARY_H
#define CTL_OUTPUT_TEMPORARY_H

struct temporary;

/* Creates a hidden file in the folder of `final_path`. Returns its descriptor, which the caller
 * closes, or a negative errno. */
int temporary_create(const char *final_path, struct temporary **out);

/* Gives it its final name, replacing what had it. Returns 0 or a negative errno. */
int temporary_keep(struct temporary *temporary);

/* Removes it if it was not kept. Takes NULL. */
void temporary_free(struct temporary *temporary);

#endif
