#include "ctl/stragglers/finding.h"

#include <math.h>

#include "base/arith.h"
#include "base/text.h"
#include "base/units.h"
#include "ctl/output/row.h"

/* A cause accounts for at least one of these. Where collectives overlap with compute, one holdup
 * makes a rank late to many, so the delay can be far more than its cause. */
#define EXPLAINED_OF_DELAY 0.2
#define EXPLAINED_OF_SPAN 0.01

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_SLOW_GPU,
    CAUSE_SLOW_HOST,
    CAUSE_MORE_WORK,
    CAUSE_GPU_OR_WORK,
};

static const struct {
    const char *word;
    const char *text;
} mismatches[MISMATCHES] = {
    [MISMATCH_NO_COLLECTIVES] = {"no_collectives", "no collective kernel was recorded"},
    [MISMATCH_UNTIMED] = {"untimed", "the collectives have no durations"},
    [MISMATCH_SHED] = {"shed", "only totals are left of the collectives"},
    [MISMATCH_TOO_FEW] = {"too_few", "there are too few collectives to verify a match"},
    [MISMATCH_ALONE] = {"alone", "no other rank has collectives to match"},
    [MISMATCH_STAGES] = {"stages", "most are sends and receives between ranks that do different "
                                   "work, as with pipeline stages or sharded tables"},
    [MISMATCH_APART] = {"apart", "the collectives do not end together with those of other ranks, "
                                 "as with different groups, pipeline stages, or recordings of "
                                 "different times"},
    [MISMATCH_SEQUENCE] = {"sequence", "the sequence of collectives differs from that of other "
                                       "ranks, as with different groups, pipeline stages, or "
                                       "launches that were lost"},
    [MISMATCH_AMBIGUOUS] = {"ambiguous", "the recordings cannot be paired one to one, and the "
                                         "steps are too much alike to tell which is which"},
};

const char *finding_mismatch_word(enum mismatch mismatch)
{
    return mismatches[mismatch].word;
}

const char *finding_mismatch_text(enum mismatch mismatch)
{
    return mismatches[mismatch].text;
}

const struct speed *finding_speed(const struct member *member)
{
    return member->lateness.straggler && member->lateness.accounted ? &member->speed
                                                                    : &member->overall_speed;
}

static enum cause cause_of(const struct member *member)
{
    const struct lateness *lateness = &member->lateness;
    const struct speed *speed = finding_speed(member);
    int64_t larger_ns = max_i64(lateness->extra_busy_ns, lateness->extra_idle_ns);
    double least_ns = fmin(EXPLAINED_OF_DELAY * (double)lateness->delay_ns,
                           EXPLAINED_OF_SPAN * (double)lateness->span_ns);
    if (!lateness->straggler || !lateness->accounted || (double)larger_ns <= least_ns)
        return speed->slow ? CAUSE_SLOW_GPU : CAUSE_UNKNOWN;
    if (lateness->extra_idle_ns > lateness->extra_busy_ns)
        return CAUSE_SLOW_HOST;
    if (!speed->known)
        return speed->apart ? CAUSE_MORE_WORK : CAUSE_GPU_OR_WORK;

    double explained_ns = (double)lateness->busy_ns * speed->slowdown / (1 + speed->slowdown);
    return 2 * explained_ns >= (double)lateness->extra_busy_ns ? CAUSE_SLOW_GPU : CAUSE_MORE_WORK;
}

const char *finding_cause(const struct member *member)
{
    static const char *const words[] = {
        [CAUSE_SLOW_GPU] = "slow_gpu",
        [CAUSE_SLOW_HOST] = "slow_host",
        [CAUSE_MORE_WORK] = "more_work",
        [CAUSE_GPU_OR_WORK] = "slow_gpu_or_more_work",
    };
    return words[cause_of(member)];
}

static void put_slowdown(struct buf *out, const struct member *member)
{
    buf_puts(out, "the same kernels and shapes take ");
    units_put_fraction(out, finding_speed(member)->slowdown);
    buf_puts(out, " longer than on other ranks.");
}

static void put_extra_busy(struct buf *out, const struct member *member, const char *lead)
{
    buf_printf(out, " %s: it computes for ", lead);
    units_put_duration(out, member->lateness.extra_busy_ns);
    buf_puts(out, " longer, ");
}

static void put_cause(struct buf *out, const struct member *member)
{
    switch (cause_of(member)) {
    case CAUSE_SLOW_GPU:
        buf_puts(out, " Its GPU is slow: ");
        put_slowdown(out, member);
        break;
    case CAUSE_SLOW_HOST:
        buf_puts(out, " Its host is slow: its GPU runs no kernel for ");
        units_put_duration(out, member->lateness.extra_idle_ns);
        buf_puts(out, " longer. Copies are not recorded, and count as such time.");
        break;
    case CAUSE_MORE_WORK:
        put_extra_busy(out, member, "It has more work");
        buf_puts(out, member->speed.known ? "though most of its kernels are about as fast."
                                          : "in other kernels or shapes than most ranks.");
        break;
    case CAUSE_GPU_OR_WORK:
        put_extra_busy(out, member, "It has a slow GPU or more work");
        buf_puts(out, "and no other rank is known to run the same shapes.");
        break;
    case CAUSE_UNKNOWN:
        buf_puts(out, member->lateness.accounted
                          ? " What was recorded does not show why."
                          : " Why cannot be told, since launches or their durations are missing.");
        break;
    }
}

void finding_put(struct buf *out, const struct member *member)
{
    const struct lateness *lateness = &member->lateness;
    const char *host = row_text(member->about, "host");
    if (!lateness->straggler && cause_of(member) == CAUSE_UNKNOWN)
        return;

    buf_printf(out, "Rank %lld%s", (long long)member->rank, *host ? " on " : "");
    text_put_printable(out, host, strlen(host));
    if (!lateness->straggler) {
        buf_puts(out, " has a slow GPU: ");
        put_slowdown(out, member);
        buf_puts(out, lateness->matched ? " It is not steadily late at the collectives examined."
                                        : " Whether others wait for it cannot be told.");
        return;
    }
    buf_puts(out, " holds the job back: it came last to ");
    units_put_count(out, lateness->times_last);
    buf_puts(out, " of ");
    units_put_count(out, lateness->matched);
    buf_puts(out, " collectives, and ");
    units_put_duration(out, lateness->delay_ns);
    buf_puts(out, " later in all than a typical rank.");
    put_cause(out, member);
}
