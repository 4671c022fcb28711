/* The stand-in for libcupti, which watches the one for libcuda. It takes every liberty that CUPTI's
 * documentation allows: threads share a buffer (12) or each has its own (13), its records come last
 * first, a running kernel holds it back, and a name dies with the callback. It aborts on a broken
 * rule.
 *
 * STANDIN_CUPTI=12.1         the release whose records it writes (cupti/releases.h); else 13.0
 * STANDIN_CUPTI_FAIL=CALL:N  that call returns error N, or with N = -1 never returns
 * STANDIN_CUPTI_DUMPS=N      it describes the GPUs only so many times
 * STANDIN_CUPTI_SLOW=MS      a forced flush takes that long
 * STANDIN_CUPTI_LOG=FILE     gets a line for "loaded", and each "enable KIND" and "disable KIND",
 *                            and "questioned" once a second request for the GPUs is flushed
 *
 * A kernel's name can choose its fate: "dropped", "untimed" (both times 0), "backwards" (it ends
 * before it starts), "astray" (on another clock), "nameless" or "unreadable".
 *
 * Whoever registers buffer callbacks second is a profiler, and from then on only its thread may
 * change what is traced. */
#ifndef TESTS_STANDIN_LIBCUPTI_H
#define TESTS_STANDIN_LIBCUPTI_H

#include "driver/cupti.h"
#include "driver/cupti_records.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a declaration */
#define X(member, symbol, parameters) uint32_t symbol parameters;
CUPTI_CALLS(X)
#undef X

#endif
