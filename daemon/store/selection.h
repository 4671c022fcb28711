/* The processes and tracks that a filter selects, and the holes in them. */
#ifndef DAEMON_STORE_SELECTION_H
#define DAEMON_STORE_SELECTION_H

#include "base/dict.h"
#include "daemon/store/reader.h"
#include "driver/survey.h"
#include "proto/query.h"

/* The holes of one cause that touch the window. */
struct hole_sum {
    int64_t processes; /* 0: there are none */
    int64_t dropped;
    int64_t first_ns;
    int64_t last_ns;
};

struct selected_process {
    struct process process;
    int64_t longest_ns;
    int64_t end_ns;   /* the latest end of any of its launches, or UNKNOWN */
    int64_t ended_ns; /* when it was last heard from or missed; HOLE_OPEN while it runs */
    bool lived_in_window;
    bool paused;     /* now, by its own word */
    bool has_tracks; /* selected or not */
    struct hole_sum holes[HOLE_CAUSES];
    size_t first_track;
    size_t track_count;
};

/* A superset, in that a process may turn out to have no launch in the window. */
struct selection {
    struct window window;
    struct selected_process *processes;
    size_t process_count;
    size_t process_capacity;
    struct track *tracks; /* those of one process stand together */
    size_t track_count;
    size_t track_capacity;
    struct dict texts;
};

/* What a selection needs to know of the daemon. */
struct vantage {
    int64_t now_ns;
    bool live;                   /* store_is_live() */
    const struct survey *survey; /* the node's GPUs, or NULL */
};

/* The filter's kernel is not for the selection but for the reader's catalog. The selection must be
 * freed also after a failure. */
int selection_load(struct selection *selection, struct db *db, const struct filter *filter,
                   const struct vantage *vantage);
void selection_free(struct selection *selection);

/* The node's own for a GPU in the survey, and otherwise the one that the process knew it by. */
int64_t selection_gpu_index(const struct track *track, const struct survey *survey);

/* Whether a filter's `gpu`, which may be NULL, selects the track's GPU. */
bool selection_gpu_matches(const struct track *track, const struct survey *survey,
                           const char *text);

static inline const struct selected_process *selection_owner(const struct track *track)
{
    return (const struct selected_process *)track->process;
}

/* Whether any touches the window. */
bool selection_has_holes(const struct selected_process *owner);

/* Whether a process is listed even with no launches: it was there, or it may have lost some. */
bool selection_lists_idle(const struct selected_process *owner, const struct filter *filter);

int64_t selection_dropped(const struct selected_process *owner);

/* The hole in a row that starts with first_ns, last_ns, dropped and cause. One that its process
 * left open ends with the process. */
struct hole selection_hole_at(struct db_rows *rows, const struct selected_process *owner);

void hole_sum_merge(struct hole_sum *into, const struct hole_sum *from);

#endif
