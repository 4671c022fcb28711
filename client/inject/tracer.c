#include "client/inject/tracer.h"

#include "base/arith.h"
#include "client/claim.h"
#include "client/inject/tenure.h"
#include "client/source.h"
#include "client/thread.h"

#define END_PATIENCE_NS NS_PER_SECOND

static const char handed_over[] =
    "capture ended when a profiler in the program, such as torch.profiler, started";
static const char taken_over[] =
    "capture ended when another tool in the program, such as a profiler, took CUPTI over";

struct tracer {
    struct tenure tenure;
    bool tracing;
    bool wanted;              /* what `tracing` should be */
    int64_t drops_counted_ns; /* when CUPTI was last asked for them */
};

static void turn_off(void)
{
    (void)session.cupti.disable(CUPTI_KIND_CONCURRENT_KERNEL);
    if (session.settings.whole_graphs)
        (void)session.cupti.disable(CUPTI_KIND_GRAPH_TRACE);
    (void)session.cupti.disable(CUPTI_KIND_DEVICE);
}

static bool turn_on(void)
{
    uint32_t result = session.cupti.enable(CUPTI_KIND_CONCURRENT_KERNEL);
    if (result == CUPTI_OK && session.settings.whole_graphs)
        result = session.cupti.enable(CUPTI_KIND_GRAPH_TRACE);
    if (result == CUPTI_OK)
        return true;
    turn_off();
    session_give_up("CUPTI cannot trace kernels here: %s",
                    cupti_result_name(&session.cupti, result));
    return false;
}

static void count_drops(struct tracer *tracer)
{
    int64_t asked_ns = clock_wall_ns();
    size_t dropped = 0;
    if (session.cupti.get_dropped(NULL, 0, &dropped) != CUPTI_OK)
        return;
    if (dropped)
        source_drop(session.client, (int64_t)dropped, min_i64(tracer->drops_counted_ns, asked_ns),
                    clock_wall_ns());
    tracer->drops_counted_ns = asked_ns;
}

/* A gap begins before tracing goes off, and ends after it is on again. Returns the wall time by
 * which to call again. */
static int64_t step(struct tracer *tracer)
{
    int64_t now_ns = clock_wall_ns();
    int64_t until_ns;
    bool resting = !duty_is_on(&session.settings.duty, session.began_ns, now_ns, &until_ns);
    bool paused = source_is_paused(session.client);
    if (resting)
        source_begin_gap(session.client, HOLE_DUTY_CYCLE, now_ns);
    if (paused)
        source_begin_gap(session.client, HOLE_PAUSE, now_ns);

    bool wanted = !resting && !paused;
    enum tenure_verdict verdict =
        tenure_flush(&tracer->tenure, tracer->tracing, wanted != tracer->wanted);
    tracer->wanted = wanted;
    if (verdict == TENURE_LOST)
        session_give_up(taken_over);
    if (session.given_up)
        return until_ns;

    /* Without proof that CUPTI is ours it stays on, which costs nothing: no launch is arriving. */
    if (tracer->tracing && !wanted && verdict == TENURE_OURS) {
        turn_off();
        tracer->tracing = false;
        (void)session.cupti.flush_all(CUPTI_FLUSH_COMPLETE);
    } else if (!tracer->tracing && wanted) {
        tracer->tracing = turn_on();
    }
    session.awaiting_proof = tracer->tracing && !wanted;
    count_drops(tracer);

    if (!resting)
        source_end_gap(session.client, HOLE_DUTY_CYCLE, clock_wall_ns());
    if (!paused)
        source_end_gap(session.client, HOLE_PAUSE, clock_wall_ns());
    return until_ns;
}

/* A profiler gets CUPTI with no kind on and no buffer out: it would discard one of ours, and with
 * it the first kernels of its own profile. */
static void finish(struct tracer *tracer, enum ending ending)
{
    int64_t ending_ns = clock_wall_ns(); /* other threads may go on launching */
    if (tenure_flush(&tracer->tenure, tracer->tracing, true) == TENURE_LOST)
        session_give_up(taken_over);
    if (session.given_up)
        return;

    if (ending == ENDING_PROFILER) {
        session.owned_ns = ending_ns;
        turn_off();
    }

    bool delivered =
        !session.buffers.lent || session.cupti.flush_all(CUPTI_FLUSH_FORCED) == CUPTI_OK;
    count_drops(tracer);
    if (ending == ENDING_PROFILER)
        session_give_up(handed_over);
    else if (!delivered || buffers_oldest_ns(&session.buffers) < ending_ns)
        session_give_up("CUPTI did not deliver the last launches at exit");
}

static void *run(void *unused)
{
    (void)unused;
    (void)pthread_setname_np(pthread_self(), THREAD_SOURCE);
    (void)pthread_detach(pthread_self());
    struct tracer tracer = {.tracing = true, .wanted = true, .drops_counted_ns = session.began_ns};

    /* No step comes before the first ring or period, as cuInit() is still at work. */
    unsigned peeked = 0;
    int64_t nap_ns = FLUSH_PERIOD_NS;
    while (!session.given_up) {
        bell_wait(&session.work, peeked, clock_steady_ns() + nap_ns);
        peeked = bell_peek(&session.work);
        if (session.ending || thread_is_left_behind(false)) {
            finish(&tracer, session.ending);
            break;
        }
        int64_t until_ns = step(&tracer);
        nap_ns = max_i64(0, min_i64(until_ns - clock_wall_ns(), FLUSH_PERIOD_NS));
    }
    session.running = false;
    bell_ring(&session.ended);
    return NULL;
}

void tracer_start(void)
{
    /* Without the GPUs' descriptions, launches are still worth having. */
    if (session.cupti.enable_and_dump(CUPTI_KIND_DEVICE) != CUPTI_OK)
        (void)session.cupti.enable(CUPTI_KIND_DEVICE);
    if (!turn_on())
        return;
    claim_set(true);
    source_set_note(session.client, session.settings.note);
    if (session.settings.whole_graphs)
        source_begin_gap(session.client, HOLE_GRAPH_LEVEL, session.began_ns);

    pthread_t thread;
    session.running = true;
    if (thread_create(&thread, run, NULL) < 0) {
        session.running = false;
        turn_off();
        session_give_up("no thread could be started to read CUPTI");
    }
}

void tracer_end(enum ending ending)
{
    if (!session_is_here() || !session.running)
        return;
    int none = ENDING_NONE;
    (void)atomic_compare_exchange_strong(&session.ending, &none, ending);
    bell_ring(&session.work);

    int64_t until_ns = clock_steady_ns() + END_PATIENCE_NS;
    for (unsigned peeked;
         peeked = bell_peek(&session.ended), session.running && clock_steady_ns() < until_ns;)
        bell_wait(&session.ended, peeked, until_ns);
    if (session.running)
        session_give_up(
            ending == ENDING_PROFILER
                ? handed_over
                : "CUPTI did not deliver the last launches within a second of the exit");
}
