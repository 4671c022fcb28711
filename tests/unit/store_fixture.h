/* A real store in a temporary folder, fed with real batches, beside a plain list of what went in.
 */
#ifndef TESTS_UNIT_STORE_FIXTURE_H
#define TESTS_UNIT_STORE_FIXTURE_H

#include "daemon/store/producers.h"
#include "daemon/store/selection.h"
#include "daemon/store/writer.h"

/* The start of a minute. */
#define BASE_NS (INT64_C(29000000) * NS_PER_MINUTE)

enum {
    SENDERS = 3, /* sender n is rank n */
    GPUS = 2,    /* handles 1 and 2 are the same GPUs for every sender */
    SHAPES = 12, /* handle n has a grid of n, and the name "odd" or "even" */
};

struct sent {
    struct launch launch;
    int sender;
};

struct rig {
    char dir[32];
    char path[64];
    struct store *store;
    struct writer *writer;
    struct producers *producers;
    struct db *db; /* reads */
    int64_t now_ns;
    int64_t upkeep_place;

    int64_t uids[SENDERS]; /* for rig_send() */
    int64_t positions[SENDERS];
    struct sent *sent;
    size_t sent_count;
    size_t sent_capacity;

    uint8_t message[WIRE_MESSAGE_MAX];
    struct wire_writer batch;
    struct wire_ack ack;
};

/* A test's fixture. Its state is the rig. */
int rig_setup(void **state);
int rig_teardown(void **state);

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_setup, rig_teardown)

/* As a new daemon would find it. */
void rig_reopen(struct rig *rig);

/* Starts `batch`; with the process, GPUs, names and shapes if `first` is 0. */
void rig_begin(struct rig *rig, int sender, int64_t first);

/* Applies `batch` on connection sender + 1, and returns the job's status. */
int rig_apply(struct rig *rig, int sender, int64_t uid);

/* Stores launches in batches of at most `batch_max`, and adds them to `sent`. */
void rig_send(struct rig *rig, int sender, const struct launch *launches, size_t count,
              size_t batch_max);

void rig_depart(struct rig *rig, uint32_t connection);

/* Rolls up until nothing is due at that time. */
void rig_roll_up(struct rig *rig, int64_t now_ns);

/* Through the writer. */
void rig_execute(struct rig *rig, const char *sql);
int64_t rig_value(struct rig *rig, const char *sql);

/* Cells agree with their chunks and segments, and holdings with all of them. */
void rig_assert_sums(struct rig *rig);

/* No row is left of any process. */
void rig_assert_empty(struct rig *rig);

void rig_select(struct rig *rig, const struct filter *filter, struct selection *selection);

struct launch plain_launch(int64_t start_ns, int64_t duration_ns);

#endif
