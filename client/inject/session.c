#include "client/inject/session.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/arith.h"
#include "client/claim.h"
#include "client/source.h"

struct session session;

bool session_is_here(void)
{
    return session.pid == getpid();
}

/* The earliest start of a launch that CUPTI recorded at or after this time. */
static int64_t launched_since(int64_t recorded_ns)
{
    return max_i64(recorded_ns - FLUSH_PERIOD_NS, min_i64(session.began_ns, recorded_ns));
}

static int64_t note_callback(void)
{
    int64_t now_ns = clock_wall_ns();
    if (session.ending != ENDING_PROFILER) /* the last buffers come with tracing already off */
        session.owned_ns = now_ns;
    session.callbacks++;
    if (session.awaiting_proof && atomic_exchange(&session.awaiting_proof, false))
        bell_ring(&session.work);
    return now_ns;
}

/* It runs inside the program's launch call. */
void session_lend(uint8_t **buffer, size_t *size, size_t *records_max)
{
    int saved_errno = errno;
    bool is_first = !session.callbacks;
    struct loan loan = buffers_lend(&session.buffers, note_callback());
    *buffer = loan.data;
    *size = loan.size;
    *records_max = loan.records_max;

    /* The first has the GPUs, which should be known before another thread's launches arrive. */
    if (is_first || (buffers_are_scarce(&session.buffers) && loan.size == BUFFER_BYTES))
        bell_ring(&session.work);
    errno = saved_errno;
}

void session_receive(struct CUctx_st *context, uint32_t stream, uint8_t *buffer, size_t size,
                     size_t filled)
{
    (void)context;
    (void)stream;
    (void)size;
    int64_t lent_ns = buffers_lent_ns(&session.buffers, buffer);
    if (!lent_ns)
        return;

    int saved_errno = errno;
    int64_t now_ns = note_callback();
    int64_t launch_ns = 0;
    if (!session.given_up && session_is_here())
        launch_ns = records_read(&session.records, buffer, min_size(filled, BUFFER_BYTES),
                                 launched_since(lent_ns), now_ns);
    buffers_take_back(&session.buffers, buffer, launch_ns);
    errno = saved_errno;
}

void session_give_up(const char *format, ...)
{
    if (atomic_exchange(&session.given_up, true))
        return;
    claim_set(false);

    char reason[sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    source_set_note(session.client, reason);

    int64_t whole_until_ns = min_i64(session.owned_ns, buffers_oldest_ns(&session.buffers));
    source_begin_gap(session.client, HOLE_NOT_CAPTURING, launched_since(whole_until_ns));

    /* That gap covers the rest, and `kstatctl resume` would wait for the first of these. */
    int64_t now_ns = clock_wall_ns();
    source_end_gap(session.client, HOLE_PAUSE, now_ns);
    source_end_gap(session.client, HOLE_DUTY_CYCLE, now_ns);
    source_end_gap(session.client, HOLE_GRAPH_LEVEL, now_ns);
}
