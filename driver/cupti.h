/* Finding and loading CUPTI, and the few of its calls that kstat uses.
 * tests/unit/cupti_oracle_test.c checks the declarations against NVIDIA's headers. */
#ifndef DRIVER_CUPTI_H
#define DRIVER_CUPTI_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum cupti_result {
    CUPTI_OK = 0,
    CUPTI_NO_MORE_RECORDS = 12,
    CUPTI_NOT_INITIALIZED = 15, /* also: the driver is too old for this CUPTI */
    CUPTI_INVALID_KIND = 21,    /* also: an incomplete record */
    CUPTI_IN_USE = 39,          /* another tool has subscribed */
};

enum cupti_kind {
    CUPTI_KIND_DEVICE = 8,
    CUPTI_KIND_CONCURRENT_KERNEL = 10,
    CUPTI_KIND_GRAPH_TRACE = 51,
};

enum cupti_flush {
    CUPTI_FLUSH_COMPLETE = 0, /* the buffers in which every record is complete */
    CUPTI_FLUSH_FORCED = 1,   /* every buffer: a kernel that has not ended loses its times */
};

struct CUctx_st;
struct CUpti_Subscriber_st;
struct cupti_record; /* driver/cupti_records.h */

typedef uint64_t cupti_clock(void);
typedef void cupti_callback(void *context, uint32_t domain, uint32_t id, const void *data);
typedef void cupti_buffer_requested(uint8_t **buffer, size_t *size, size_t *records_max);
typedef void cupti_buffer_completed(struct CUctx_st *context, uint32_t stream, uint8_t *buffer,
                                    size_t size, size_t filled);

/* X(member, symbol, parameters). Each returns an enum cupti_result. */
#define CUPTI_CALLS(X)                                                                             \
    X(get_version, cuptiGetVersion, (uint32_t *))                                                  \
    X(get_result_string, cuptiGetResultString, (uint32_t, const char **))                          \
    X(get_timestamp, cuptiGetTimestamp, (uint64_t *))                                              \
    X(subscribe, cuptiSubscribe, (struct CUpti_Subscriber_st **, cupti_callback *, void *))        \
    X(unsubscribe, cuptiUnsubscribe, (struct CUpti_Subscriber_st *))                               \
    X(register_callbacks, cuptiActivityRegisterCallbacks,                                          \
      (cupti_buffer_requested *, cupti_buffer_completed *))                                        \
    X(register_clock, cuptiActivityRegisterTimestampCallback, (cupti_clock *))                     \
    X(enable, cuptiActivityEnable, (uint32_t))                                                     \
    X(enable_and_dump, cuptiActivityEnableAndDump, (uint32_t))                                     \
    X(disable, cuptiActivityDisable, (uint32_t))                                                   \
    X(flush_all, cuptiActivityFlushAll, (uint32_t))                                                \
    X(get_next_record, cuptiActivityGetNextRecord, (uint8_t *, size_t, struct cupti_record **))    \
    X(get_dropped, cuptiActivityGetNumDroppedRecords, (struct CUctx_st *, uint32_t, size_t *))

struct cupti {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a declaration */
#define CUPTI_MEMBER(member, symbol, parameters) uint32_t(*member) parameters;
    CUPTI_CALLS(CUPTI_MEMBER)
#undef CUPTI_MEMBER
    char path[PATH_MAX];
    int major;            /* 12 or 13, from the library's soname */
    uint32_t api_version; /* 130001 for 13.0 Update 1, 28 for 12.9; 0 if no driver is loaded */
};

/* Loads the CUPTI that suits this process, for good: see cupti_search.h for where it looks. Load
 * the driver first, if there is one, so that its version counts.
 *
 * Returns 0, -ENOENT (there is none) or -ENOTSUP (none that can be used). The error is then a
 * sentence that says why and what to do. */
int cupti_load(struct cupti *cupti, struct error *error);

/* "CUPTI_ERROR_NOT_INITIALIZED". Never NULL. */
const char *cupti_result_name(const struct cupti *cupti, uint32_t result);

#endif
