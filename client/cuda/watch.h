/* What happens around one launch, in the thread that makes it. */
#ifndef CLIENT_CUDA_WATCH_H
#define CLIENT_CUDA_WATCH_H

#include "client/cuda/tracker.h"

struct watch {
    struct site site; /* its client is NULL if the launch is not to be stored */
    struct CUstream_st *stream;
    struct tracker *tracker;
    struct ticket *ticket;
    bool timed; /* the ticket's start is recorded */
    struct sighting sighting;
    bool unsure; /* whether the stream is capturing: a launch that succeeds counts as a drop */
};

/* Just before the launch. The stream is not NULL, but the special one that NULL stands for. */
void watch_begin(struct watch *watch, const struct cuda *cuda, struct CUstream_st *stream);

/* Just after it. `config` is NULL if it failed. */
void watch_end(struct watch *watch, struct CUfunc_st *function,
               const struct cuda_launch_config *config);

#endif
