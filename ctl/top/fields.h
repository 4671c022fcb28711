/* The columns of each pane, for the screen and for printing once. */
#ifndef CTL_TOP_FIELDS_H
#define CTL_TOP_FIELDS_H

#include "ctl/top/sample.h"

enum {
    FIELDS_MAX = 24,
    PANE_KEYS_MAX = 6,
};

enum look {
    LOOK_VALUE,
    LOOK_NODE,      /* a value that is shown only when several nodes were asked */
    LOOK_BAR,       /* a fraction, drawn; only on the screen */
    LOOK_SPARKLINE, /* takes the room that is left, as a kernel's name does */
};

struct field {
    struct column column;
    enum look look;
    int width; /* the least for a number, so that columns hold still; for a text, the most */

    /* A key of order_rows(), for its first direction. NULL: one cannot sort by it. */
    const char *order;
};

struct pane_layout {
    const char *title;
    const char *noun;
    const struct field *fields;
    size_t field_count;
    const char *first_order;             /* that of one of the fields */
    const char *identity[PANE_KEYS_MAX]; /* the keys that tell rows apart, up to a NULL */
    const char *ties[PANE_KEYS_MAX];
};

extern const struct pane_layout pane_layouts[PANE_KINDS];

/* Whether people are shown the field. */
bool field_applies(const struct field *field, const struct sample *sample);

#endif
