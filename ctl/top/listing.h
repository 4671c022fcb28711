/* A pane on the screen: a title, the headings, and as many rows and columns as fit. */
#ifndef CTL_TOP_LISTING_H
#define CTL_TOP_LISTING_H

#include "ctl/top/canvas.h"
#include "ctl/top/pane.h"

enum {
    LISTING_FRAME_LINES = 2,
};

struct listing {
    struct pane *pane;
    const struct sample *sample;
    const char *scope;    /* follows the title: " of GPU 3", or "" */
    const char *if_empty; /* for a sample that has no rows */
    const json_t *chosen; /* the row to mark, or NULL */
    bool focused;
    int across; /* how many lists may stand side by side, if the rows do not fit in one */
};

void listing_draw(const struct listing *listing, struct area area);

/* A line across the area with a title in it, and a remark, which may be "", at its right end. */
void listing_draw_title(struct area area, bool focused, const char *title, const char *remark);

#endif
