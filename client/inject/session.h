/* What the parts of the injection share. There is one session in a process: CUPTI's callbacks carry
 * no context.
 *
 *   main.c     starts it inside cuInit(), and ends it at exit or when a profiler starts
 *   session.c  answers CUPTI's callbacks, in the program's threads and in CUPTI's
 *   tracer.c   is the one thread that calls CUPTI after the start
 *   tenure.c   tells that thread whether CUPTI is still ours */
#ifndef CLIENT_INJECT_SESSION_H
#define CLIENT_INJECT_SESSION_H

#include <sys/types.h>

#include "base/clock.h"
#include "client/bell.h"
#include "client/inject/buffers.h"
#include "client/inject/records.h"
#include "client/inject/settings.h"

/* How often CUPTI is flushed, and so about how long after a launch it may write the record. */
#define FLUSH_PERIOD_NS (250 * NS_PER_MS)

enum ending {
    ENDING_NONE,
    ENDING_EXIT,
    ENDING_PROFILER, /* one is about to register with CUPTI, and waits */
};

struct session {
    /* Fixed before tracing starts. */
    pid_t pid;
    int64_t began_ns;
    struct kstat_client *client;
    struct cupti cupti;
    struct inject_settings settings;

    struct buffers buffers;
    struct records records;
    _Atomic uint64_t callbacks; /* how often CUPTI has called */
    _Atomic int64_t owned_ns;   /* when it last did */
    atomic_bool awaiting_proof; /* the thread wants to hear of the next call */

    atomic_int ending; /* enum ending: what is asked of the thread */
    atomic_bool running;
    atomic_bool given_up; /* for good: CUPTI is left alone, and what it delivers is ignored */
    struct bell work;
    struct bell ended;
};

extern struct session session;

/* False in a forked child, where CUDA does not work and the thread does not exist. */
bool session_is_here(void);

cupti_buffer_requested session_lend;
cupti_buffer_completed session_receive;

/* Any thread; only the first call counts. The gap starts early enough to cover every launch that
 * CUPTI has not delivered, and the reason becomes the process's note. */
void session_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
