/* The calls that take a launch. In the steady state they make no system call, take no lock
 * and write only to memory that belongs to the calling thread. */
#include <errno.h>

#include "client/client.h"
#include "client/hot.h"
#include "client/lock.h"
#include "client/source.h"

static int refuse(struct kstat_client *client)
{
    if (client)
        atomic_fetch_add_explicit(&client->refused, 1, memory_order_relaxed);
    return -EINVAL;
}

/* A field that a later release adds is read only where `size` reaches it. */
HOT bool is_readable(const struct kstat_client *client, const struct kstat_launch *launch)
{
    return client && launch && launch->size >= sizeof(*launch);
}

HOT bool is_paused(struct kstat_client *client)
{
    return atomic_load_explicit(&client->paused, memory_order_relaxed);
}

/* Takes all but the shape, and returns whether it is possible. */
HOT bool convert(struct kstat_client *client, const struct kstat_launch *in, struct launch *out)
{
    double achieved = in->achieved_occupancy;
    bool measured = achieved >= 0 && achieved <= 1;
    bool has_stream = !(in->flags & KSTAT_STREAM_UNKNOWN);
    *out = (struct launch){
        .start_ns = in->start_ns == KSTAT_NOW ? clock_wall_ns() : in->start_ns,
        .duration_ns = in->duration_ns,
        .stream = has_stream ? in->stream : 0,
        .correlation_id = in->correlation_id,
        .graph_id = in->graph_id,
        .achieved = measured ? (int32_t)(achieved * OCCUPANCY_ONE + 0.5) : UNKNOWN,
        .gpu = (uint16_t)in->gpu,
        .flags = has_stream ? 0 : LAUNCH_STREAM_UNKNOWN,
    };
    return (measured || achieved == KSTAT_UNKNOWN) && launch_is_valid(out) &&
           in->gpu <= handles_highest(&client->handles, CATALOG_GPU);
}

static struct lane *own_lane(struct kstat_client *client)
{
    struct lane *lane = lanes_find(&client->lanes);
    if (lane)
        return lane;
    int saved_errno = errno;
    library_lock();
    lane = lanes_claim(&client->lanes);
    library_unlock();
    errno = saved_errno;
    return lane;
}

/* There is no memory for the launch. An import cannot go on, as the rest would be misnumbered. */
static int drop(struct kstat_client *client, int64_t start_ns)
{
    struct lane *lane = own_lane(client);
    if (client->setup.imported) {
        if (lane)
            lane->block = NULL;
        client->failure = -ENOMEM;
        return -ENOMEM;
    }
    if (lane) {
        lane_drop(lane, start_ns);
    } else {
        library_lock();
        lane_drop(&client->lanes.shared, start_ns);
        library_unlock();
    }
    return -ENOBUFS;
}

static int await_block(struct kstat_client *client, struct lane *lane)
{
    int rc = client->failure;
    while (rc == 0) {
        unsigned peeked = bell_peek(&client->sender.progress);
        lane->block = pool_take(&client->pool);
        if (lane->block)
            break;
        bell_ring(&client->sender.work);
        rc = sender_await(client, peeked, INT64_MAX);
    }
    return rc;
}

/* Gives the calling thread a lane with a block, or accounts for the launch that it cannot keep. */
__attribute__((noinline)) static int find_room(struct kstat_client *client, int64_t start_ns,
                                               struct lane **out)
{
    struct lane *lane = *out = own_lane(client);
    if (!lane)
        return drop(client, start_ns);
    if (lane->block)
        return 0;
    if (client->setup.imported)
        return await_block(client, lane);

    lane->block = pool_take(&client->pool);
    if (!lane->block)
        return drop(client, start_ns);
    (void)sender_start(client); /* in a forked child; a failure is tried again with each block */
    return 0;
}

HOT int append(struct kstat_client *client, const struct launch *launch)
{
    struct lane *lane = lanes_find(&client->lanes);
    if (__builtin_expect(!lane || !lane->block, 0)) {
        int rc = find_room(client, launch->start_ns, &lane);
        if (rc < 0)
            return rc;
    }

    struct block *block = lane->block;
    uint32_t count = atomic_load_explicit(&block->count, memory_order_relaxed);
    uint64_t recorded = atomic_load_explicit(&lane->recorded, memory_order_relaxed);
    block->launches[count++] = *launch;
    if (count == client->pool.block_launches)
        lane->block = NULL;
    atomic_store_explicit(&lane->recorded, recorded + 1, memory_order_relaxed);
    atomic_store_explicit(&block->count, count, memory_order_release);
    return 0;
}

HOT int record_by_name(struct kstat_client *client, const struct kstat_launch *launch)
{
    struct launch record;
    int rc = convert(client, launch, &record)
                 ? handles_get_shape(&client->handles, launch, &record.shape)
                 : -EINVAL;
    if (rc < 0)
        return rc == -EINVAL ? refuse(client) : drop(client, record.start_ns);
    return append(client, &record);
}

int kstat_record(struct kstat_client *client, const struct kstat_launch *launch)
{
    if (!is_readable(client, launch))
        return refuse(client);
    return is_paused(client) ? 0 : record_by_name(client, launch);
}

static bool starts_in_pause(struct kstat_client *client, const struct kstat_launch *launch)
{
    return client->paused && (launch->start_ns == KSTAT_NOW ||
                              launch->start_ns >= client->paused_ns || client->setup.off);
}

int source_record(struct kstat_client *client, const struct kstat_launch *launch)
{
    if (!is_readable(client, launch))
        return refuse(client);
    return starts_in_pause(client, launch) ? 0 : record_by_name(client, launch);
}

HOT int record_by_shape(struct kstat_client *client, uint32_t shape,
                        const struct kstat_launch *launch)
{
    struct launch record;
    if (!convert(client, launch, &record) || !shape ||
        shape > handles_highest(&client->handles, CATALOG_SHAPE))
        return refuse(client);
    record.shape = shape;
    return append(client, &record);
}

int kstat_record_shape(struct kstat_client *client, uint32_t shape,
                       const struct kstat_launch *launch)
{
    if (!is_readable(client, launch))
        return refuse(client);
    return is_paused(client) ? 0 : record_by_shape(client, shape, launch);
}

int source_record_shape(struct kstat_client *client, uint32_t shape,
                        const struct kstat_launch *launch)
{
    if (!is_readable(client, launch))
        return refuse(client);
    return starts_in_pause(client, launch) ? 0 : record_by_shape(client, shape, launch);
}

/* A client that is off gives the handle 1 for everything, since 0 would mean none. */
int kstat_register_shape(struct kstat_client *client, const struct kstat_launch *launch,
                         uint32_t *shape)
{
    if (!is_readable(client, launch) || !shape)
        return -EINVAL;
    *shape = client->setup.off;
    return client->setup.off ? 0 : handles_get_shape(&client->handles, launch, shape);
}

int kstat_register_gpu(struct kstat_client *client, const struct kstat_gpu *gpu, uint32_t *handle)
{
    if (!client || !gpu || gpu->size < sizeof(*gpu) || !handle)
        return -EINVAL;
    *handle = client->setup.off;
    return client->setup.off ? 0 : handles_get_gpu(&client->handles, gpu, handle);
}
