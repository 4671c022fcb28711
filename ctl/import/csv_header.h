/* Finding the header of a table of launches, below any titles, and with it the delimiter. */
#ifndef CTL_IMPORT_CSV_HEADER_H
#define CTL_IMPORT_CSV_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct csv_header {
    size_t offset;
    uint64_t line;
    char delimiter;
};

bool csv_header_find(const char *head, size_t len, struct csv_header *header);

#endif
