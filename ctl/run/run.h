/* One run of a program under capture: what was arranged for it, and what came of it. */
#ifndef CTL_RUN_RUN_H
#define CTL_RUN_RUN_H

#include "ctl/capture.h"
#include "ctl/command.h"

struct run {
    char name[LABEL_MAX + 1]; /* made up and unique; files are named after it */
    char job[LABEL_MAX + 1];  /* the user's or the scheduler's, or else the name */
    char socket_dir[PATH_MAX];
    char db[PATH_MAX]; /* of the private daemon; "" if the service records */
    bool db_is_made_up;
    bool obstructed; /* the injection is not in place, though libkstat itself may record */
    struct obstacle obstacle;
    pid_t pid;
    int64_t started_ns;
    int64_t ended_ns;
};

/* The run's processes, among all that the daemon knows. */
struct members {
    json_t *rows;         /* as question_list() gives them */
    struct filter filter; /* selects all their launches; it borrows from the run */
    bool overlapped;      /* it also selects processes that were there before the run */
    bool uncertain;       /* some of the rows may be another run's */
};

/* Waits a moment for the daemon to notice those that have ended. The caller frees `rows`, also
 * after a failure. */
int run_find_members(struct invocation *invocation, const struct run *run, struct members *members);

/* Prints the top kernels and the way to the timeline, or why there are none, on standard error. */
int run_print_report(struct invocation *invocation, const struct run *run,
                     const struct members *members);

#endif
