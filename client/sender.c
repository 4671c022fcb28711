#include "client/sender.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/arith.h"
#include "client/client.h"
#include "client/delivery.h"
#include "client/lock.h"
#include "client/thread.h"

#define PATIENCE_STEP_NS (250 * NS_PER_MS)

static atomic_uint running;
static struct bell ended; /* outlives the clients, which may be freed as soon as they end */

static void *run(void *argument)
{
    struct kstat_client *client = argument;
    (void)pthread_setname_np(pthread_self(), THREAD_SENDER);
    delivery_run(client);

    library_lock(); /* which keeps the client from being freed before the ring */
    client->sender.state = SENDER_ENDED;
    bell_ring(&client->sender.progress);
    running--;
    library_unlock();
    bell_ring(&ended);
    return NULL;
}

static int create_thread(struct kstat_client *client)
{
    int rc = thread_create(&client->sender.thread, run, client);
    if (rc < 0)
        return rc;
    client->sender.joinable = true;
    client->sender.state = SENDER_RUNNING;
    running++;
    return 0;
}

int sender_start(struct kstat_client *client)
{
    if (client->sender.state != SENDER_NOT_STARTED)
        return 0;
    int saved_errno = errno;
    library_lock();
    int rc = client->sender.state == SENDER_NOT_STARTED ? create_thread(client) : 0;
    library_unlock();
    errno = saved_errno;
    return rc;
}

/* Patience is used up a step at a time, so that being stopped from the terminal costs only one. */
int sender_await(struct kstat_client *client, unsigned peeked, int64_t until_ns)
{
    struct sender *sender = &client->sender;
    for (int64_t waited_ns = 0;;) {
        bool has_ended = sender->state == SENDER_ENDED;
        if (client->failure)
            return client->failure;
        if (bell_peek(&sender->progress) != peeked)
            return 0;
        if (has_ended)
            return -ESHUTDOWN;
        if (client->setup.imported && waited_ns >= client->patience_ns) {
            client->failure = -ETIMEDOUT;
            return -ETIMEDOUT;
        }
        int64_t now_ns = clock_steady_ns();
        if (now_ns >= until_ns)
            return -ETIMEDOUT;
        bell_wait(&sender->progress, peeked, min_i64(until_ns, now_ns + PATIENCE_STEP_NS));
        waited_ns += min_i64(clock_steady_ns() - now_ns, PATIENCE_STEP_NS);
    }
}

int sender_flush(struct kstat_client *client, int64_t until_ns)
{
    struct sender *sender = &client->sender;
    int rc = sender_start(client);
    uint64_t ticket = ++sender->flushes_asked;
    bell_ring(&sender->work);
    while (rc == 0) {
        unsigned peeked = bell_peek(&sender->progress);
        if (sender->flushes_served >= ticket)
            return 0;
        /* Steady progress on a long backlog must not outlast the time-out. */
        rc = clock_steady_ns() < until_ns ? sender_await(client, peeked, until_ns) : -ETIMEDOUT;
    }
    return rc;
}

void sender_finish(struct kstat_client *client, enum wire_goodbye goodbye)
{
    struct sender *sender = &client->sender;
    if (sender->finish_by_ns)
        return;
    bool abandoned =
        client->setup.imported &&
        (client->failure || client->flushed != lanes_total(&client->lanes).recorded + 1);
    ledger_end_all_gaps(&client->ledger, clock_wall_ns());
    sender->goodbye = abandoned ? 0 : goodbye;
    sender->finish_by_ns = clock_steady_ns() + SENDER_FINISH_NS;
    bell_ring(&sender->work);

    if (goodbye == WIRE_GOODBYE_EXIT && sender->joinable) {
        (void)pthread_detach(sender->thread);
        sender->joinable = false;
    }
}

void sender_join(struct kstat_client *client)
{
    struct sender *sender = &client->sender;
    if (sender->joinable)
        (void)pthread_join(sender->thread, NULL);
    for (unsigned peeked; peeked = bell_peek(&ended), sender->state == SENDER_RUNNING;)
        bell_wait(&ended, peeked, INT64_MAX);
}

void sender_await_all(int64_t until_ns)
{
    for (unsigned peeked; peeked = bell_peek(&ended), running && clock_steady_ns() < until_ns;)
        bell_wait(&ended, peeked, until_ns);
}

void sender_forget_all(void)
{
    running = 0;
}

/* The task folder has a link for each thread and two more. That look needs no descriptor, but does
 * not know the senders of another copy of the library. */
bool sender_is_left_behind(void)
{
    if (!thread_main_has_ended())
        return false;
    struct stat tasks;
    library_lock();
    bool alone = stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1 + running;
    library_unlock();
    return alone || thread_is_left_behind(true);
}
