/* A streaming reader of RFC 4180 cells, with any delimiter and any of the three line ends. */
#ifndef CTL_IMPORT_CSV_H
#define CTL_IMPORT_CSV_H

#include "ctl/import/clip.h"
#include "ctl/input/input.h"

enum csv_end {
    CSV_END_CELL,
    CSV_END_ROW,
    CSV_END_FILE, /* with no line end before it */
};

struct csv {
    /* The latest cell. It may hold NULs, and lasts until the next call. */
    const char *text;
    size_t len;
    size_t column; /* from 0 */
    enum csv_end end;
    uint64_t row_line; /* where its row began */

    struct input *input;
    char delimiter;
    uint64_t line;
    struct clip cell;
};

/* `line` is the number of the line that the input stands at. */
struct csv csv_start(struct input *input, char delimiter, uint64_t line);
void csv_free(struct csv *csv);

/* Reads a cell, without the spaces outside its quotes. Returns 1, 0 after the last row, -ENODATA
 * (the file ends inside quotes), -EBADMSG or -ENOMEM. */
int csv_next(struct csv *csv, struct error *error);

#endif
