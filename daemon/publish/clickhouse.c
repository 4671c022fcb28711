#include "daemon/publish/clickhouse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/random.h"
#include "daemon/faults.h"
#include "daemon/log.h"
#include "daemon/publish/clickhouse_counts.h"
#include "daemon/publish/clickhouse_courier.h"

#define TICK_NS NS_PER_SECOND
#define FIRST_WAIT_NS (30 * NS_PER_SECOND)
#define GAP_FAULT_LIFE_NS NS_PER_DAY

enum {
    /* A backlog is sent this many times as often. */
    CATCH_UP = 10,
};

struct clickhouse {
    struct store *store;
    struct task_thread thread;
    struct task wake;
    atomic_bool interrupted; /* by a new target, which puts `wake` in the queue, or by the end */

    pthread_mutex_t lock;
    struct clickhouse_target wanted;
    bool closing;

    /* The thread's own. The times are by the steady clock. */
    struct clickhouse_target target;
    struct courier courier;
    bool enrolled;
    uint64_t seed;
    int64_t due_ns;
    int64_t gap_logged_ns; /* 0: never */
};

/* From 0 to `span_ns`. Nodes that start together, or meet the same outage, must not keep step. */
static int64_t some_of(struct clickhouse *sender, int64_t span_ns)
{
    return (int64_t)(random_next(&sender->seed) % (uint64_t)span_ns);
}

static void take_target(struct clickhouse *sender)
{
    pthread_mutex_lock(&sender->lock);
    sender->target = sender->wanted;
    sender->interrupted = sender->closing;
    pthread_mutex_unlock(&sender->lock);

    courier_forget(&sender->courier);
    sender->due_ns =
        clock_steady_ns() + some_of(sender, min_i64(sender->target.interval_ns, FIRST_WAIT_NS));
    if (!sender->target.url[0]) {
        clickhouse_counts_set(NULL);
        fault_clear(FAULT_CLICKHOUSE, "nothing is sent to ClickHouse any more");
        fault_clear(FAULT_CLICKHOUSE_GAP, "the gap in ClickHouse is no longer shown");
    }
}

static int enrol(void *unused, struct db *db)
{
    (void)unused;
    return unsent_enrol(db);
}

static int take_gap(void *gap, struct db *db)
{
    return unsent_take_gap(db, gap);
}

static const char *spell_time(int64_t time_ns, char text[32])
{
    time_t seconds = time_ns / NS_PER_SECOND;
    struct tm parts;
    (void)strftime(text, 32, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    return text;
}

/* While losses go on, one line an interval sums them up. */
static void report_gap(struct clickhouse *sender, bool unlogged)
{
    int64_t quiet_ns =
        sender->gap_logged_ns ? clock_steady_ns() - sender->gap_logged_ns : INT64_MAX;
    struct unsent_gap gap;
    char since[32];
    char until[32];

    if (!unlogged && quiet_ns > GAP_FAULT_LIFE_NS)
        fault_clear(FAULT_CLICKHOUSE_GAP, "ClickHouse has missed nothing for a day");
    if (!unlogged || quiet_ns < sender->target.interval_ns ||
        writer_call(sender->courier.writer, take_gap, &gap) < 0)
        return;
    log_line(LOG_LEVEL_WARNING, "a gap in ClickHouse: %" PRId64 " launches between %s and %s",
             gap.launches, spell_time(gap.when.since_ns, since),
             spell_time(gap.when.until_ns, until));
    fault_raise(FAULT_CLICKHOUSE_GAP,
                "ClickHouse lacks launches whose minute rollups were gone, or could not be sent: "
                "see clickhouse_lost in the status. A larger max-size outlasts a longer outage");
    sender->gap_logged_ns = clock_steady_ns();
}

static void review_books(struct clickhouse *sender)
{
    struct db_rows rows = db_query(sender->courier.db,
                                   "SELECT ifnull(sum(unsent), 0), ifnull(sum(sent), 0),"
                                   " ifnull(sum(lost), 0), (SELECT gap FROM clickhouse)"
                                   " FROM holdings",
                                   NULL);
    bool unlogged = false;
    if (db_next(&rows)) {
        clickhouse_counts_set(&(struct clickhouse_counts){
            db_integer_at(&rows, 0), db_integer_at(&rows, 1), db_integer_at(&rows, 2)});
        unlogged = db_integer_at(&rows, 3) > 0;
    }
    if (db_done(&rows, 0) == 0)
        report_gap(sender, unlogged);
}

/* Returns how long to wait. A write that fails is the writer's to report. */
static int64_t take_turn(struct clickhouse *sender)
{
    struct courier *courier = &sender->courier;
    struct error error;
    if (!sender->target.url[0])
        return WAIT_FOREVER;
    if (!courier->db && store_connect(sender->store, &courier->db, &error) < 0) {
        fault_restate(FAULT_CLICKHOUSE, "cannot send to ClickHouse: %s", error.text);
        return TICK_NS;
    }
    sender->enrolled = sender->enrolled || writer_call(courier->writer, enrol, NULL) == 0;

    review_books(sender);
    if (clock_steady_ns() < sender->due_ns)
        return min_i64(sender->due_ns - clock_steady_ns(), TICK_NS);

    int64_t mean_ns = sender->target.interval_ns / (courier_deliver(courier) ? CATCH_UP : 1);
    sender->due_ns = clock_steady_ns() + mean_ns / 2 + some_of(sender, mean_ns);
    return 0;
}

static void *send_until_closed(void *argument)
{
    struct clickhouse *sender = argument;
    struct task *woken;
    for (int64_t wait_ns = WAIT_FOREVER; task_queue_take(&sender->thread.queue, wait_ns, &woken);) {
        if (woken)
            take_target(sender);
        wait_ns = take_turn(sender);
    }
    return NULL;
}

int clickhouse_open(struct store *store, struct writer *writer, const char *node,
                    struct clickhouse **out)
{
    struct clickhouse *sender = calloc(1, sizeof(*sender));
    if (!sender)
        return -ENOMEM;
    sender->store = store;
    sender->courier = (struct courier){.writer = writer,
                                       .node = node,
                                       .target = &sender->target,
                                       .interrupted = &sender->interrupted};
    if (getrandom(&sender->seed, sizeof(sender->seed), GRND_NONBLOCK) < 0)
        sender->seed = (uint64_t)clock_wall_ns();
    pthread_mutex_init(&sender->lock, NULL);
    *out = sender;
    return 0;
}

void clickhouse_aim(struct clickhouse *sender, const struct clickhouse_target *target)
{
    if (!sender->thread.running) {
        if (!target->url[0])
            return;
        int rc = task_thread_start(&sender->thread, "clickhouse", send_until_closed, sender);
        if (rc < 0) {
            fault_restate(FAULT_CLICKHOUSE, "cannot start a thread for ClickHouse: %s; reload",
                          strerror(-rc));
            return;
        }
    }

    pthread_mutex_lock(&sender->lock);
    sender->wanted = *target;
    if (!atomic_exchange(&sender->interrupted, true))
        task_queue_push(&sender->thread.queue, &sender->wake);
    pthread_mutex_unlock(&sender->lock);
}

void clickhouse_close(struct clickhouse *sender)
{
    pthread_mutex_lock(&sender->lock);
    sender->interrupted = sender->closing = true;
    pthread_mutex_unlock(&sender->lock);
    task_thread_stop(&sender->thread);

    clickhouse_counts_set(NULL);
    courier_forget(&sender->courier);
    db_close(sender->courier.db);
    pthread_mutex_destroy(&sender->lock);
    free(sender);
}
