/* How far the data that is left can answer a question. Where chunks are gone, only whole minutes or
 * hours can be counted, and nothing can be listed. */
#ifndef DAEMON_STORE_REACH_H
#define DAEMON_STORE_REACH_H

#include "daemon/store/selection.h"

struct reach {
    enum resolution resolution; /* the coarsest in the window */
    bool widened;               /* the selection's window is larger than was asked for */
    int64_t exportable_from_ns; /* no launch in the window is gone from here on; or UNKNOWN */

    /* Processes that ran up to then have been deleted with their totals; or UNKNOWN. */
    int64_t expired_until_ns;
    bool expired_in_window;
};

/* As selection_load(). With `widen`, an edge of the window that cuts through launches whose chunks
 * are gone moves out to the edge of their rollup. */
int reach_select(struct selection *selection, struct reach *reach, struct reader *reader,
                 const struct filter *filter, const struct vantage *vantage, bool widen);

#endif
