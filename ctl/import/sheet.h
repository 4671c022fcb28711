/* A CSV file with a launch in each row, as its program wrote it or as a spreadsheet saved it.
 * A dialect says which columns there are, and turns their values into kstat's. */
#ifndef CTL_IMPORT_SHEET_H
#define CTL_IMPORT_SHEET_H

#include "ctl/import/csv.h"
#include "ctl/import/csv_header.h"
#include "ctl/import/numeral.h"
#include "ctl/import/rows.h"

struct sheet;

/* Of several for one field, the first in the dialect's list that the file has is read. */
struct sheet_column {
    const char *name;
    enum field field;
    enum field_kind kind;
};

struct sheet_dialect {
    const struct sheet_column *columns; /* NULL: kstat's own, and any other gets a warning */
    size_t column_count;

    /* Both may be NULL. The first sees the cells as they are, in the draft, and returns false for
     * a row that is no launch. It sees the first rows twice. */
    bool (*is_launch)(struct sheet *sheet);

    /* The second sees plain numbers. It returns 0, or what a format's read() may, without the
     * place. */
    int (*convert)(struct sheet *sheet, struct error *error);
};

struct sheet {
    struct rows rows;
    void *context;                 /* the dialect's */
    enum field_kind kinds[FIELDS]; /* how each is read, which is_launch() may change */
    bool is_short;                 /* the row lacks cells that are needed */

    const struct sheet_dialect *dialect;
    struct csv csv;
    struct numeral_style style;
    enum field *columns;
    size_t column_count;
    size_t column_capacity;
    size_t columns_needed; /* up to the last that is a field */
    size_t surplus;        /* the number of a cell with text beyond the header, or 0 */
    bool starts_as_total;  /* the row's first cell is a word such as Total */
    bool saw_other_encoding;
    bool saw_total;
};

/* For a format's recognizes(): whether the head has such a header, and is no Chrome trace. */
bool sheet_recognizes(const char *head, size_t len, const struct csv_marks *marks);

/* Reads from `header`, whose offset counts from where the input stands, to the end. */
int sheet_read(struct reading *reading, const struct csv_header *header,
               const struct sheet_dialect *dialect, void *context);

#endif
