#include "ctl/top/subject.h"

#include "base/array.h"
#include "base/clock.h"

static const struct {
    const char *label;
    int64_t length_ns;
} windows[] = {
    [WINDOW_1M] = {"1m", NS_PER_MINUTE},        [WINDOW_5M] = {"5m", 5 * NS_PER_MINUTE},
    [WINDOW_15M] = {"15m", 15 * NS_PER_MINUTE}, [WINDOW_ALL] = {"all", FILTER_ANY},
    [WINDOW_GIVEN] = {"given", FILTER_ANY},
};

const char *window_label(enum top_window window)
{
    return windows[window].label;
}

enum top_window window_of(const struct options *options, enum top_window otherwise)
{
    if (options->filter.since_ns != FILTER_ANY || options->filter.until_ns != FILTER_ANY)
        return WINDOW_GIVEN;
    for (enum top_window window = WINDOW_1M; options->window && window < WINDOW_GIVEN; window++)
        if (strcmp(options->window, windows[window].label) == 0)
            return window;
    return otherwise;
}

void subject_copy(struct subject *to, const struct subject *from)
{
    subject_free(to);
    to->window = from->window;
    for (size_t i = 0; i < ARRAY_LEN(to->chosen); i++)
        to->chosen[i] = json_deep_copy(from->chosen[i]);
}

void subject_free(struct subject *subject)
{
    for (size_t i = 0; i < ARRAY_LEN(subject->chosen); i++)
        json_decref(subject->chosen[i]);
    *subject = (struct subject){0};
}

bool subject_has_same_choice(const struct subject *a, const struct subject *b, enum pane_kind pane)
{
    return a->chosen[pane] == b->chosen[pane] || json_equal(a->chosen[pane], b->chosen[pane]);
}

bool subject_is_same(const struct subject *a, const struct subject *b)
{
    bool same = a->window == b->window;
    for (enum pane_kind pane = PANE_GPUS; pane < PANE_SHAPES; pane++)
        same &= subject_has_same_choice(a, b, pane);
    return same;
}

static void narrow_number(int64_t *wanted, const json_t *row, const char *key)
{
    if (row_number(row, key) != UNKNOWN)
        *wanted = row_number(row, key);
}

static void narrow_text(const char **wanted, const json_t *row, const char *key)
{
    if (*row_text(row, key))
        *wanted = row_text(row, key);
}

struct filter subject_filter(const struct subject *subject, const struct filter *given,
                             enum pane_kind pane)
{
    struct filter filter = *given;
    filter.window_ns = windows[subject->window].length_ns;
    if (subject->window != WINDOW_GIVEN)
        filter.since_ns = filter.until_ns = FILTER_ANY;
    if (pane > PANE_GPUS)
        narrow_text(&filter.gpu, subject->chosen[PANE_GPUS], "uuid");

    /* A pid alone is not enough: the ranks of an imported job may all have had the same. */
    const json_t *process = subject->chosen[PANE_PROCESSES];
    if (pane > PANE_PROCESSES && process) {
        narrow_number(&filter.pid, process, "pid");
        narrow_number(&filter.uid, process, "uid");
        narrow_text(&filter.job, process, "job");
        filter.rank = row_number(process, "rank");
    }
    return filter;
}

const char *subject_node(const struct subject *subject, enum pane_kind pane)
{
    const char *node = NULL;
    for (enum pane_kind before = PANE_GPUS; before < pane && before <= PANE_PROCESSES; before++)
        narrow_text(&node, subject->chosen[before], "node");
    return node;
}
