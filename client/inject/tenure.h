/* Whether CUPTI still delivers to kstat. A tool that registers its own buffer callbacks replaces
 * ours with no word, and from then on the program only seems idle. Turning kinds off would then
 * empty that tool's profile, and turning them on would fill its memory.
 *
 * Two things tell the difference. torch.profiler changes CUPTI's clock. And CUPTI can be asked to
 * describe the GPUs again, for which it needs a buffer from whoever is registered. */
#ifndef CLIENT_INJECT_TENURE_H
#define CLIENT_INJECT_TENURE_H

#include <stdbool.h>
#include <stdint.h>

enum tenure_verdict {
    TENURE_UNSURE,
    TENURE_OURS,
    TENURE_LOST,
};

/* Start from a zeroed one. Only the tracer's thread uses it. */
struct tenure {
    uint64_t callbacks;     /* the session's count at the last look */
    int64_t heard_ns;       /* steady clock: when that last changed, or CUPTI was asked */
    uint64_t trial_records; /* the device records before the first question; 0 until then */
    int64_t questions;
};

bool tenure_clock_is_changed(void);

/* Flushes the complete buffers unless CUPTI is plainly lost, and judges by what comes back. If
 * nothing does, it asks: at once where `urgent`, otherwise only if `tracing` has been silent for a
 * while. */
enum tenure_verdict tenure_flush(struct tenure *tenure, bool tracing, bool urgent);

#endif
