/* What the parts of the stand-in for libcupti share. */
#ifndef TESTS_STANDIN_CUPTI_STATE_H
#define TESTS_STANDIN_CUPTI_STATE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "tests/standin/cupti/releases.h"
#include "tests/standin/libcupti.h"
#include "tests/standin/observer.h"

/* LeakSanitizer can crash on the thread-local block that a dlopen()ed library gets otherwise. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#pragma GCC visibility push(hidden)

/* A record before it is written to a buffer. */
struct entry {
    union {
        uint32_t kind;
        struct cupti_kernel kernel;
        struct cupti_graph graph;
        struct cupti_device device;
        uint8_t bytes[RECORD_BYTES_MAX];
    };
    size_t size;
    int64_t complete_ns; /* on the wall clock */
    char name[256];
    struct entry *earlier;
};

/* calls.c */
const struct release *release(void);
bool is_enabled(uint32_t kind);

/* records.c */
extern const struct standin_observer observer;
void describe_devices(void);

/* Writes the record as it stands at that time. */
void entry_write(struct entry *entry, uint8_t *to, int64_t now_ns);

/* queue.c */
extern THREAD_LOCAL bool in_callback;
extern atomic_size_t dropped;

/* Returns the callback that was there before. */
cupti_buffer_requested *queue_register(cupti_buffer_requested *requested,
                                       cupti_buffer_completed *completed);
void queue_add(struct entry *entry); /* takes it */
void queue_flush(bool forced);

#pragma GCC visibility pop

#endif
