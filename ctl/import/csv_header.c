#include "ctl/import/csv_header.h"

#include <string.h>

#include "ctl/import/field.h"

enum {
    TITLE_LINES_MAX = 100
};

struct line {
    const char *start;
    const char *end;
    char delimiter;
};

static bool has_column(const struct line *line, const char *name)
{
    for (const char *at = line->start; at < line->end;) {
        const char *stop = memchr(at, line->delimiter, (size_t)(line->end - at));
        size_t len = (size_t)((stop ? stop : line->end) - at);
        if (field_is_spelled(name, at, len))
            return true;
        at += len + (stop != NULL);
    }
    return false;
}

static bool has_any(const struct line *line, const char *const *names)
{
    for (; names && *names; names++)
        if (has_column(line, *names))
            return true;
    return false;
}

static bool is_header(const struct line *line, const struct csv_marks *marks)
{
    for (const char *const *name = marks->all; *name; name++)
        if (!has_column(line, *name))
            return false;
    return (!marks->any || has_any(line, marks->any)) && !has_any(line, marks->none);
}

bool csv_header_find(const char *head, size_t len, const struct csv_marks *marks,
                     struct csv_header *header)
{
    const char *end = head + len;
    const char *start = head;

    *header = (struct csv_header){.line = 1};
    for (uint64_t number = 1; (marks->anywhere || number <= TITLE_LINES_MAX) && start < end;
         number++) {
        const char *stop = start;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
            *header = (struct csv_header){(size_t)(start - head), number, *delimiter};
            if (is_header(&(struct line){start, stop, *delimiter}, marks))
                return true;
        }
        if (end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n')
            stop++;
        start = stop + (stop < end);
    }
    return false;
}
