/* A list of rows as its user has sorted, filtered and scrolled it. */
#ifndef CTL_TOP_PANE_H
#define CTL_TOP_PANE_H

#include "ctl/top/fields.h"

enum {
    PANE_FILTER_MAX = 127,
};

struct pane {
    const struct pane_layout *layout;
    const struct field *sorted_by;
    bool reversed;
    char filter[PANE_FILTER_MAX + 1]; /* as typed: any bytes */

    json_t *all;  /* as the sample has them; NULL before the first */
    json_t *rows; /* those that pass the filter, in order */
    size_t cursor;
    bool following; /* the cursor was moved, so it stays with its row and not in its place */

    /* Kept by the drawing. */
    size_t first;
    size_t page;
    int widest[FIELDS_MAX]; /* only grows, so that columns hold still */
};

/* `sort_key` is that of a field, or NULL for the pane's usual order. */
void pane_init(struct pane *pane, enum pane_kind kind, const char *sort_key);
void pane_free(struct pane *pane);

/* Takes a reference to `rows`. These three return 0 or -ENOMEM. */
int pane_fill(struct pane *pane, json_t *rows);

/* After a change of the filter or the order. The cursor goes to the top. */
int pane_rearrange(struct pane *pane);

/* Sorts by the next field that has values, to the right (1) or the left (-1). */
int pane_step_sort(struct pane *pane, const struct sample *sample, int direction);

void pane_move(struct pane *pane, int64_t rows);

/* NULL if there are no rows. */
json_t *pane_current(const struct pane *pane);

/* Whether they are the same GPU, process, kernel or shape. Takes NULL. */
bool pane_is_same_row(const struct pane *pane, const json_t *a, const json_t *b);

bool pane_is_falling(const struct pane *pane);

#endif
