/* What top asks about: a window, and the rows that have been chosen. */
#ifndef CTL_TOP_SUBJECT_H
#define CTL_TOP_SUBJECT_H

#include "ctl/options.h"

enum top_window {
    WINDOW_1M,
    WINDOW_5M,
    WINDOW_15M,
    WINDOW_ALL,
    WINDOW_GIVEN, /* that of --since and --until */
};

enum pane_kind {
    PANE_GPUS,
    PANE_PROCESSES,
    PANE_KERNELS,
    PANE_SHAPES,
    PANE_KINDS,
};

/* What to ask about, within the command line's filter. A chosen row is one of an earlier sample,
 * and narrows the panes after its own. */
struct subject {
    enum top_window window;
    json_t *chosen[PANE_SHAPES]; /* each a reference, or NULL */
};

/* "5m". */
const char *window_label(enum top_window window);

/* The one that the options name, or else `otherwise`. */
enum top_window window_of(const struct options *options, enum top_window otherwise);

/* `to` must be zeroed or a subject. The two have no JSON in common, which threads must not: jansson
 * does not order the freeing of a value after another thread's use of it. */
void subject_copy(struct subject *to, const struct subject *from);
void subject_free(struct subject *subject);
bool subject_has_same_choice(const struct subject *a, const struct subject *b, enum pane_kind pane);
bool subject_is_same(const struct subject *a, const struct subject *b);

/* The command line's filter over the subject's window, narrowed by what is chosen in the panes
 * before `pane`. It borrows from both arguments. */
struct filter subject_filter(const struct subject *subject, const struct filter *given,
                             enum pane_kind pane);

/* The node of what is chosen in the panes before `pane`, or NULL. A filter has no place for it, and
 * another node may have the same pid. It borrows from the subject. */
const char *subject_node(const struct subject *subject, enum pane_kind pane);

#endif
