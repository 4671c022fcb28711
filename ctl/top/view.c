#include "ctl/top/view.h"

#include "base/clock.h"
#include "ctl/kernel_order.h"

/* An answer that comes within this is not worth a flicker. Titles always say what is shown. */
#define ASKING_SHOWN_AFTER_NS (NS_PER_SECOND / 3)

void view_init(struct view *view, const struct options *options, enum top_window window)
{
    *view = (struct view){
        .options = options,
        .subject.window = window,
        .wanted_ns = clock_steady_ns(),
        .focus = PANE_KERNELS,
    };
    const char *sort_key = kernel_order_named(options->sort)->key;
    for (enum pane_kind kind = 0; kind < PANE_KINDS; kind++)
        pane_init(&view->panes[kind], kind, kind == PANE_KERNELS ? sort_key : NULL);
}

void view_free(struct view *view)
{
    for (size_t i = 0; i < PANE_KINDS; i++)
        pane_free(&view->panes[i]);
    subject_free(&view->subject);
    sample_free(view->sample);
}

int view_show(struct view *view, struct sample *sample)
{
    bool another = view->sample && !subject_is_same(&view->sample->subject, &sample->subject);
    sample_free(view->sample);
    view->sample = sample;
    view->sampled_ns = view->feed.sampled_ns;
    view->overdue_ns = view->feed.overdue_ns;

    int rc = 0;
    for (size_t i = 0; rc == 0 && i < PANE_KINDS; i++) {
        rc = pane_fill(&view->panes[i], sample->rows[i]);
        if (another)
            memset(view->panes[i].widest, 0, sizeof(view->panes[i].widest));
    }
    return rc;
}

enum freshness view_freshness(const struct view *view, int64_t steady_ns)
{
    if (!view->sample)
        return ASKING;
    if (view->held)
        return HELD;
    if (view->feed.failing)
        return STALE;
    if (!subject_is_same(&view->sample->subject, &view->subject) &&
        steady_ns - view->wanted_ns > ASKING_SHOWN_AFTER_NS)
        return ASKING;
    return steady_ns > view->overdue_ns ? STALE : FRESH;
}
