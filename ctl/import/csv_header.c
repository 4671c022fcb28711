#include "ctl/import/csv_header.h"

#include <string.h>

#include "ctl/import/field.h"

enum {
    TITLE_LINES_MAX = 100,
    HEADER_SIZE_MAX = 16 * 1024,
};

static bool is_header(const char *line, const char *end, char delimiter)
{
    bool has_name = false;
    bool has_distinctive = false;

    while (line < end) {
        const char *stop = memchr(line, delimiter, (size_t)(end - line));
        size_t len = (size_t)((stop ? stop : end) - line);
        has_name |= field_has_column(FIELD_NAME, line, len);
        has_distinctive |= field_is_distinctive(line, len);
        line += len + (stop != NULL);
    }
    return has_name && has_distinctive;
}

bool csv_header_find(const char *head, size_t len, struct csv_header *header)
{
    const char *end = head + len;
    const char *line = head;

    for (uint64_t number = 1; number <= TITLE_LINES_MAX && line < end; number++) {
        const char *stop = line;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            if (stop - line <= HEADER_SIZE_MAX && is_header(line, stop, *delimiter)) {
                *header = (struct csv_header){(size_t)(line - head), number, *delimiter};
                return true;
            }
        }
        if (end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n')
            stop++;
        line = stop + (stop < end);
    }
    return false;
}
