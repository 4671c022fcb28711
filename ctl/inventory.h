/* The answer of a command that lists GPUs, jobs or processes. */
#ifndef CTL_INVENTORY_H
#define CTL_INVENTORY_H

#include "ctl/question.h"

struct inventory {
    struct table_layout layout;
    const char *const *order; /* as for order_rows() */
    bool has_busy_share;      /* which needs a note if the launches were laid end to end */
};

/* Prints the rows in order, or if there are none what exists nearby. It borrows them; NULL means
 * that memory ran out. It may ask, so nothing must have been printed. */
int inventory_print(struct invocation *invocation, const struct inventory *inventory,
                    const json_t *rows, const struct coverage *coverage);

#endif
