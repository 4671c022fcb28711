/* Formats that are recognised but not read, each with the way to a file that is. */
#ifndef CTL_IMPORT_FOREIGN_H
#define CTL_IMPORT_FOREIGN_H

#include "ctl/import/database.h"
#include "ctl/import/reading.h"

struct foreign;

extern const struct foreign foreign_ncu_output;

/* By the head of the file, or else by its name, which may be NULL. NULL if neither tells. */
const struct foreign *foreign_find(const char *head, size_t len, const char *path);

/* By the tables. NULL if they do not tell. */
const struct foreign *foreign_find_database(struct database *database);

/* Says what the file is and what to do, and sets the reading's `twin`. Returns -ENOMSG. */
int foreign_refuse(struct reading *reading, const struct foreign *foreign);

#endif
