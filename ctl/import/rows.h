/* What kstat's JSON and every CSV format share: each row is a launch with its process and GPU. */
#ifndef CTL_IMPORT_ROWS_H
#define CTL_IMPORT_ROWS_H

#include "ctl/import/draft.h"
#include "ctl/import/reading.h"

struct rows {
    struct reading *reading;
    struct draft draft; /* the row being read */
    bool end_to_end;    /* the file has no start times */
    int64_t next_start_ns;
    struct error ignored; /* the names that are no field */
};

int rows_open(struct rows *rows, struct reading *reading);

/* Also adds the warnings to the reading's notes. */
void rows_close(struct rows *rows);

/* The field of a column or key. One that is none is remembered for a warning. */
enum field rows_field(struct rows *rows, const char *name, size_t len);

/* Adds the draft to the recording. On -EINVAL, the caller adds the place and asks
 * reading_refuse(). */
int rows_add(struct rows *rows);

#endif
