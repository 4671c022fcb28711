/* What a command says about its table, so that one writer can print it in every format. */
#ifndef CTL_OUTPUT_COLUMN_H
#define CTL_OUTPUT_COLUMN_H

#include <stdbool.h>
#include <stddef.h>

/* How people are shown a value. JSON and CSV always hold it exactly. */
enum unit {
    UNIT_TEXT,     /* a string, a boolean or a list of strings; cut to fit */
    UNIT_KERNEL,   /* a kernel's name, shortened to fit */
    UNIT_ID,       /* an integer as it is. It may be a string of digits, for one above 2^63 - 1 */
    UNIT_COUNT,    /* the same, with its thousands marked */
    UNIT_DURATION, /* nanoseconds */
    UNIT_TIME,     /* nanoseconds since the epoch, to the second */
    UNIT_INSTANT,  /* the same, to the microsecond */
    UNIT_BYTES,
    UNIT_FRACTION, /* 0 to 1, as a percentage */

    /* The same two, always with their sign. */
    UNIT_DURATION_CHANGE,
    UNIT_FRACTION_CHANGE,

    UNIT_DIMS, /* an array of three. In CSV, the key NAME_dim gives NAME_x, NAME_y and NAME_z */
};

struct column {
    const char *key;     /* in JSON and CSV */
    const char *heading; /* NULL: only in JSON and CSV */
    enum unit unit;

    /* A narrow terminal loses the columns with the highest number first, and never those with 0.
     * One that is not 0 is also left out when no row has a value for it. */
    unsigned expendable;
};

/* The columns are in the order of JSON and CSV. People see a kernel's name last, where its length
 * does not push the numbers apart, and rows that have a UNIT_INSTANT from that column on. */
struct table_layout {
    const struct column *columns;
    size_t column_count;
    const char *noun;  /* what the rows are: "kernels" */
    const char *empty; /* what people are told when there are none. NULL: nothing */
    bool vertical;     /* a line for each column, for a table of one row */
};

#endif
