/* Sending a recording through libkstat, as one producer for each of its processes. */
#ifndef CTL_IMPORT_REPLAY_H
#define CTL_IMPORT_REPLAY_H

#include "ctl/import/recording.h"

struct replay {
    const struct recording *recording;
    const char *socket_dir;
    struct progress *progress;
    uint64_t sent; /* launches so far, of all processes */
};

/* Returns once kstatd has stored the launches of the process, which has a job. A producer's id
 * depends only on that job, the file's content and the process's number, so kstatd stores a launch
 * once however often it is sent; `already_stored` is how many it had before. */
int replay_process(struct replay *replay, const struct recorded_process *process,
                   uint64_t *already_stored, struct error *error);

#endif
