#include "client/roster.h"

#include <errno.h>
#include <unistd.h>

#include "client/client.h"
#include "client/lock.h"

static struct kstat_client *clients;
static _Atomic pid_t own_pid; /* differs in a child that was made without the fork handlers */
static int hooks_rc;

/* The child keeps the handles, and the program's own pause. It gets a thread and a connection only
 * when it records, so one that goes on to exec leaves no trace. */
static void renew(struct kstat_client *client)
{
    channel_close_locked(&client->channel);
    lanes_reset(&client->lanes);
    pool_reset(&client->pool);
    memset(&client->sender, 0, sizeof(client->sender));
    memset(&client->ledger, 0, sizeof(client->ledger));
    client->stored = 0;
    client->already_stored = 0;
    client->refused = 0;
    client->connections = 0;

    client->paused &= ~(unsigned)PAUSED_BY_DAEMON;
    if (client->paused)
        ledger_begin_gap(&client->ledger, LEDGER_PAUSES, clock_wall_ns());
    if (client->setup.imported)
        client->failure = -ECHILD; /* two processes cannot number one producer's launches */
}

static void start_child(void)
{
    int saved_errno = errno;
    own_pid = getpid();
    sender_forget_all();
    for (struct kstat_client *client = clients; client; client = client->next)
        renew(client);
    library_unlock();
    errno = saved_errno;
}

/* A destructor runs after the program's atexit() handlers, which may still record. The clients stay
 * allocated, as other threads may too. The lock can be held for good if a signal handler exits. */
__attribute__((destructor(101))) static void finish_all(void)
{
    int64_t until_ns = clock_steady_ns() + SENDER_FINISH_NS + CHANNEL_SLICE_NS;
    if (!own_pid || own_pid != getpid() || !library_lock_until(until_ns))
        return;
    for (struct kstat_client *client = clients; client; client = client->next)
        sender_finish(client, WIRE_GOODBYE_EXIT);
    library_unlock();
    sender_await_all(until_ns);
}

static void set_hooks(void)
{
    own_pid = getpid();
    hooks_rc = lanes_prepare();
    if (hooks_rc == 0)
        hooks_rc = -pthread_atfork(library_lock, library_unlock, start_child);
}

int roster_add(struct kstat_client *client)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, set_hooks);
    if (hooks_rc < 0)
        return hooks_rc;
    library_lock();
    client->next = clients;
    clients = client;
    library_unlock();
    return 0;
}

void roster_remove(struct kstat_client *client)
{
    struct kstat_client **link = &clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
}
