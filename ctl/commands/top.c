/* `top`: keys and samples in turn, until the user quits. */
#include <locale.h>
#include <signal.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/question.h"
#include "ctl/top/frame.h"
#include "ctl/top/keys.h"
#include "ctl/top/once.h"
#include "ctl/top/screen.h"

#define INTERVAL_MIN_NS (100 * NS_PER_MS)

enum {
    TICK_MS = 250, /* for what changes with time alone: a sample's age */
    KEYS_A_FRAME = 64,
};

int command_top_check(const struct options *options, struct error *error)
{
    if (options->interval_ns < INTERVAL_MIN_NS)
        return error_set(error, -EINVAL, "--interval is at least 100ms");
    return 0;
}

static int take_news(struct view *view, struct feed *feed)
{
    struct sample *sample = feed_poll(feed, &view->feed);
    if (sample && !view->held)
        return view_show(view, sample);
    sample_free(sample);
    return 0;
}

/* Keys that have come at once are all taken before the next frame, so a held key never lags. */
static int take_keys(struct view *view, struct feed *feed)
{
    struct subject before = {0};
    subject_copy(&before, &view->subject);
    bool was_held = view->held;

    int rc = 0;
    for (int i = 0; rc == 0 && !view->quitting && i < KEYS_A_FRAME; i++) {
        int key = screen_wait(i ? 0 : TICK_MS);
        view->quitting = key == SCREEN_OVER;
        if (key >= SCREEN_NOTHING)
            break;
        rc = keys_apply(view, key);
    }

    bool changed = !subject_is_same(&before, &view->subject);
    view->held &= !changed;
    if (changed || (was_held && !view->held)) {
        view->wanted_ns = clock_steady_ns();
        view->overdue_ns = max_i64(view->overdue_ns, view->feed.overdue_ns);
        feed_ask(feed, &view->subject);
    }
    subject_free(&before);
    return rc;
}

static int follow(struct view *view, struct feed *feed)
{
    int rc = 0;
    while (rc == 0 && !view->quitting) {
        rc = take_news(view, feed);
        if (rc == 0 && screen_is_ours())
            frame_draw(view);
        if (rc == 0)
            rc = take_keys(view, feed);
    }
    return rc;
}

static int run_on_screen(struct invocation *invocation, enum top_window window)
{
    int rc = screen_open(&invocation->error);
    if (rc < 0)
        return rc;
    canvas_prepare();

    struct view view;
    view_init(&view, &invocation->options, window);
    struct feed *feed = NULL;
    rc = feed_start(invocation, &view.subject, screen_wake, &feed);
    if (rc == 0)
        rc = question_explain(follow(&view, feed), &invocation->error);

    int ending_signal = screen_close();
    if (feed)
        feed_stop(feed, invocation);
    view_free(&view);
    if (ending_signal)
        (void)raise(ending_signal);
    return rc;
}

int command_top(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    (void)setlocale(LC_CTYPE, "");

    /* A file is mostly opened after the fact, when the last minute has nothing to show. */
    enum top_window window = window_of(options, options->service.db ? WINDOW_ALL : WINDOW_1M);
    int rc = invocation_connect(invocation, SERVICE_READ);
    if (rc < 0)
        return rc;
    if (options->once || options->output.format != FORMAT_TABLE || !screen_is_possible())
        return once_print(invocation, window);
    return run_on_screen(invocation, window);
}
