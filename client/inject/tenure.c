#include "client/inject/tenure.h"

#include "client/inject/session.h"
#include "driver/cupti_records.h"

/* From CUPTI 13 on, each answer leaves a copy of each GPU's name behind. So the silence that earns
 * a question grows by a second with each, and urgency counts only so often. */
#define SILENCE_STEP_NS NS_PER_SECOND
enum {
    URGENT_QUESTIONS_MAX = 10000
};

/* Where CUPTI cannot be asked, a callback this recent is the best proof to be had. */
#define FRESH_NS (20 * NS_PER_MS)

bool tenure_clock_is_changed(void)
{
    uint64_t cupti_ns;
    if (session.cupti.get_timestamp(&cupti_ns) != CUPTI_OK)
        return false;
    uint64_t wall_ns = (uint64_t)clock_wall_ns();
    return (cupti_ns > wall_ns ? cupti_ns - wall_ns : wall_ns - cupti_ns) > (uint64_t)NS_PER_DAY;
}

/* After the clock has stepped back, an old time can lie ahead. */
static bool is_fresh(int64_t wall_ns)
{
    int64_t age_ns = clock_wall_ns() - wall_ns;
    return age_ns >= 0 && age_ns < FRESH_NS;
}

/* That CUPTI repeats itself is not promised, so silence counts only after it was seen to. */
static bool questions_work(const struct tenure *tenure)
{
    return tenure->trial_records && session.records.device_records > tenure->trial_records;
}

static void try_a_question(struct tenure *tenure)
{
    tenure->trial_records = session.records.device_records;
    if (tenure->trial_records && session.cupti.enable_and_dump(CUPTI_KIND_DEVICE) == CUPTI_OK)
        (void)session.cupti.flush_all(CUPTI_FLUSH_COMPLETE);
}

/* The answer may go into a buffer that a running kernel holds back. It is then repeated until that
 * buffer must be full. */
static enum tenure_verdict ask(struct tenure *tenure)
{
    uint64_t before = session.callbacks;
    uint64_t room = session.buffers.lent ? BUFFER_BYTES / sizeof(struct cupti_device) : 0;
    tenure->questions++;
    for (uint64_t i = 0; i <= room && session.callbacks == before; i++)
        if (session.cupti.enable_and_dump(CUPTI_KIND_DEVICE) != CUPTI_OK)
            return TENURE_UNSURE;
    if (session.cupti.flush_all(CUPTI_FLUSH_COMPLETE) != CUPTI_OK)
        return TENURE_UNSURE;
    return session.callbacks != before ? TENURE_OURS : TENURE_LOST;
}

enum tenure_verdict tenure_flush(struct tenure *tenure, bool tracing, bool urgent)
{
    if (tenure_clock_is_changed())
        return TENURE_LOST;
    if (!tracing && !urgent && !session.buffers.lent)
        return TENURE_UNSURE;

    uint64_t before = session.callbacks;
    (void)session.cupti.flush_all(CUPTI_FLUSH_COMPLETE);
    if (tracing && !tenure->trial_records)
        try_a_question(tenure);
    enum tenure_verdict verdict = session.callbacks != before ? TENURE_OURS : TENURE_UNSURE;

    int64_t now_ns = clock_steady_ns();
    bool silent = session.callbacks == tenure->callbacks;
    bool due =
        tracing && silent && now_ns - tenure->heard_ns >= (tenure->questions + 1) * SILENCE_STEP_NS;
    if (urgent && tenure->questions < URGENT_QUESTIONS_MAX)
        due = true;
    if (verdict == TENURE_UNSURE && due && questions_work(tenure))
        verdict = ask(tenure);
    else if (!silent && is_fresh(session.owned_ns))
        verdict = TENURE_OURS;
    if (!silent || due)
        tenure->heard_ns = now_ns;
    tenure->callbacks = session.callbacks;
    return verdict;
}
