/* The public calls that are not about one launch. */
#include <errno.h>
#include <stdlib.h>

#include "client/client.h"
#include "client/lock.h"
#include "client/roster.h"
#include "client/source.h"

#define IMPORT_PATIENCE_NS (30 * NS_PER_SECOND)

/* Seven eighths of the shapes are kept unfolded: 140,000 of a live process. */
enum {
    LIVE_SHAPES = 160000,
    LIVE_NAME_BYTES = 32 << 20,
    IMPORT_NAME_BYTES = 256 << 20,
};

static void free_client(struct kstat_client *client)
{
    catalog_free(&client->handles.catalog);
    pool_close(&client->pool);
    free(client->outbox.memory);
    free(client);
}

static void close_client(struct kstat_client *client)
{
    if (!client->setup.off) {
        library_lock();
        sender_finish(client, WIRE_GOODBYE_CLOSE);
        library_unlock();
        sender_join(client);

        library_lock();
        roster_remove(client);
        lanes_free(&client->lanes);
        library_unlock();
    }
    free_client(client);
}

static int equip(struct kstat_client *client, const struct kstat_options *options)
{
    int rc = setup_read(&client->setup, options);
    if (rc < 0)
        return rc;
    if (client->setup.off) {
        client->paused = PAUSED_FOR_GOOD;
        return 0;
    }

    bool imported = client->setup.imported;
    client->handles.count_max = imported ? HANDLE_MAX : LIVE_SHAPES;
    client->handles.name_bytes_max = imported ? IMPORT_NAME_BYTES : LIVE_NAME_BYTES;
    client->patience_ns = IMPORT_PATIENCE_NS;
    client->outbox.memory = malloc(WIRE_MESSAGE_MAX);
    if (!client->outbox.memory)
        return -ENOMEM;
    rc = pool_open(&client->pool, client->setup.buffer_bytes, &client->sender.work);
    return rc < 0 ? rc : roster_add(client);
}

static int open_client(struct kstat_client **out, const struct kstat_options *options)
{
    struct kstat_client *client = aligned_alloc(_Alignof(struct kstat_client), sizeof(*client));
    if (!client)
        return -ENOMEM;
    memset(client, 0, sizeof(*client));

    int rc = equip(client, options);
    if (rc < 0) {
        free_client(client);
        return rc;
    }
    rc = client->setup.off ? 0 : sender_start(client);
    if (rc < 0) {
        close_client(client);
        return rc;
    }

    const struct kstat_import *import = options ? options->import : NULL;
    if (import && import->graphs_until_ns) {
        source_begin_gap(client, HOLE_GRAPH_LEVEL, import->graphs_since_ns);
        source_end_gap(client, HOLE_GRAPH_LEVEL, import->graphs_until_ns);
    }
    *out = client;
    return 0;
}

int kstat_open(struct kstat_client **client, const struct kstat_options *options)
{
    if (!client)
        return -EINVAL;
    *client = NULL;
    int saved_errno = errno;
    int rc = open_client(client, options);
    errno = saved_errno;
    return rc;
}

void kstat_close(struct kstat_client *client)
{
    if (!client)
        return;
    int saved_errno = errno;
    int cancel_state;
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    close_client(client);
    (void)pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* It waits for the process record too, and its success is what lets the import say goodbye. */
static int flush_import(struct kstat_client *client, int64_t until_ns)
{
    uint64_t recorded = client_totals(client).recorded;
    int rc = client->failure ? client->failure : sender_flush(client, until_ns);
    if (rc == 0)
        client->flushed = recorded + 1;
    return rc;
}

int kstat_flush(struct kstat_client *client, int timeout_ms)
{
    if (!client)
        return -EINVAL;
    if (client->setup.off)
        return 0;
    int64_t until_ns = timeout_ms < 0 ? INT64_MAX : clock_steady_ns() + timeout_ms * NS_PER_MS;
    if (client->setup.imported)
        return flush_import(client, until_ns);

    /* A forked child that has recorded nothing stays unknown to kstatd, even if it is paused. */
    if (client->sender.state == SENDER_NOT_STARTED) {
        struct lane_totals totals = client_totals(client);
        if (!totals.recorded && !totals.dropped)
            return 0;
    }
    return client_is_stored(client) ? 0 : sender_flush(client, until_ns);
}

static int set_disabled(struct kstat_client *client, bool disabled)
{
    if (!client)
        return -EINVAL;
    if (!client->setup.off)
        client_set_paused(client, PAUSED_BY_PROGRAM, disabled);
    return 0;
}

int kstat_disable(struct kstat_client *client)
{
    return set_disabled(client, true);
}

int kstat_enable(struct kstat_client *client)
{
    return set_disabled(client, false);
}

int kstat_get_counters(struct kstat_client *client, struct kstat_counters *counters)
{
    if (!client || !counters || counters->size < sizeof(*counters))
        return -EINVAL;
    /* Each part is read before its whole, so that it is never the larger. */
    counters->already_stored = client->already_stored;
    counters->stored = client->stored;
    struct lane_totals totals = client->setup.off ? (struct lane_totals){0} : client_totals(client);
    counters->recorded = totals.recorded;
    counters->dropped = totals.dropped;
    counters->refused = client->refused;
    counters->connections = client->connections;
    return 0;
}

const char *kstat_version(void)
{
    return KSTAT_VERSION;
}
