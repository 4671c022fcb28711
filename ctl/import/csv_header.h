/* Finding the header of a table, below any titles, and with it the delimiter. */
#ifndef CTL_IMPORT_CSV_HEADER_H
#define CTL_IMPORT_CSV_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of column names, which ends in NULL. Case, spaces and punctuation do not matter. */
#define CSV_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What marks a line as the header. Only `all` must be set. */
struct csv_marks {
    const char *const *all;
    const char *const *any;
    const char *const *none;
    bool anywhere; /* not only on one of the first hundred lines */
};

struct csv_header {
    size_t offset;
    uint64_t line;
    char delimiter;
};

/* Where there is none, `header` is set to the start of the last line that was looked at. */
bool csv_header_find(const char *head, size_t len, const struct csv_marks *marks,
                     struct csv_header *header);

#endif
