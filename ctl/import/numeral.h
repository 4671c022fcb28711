/* Numbers as spreadsheets and people in any country write them: 1,234.5 and 1.234,5 and 1 234,5.
 *
 * Most show by their form which mark is the decimal one. For the rest, such as 1.234, the other
 * numbers of the file decide, and failing those the custom that goes with its delimiter. */
#ifndef CTL_IMPORT_NUMERAL_H
#define CTL_IMPORT_NUMERAL_H

#include "ctl/import/field.h"

enum {
    NUMERAL_SIZE = 128
};

struct numeral_style {
    char custom; /* the decimal mark that such files usually have */
    bool saw_point;
    bool saw_comma;
};

enum numeral_result {
    NUMERAL_PLAIN,     /* rewritten for decimal_parse() */
    NUMERAL_BLANK,     /* a word for "not known" */
    NUMERAL_OTHER,     /* no number */
    NUMERAL_AMBIGUOUS, /* its mark could be either */
};

/* `text` has a NUL after it. The style learns from it. */
enum numeral_result numeral_read(struct numeral_style *style, enum field_kind kind,
                                 const char *text, char plain[NUMERAL_SIZE]);

#endif
