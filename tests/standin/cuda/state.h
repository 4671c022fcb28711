/* What the parts of the libcuda stand-in share. One lock guards all of it, and no object is ever
 * freed, so that the use of a dead one is noticed. */
#ifndef TESTS_STANDIN_CUDA_STATE_H
#define TESTS_STANDIN_CUDA_STATE_H

#include <stdbool.h>

#include "tests/standin/libcuda.h"
#include "tests/standin/observer.h"

enum {
    DEVICES_MAX = 16
};

/* The ordinals are not the handles, so that code which confuses them fails. */
#define DEVICE_HANDLE(ordinal) ((ordinal) + 100)
#define DEVICE_ORDINAL(handle) ((handle)-DEVICE_HANDLE(0))

/* One life of a context. A primary context's handle gets another after a reset. */
struct life {
    uint32_t id;
    int device; /* ordinal */
    bool destroyed;
    int64_t busy_until_ns;
    int blocking_captures;
    struct CUstream_st *legacy;
};

struct CUctx_st {
    struct life *life;
    int retained;
};

enum step {
    STEP_OTHER,
    STEP_EVENT,
    STEP_TIMED_KERNEL, /* one that directly follows an event */
};

struct CUstream_st {
    struct CUctx_st *context;
    struct life *life;
    uint32_t id;
    bool blocking;
    int64_t tail_ns; /* wall: when all of its work is done */
    enum step last;
    struct CUgraph_st *capture;
    unsigned capture_mode;
};

struct node {
    struct standin_kernel kernel;
    int64_t duration_ns;
    struct node *next;
};

struct CUgraph_st {
    struct node *first;
    struct node *last;
    uint32_t id;
};

struct CUfunc_st {
    struct CUmod_st *module; /* NULL: unloaded */
    char name[256];
    bool is_kernel; /* a CUkernel */
    bool takes_duration;
    bool launched;
    int32_t registers;
    int32_t shared_bytes;
    int32_t local_bytes;
    uint32_t cluster[3];
};

struct CUmod_st {
    struct life *life; /* NULL in a library */
};

/* Begins a call: counts it, and holds the lock until the function returns. ENTER returns at once if
 * the driver is not usable, or the call was told to fail. */
#define ENTER(name)                                                                                \
    __attribute__((cleanup(call_leave))) unsigned entered = call_enter(#name);                     \
    if (entered != CUDA_OK)                                                                        \
    return entered
unsigned call_enter(const char *name);
void call_leave(const unsigned *entered);

/* Zeroed, and kept for good. */
void *standin_new(size_t size);

int64_t standin_setting(const char *name, int64_t otherwise);
bool device_exists(int handle);

/* The calling thread's context, or the error for having no live one. */
unsigned context_current(struct CUctx_st **context);

/* Checks the use of something that belongs to `life`. */
unsigned context_check_owned(const struct life *life, const char *call);

struct CUstream_st *stream_new(struct CUctx_st *context, bool blocking);

/* Turns a handle, which may be a special one, into a stream that can take work. */
unsigned stream_resolve(struct CUstream_st **stream);

/* For a call that breaks a capture unless the thread is in relaxed mode. */
void capture_check_unsafe(const char *call);

/* Does what a few known kernels would do to memory. */
void twin_run(const struct standin_kernel *kernel, void **parameters);

#endif
