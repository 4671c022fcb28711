/* All that the screen shows: the latest sample, and what the keys have made of it. */
#ifndef CTL_TOP_VIEW_H
#define CTL_TOP_VIEW_H

#include "ctl/top/feed.h"
#include "ctl/top/pane.h"

/* A text that covers the panes. */
enum sheet {
    SHEET_NONE,
    SHEET_HELP,
    SHEET_COVERAGE,
    SHEET_NAME,
};

struct view {
    const struct options *options;
    struct subject subject; /* what is wanted; the sample may still be of another */
    int64_t wanted_ns;      /* since when, by the steady clock */
    struct sample *sample;  /* NULL before the first */
    struct feed_state feed;
    int64_t sampled_ns; /* these two as in `feed`, but of the sample that is shown */
    int64_t overdue_ns;

    struct pane panes[PANE_KINDS];
    enum pane_kind focus; /* PANE_SHAPES while a kernel is open */
    enum sheet sheet;
    int sheet_line; /* the first that is shown */
    int sheet_height;
    bool typing; /* the filter of the focused pane */
    bool zoomed;
    bool held;
    bool quitting;
};

enum freshness {
    FRESH,
    HELD,
    ASKING, /* there is no answer yet about what is wanted */
    STALE,  /* the daemon has failed, or is late */
};

void view_init(struct view *view, const struct options *options, enum top_window window);
void view_free(struct view *view);

/* Takes the sample. Returns 0 or -ENOMEM. */
int view_show(struct view *view, struct sample *sample);

enum freshness view_freshness(const struct view *view, int64_t steady_ns);

#endif
