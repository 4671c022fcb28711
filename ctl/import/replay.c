#include "ctl/import/replay.h"

#include <kstat/kstat.h>

#include "base/hash.h"

enum {
    SHAPES_REMEMBERED = 64 * 1024, /* libkstat knows a forgotten shape again by its content */
    PROGRESS_STRIDE = 1024,
};

struct producer {
    struct replay *replay;
    struct kstat_client *client;
    uint32_t gpus[GPU_HANDLE_MAX + 1]; /* a launch's gpu -> libkstat's handle */
    struct idmap shapes;               /* the spool's key -> libkstat's handle + 1 */
    struct buf name;
};

static int explain(int code, struct error *error)
{
    if (code >= 0)
        return code;
    const char *cause = code == -ETIMEDOUT         ? "kstatd has gone, or is storing nothing"
                        : code == -ESTALE          ? "kstatd's database was replaced meanwhile"
                        : code == -EPROTONOSUPPORT ? "kstatd speaks another version"
                                                   : strerror(-code);
    return error_set(error, code, "%s", cause);
}

static void make_id(const struct recording *recording, const struct recorded_process *process,
                    uint8_t id[UUID_SIZE])
{
    struct {
        uint8_t digest[DIGEST_SIZE];
        uint32_t number;
        char job[LABEL_MAX + 1];
    } identity = {.number = process->number};
    XXH128_canonical_t hash;

    memcpy(identity.digest, recording->digest, DIGEST_SIZE);
    memcpy(identity.job, process->job, strnlen(process->job, LABEL_MAX));
    XXH128_canonicalFromHash(&hash, XXH3_128bits(&identity, sizeof(identity)));
    memcpy(id, hash.digest, UUID_SIZE);
}

static int open_client(struct producer *producer, const struct recorded_process *process)
{
    const struct recording *recording = producer->replay->recording;
    struct kstat_import import = KSTAT_IMPORT_INIT;
    struct kstat_options options = KSTAT_OPTIONS_INIT;

    make_id(recording, process, import.id);
    import.command = process->command;
    import.host = process->host;
    import.pid = process->pid;
    import.graphs_since_ns = process->graphs_first_ns;
    import.graphs_until_ns = process->graphs_end_ns;
    options.socket_dir = producer->replay->socket_dir;
    options.job = process->job;
    options.source = process->source ? process->source : recording->format;
    options.import = &import;
    options.rank = process->rank;
    return kstat_open(&producer->client, &options);
}

static int register_gpu(struct kstat_client *client, const struct recorded_gpu *recorded,
                        uint32_t *handle)
{
    const struct gpu_limits *limits = &recorded->limits;
    struct kstat_gpu gpu = {
        .size = sizeof(gpu),
        .name = recorded->name,
        .arch = recorded->arch,
        .flags = recorded->id.made_up ? KSTAT_GPU_MADE_UP : 0,
        .index = recorded->index,
        .sm_count = limits->sm_count,
        .warp_size = limits->warp_size,
        .threads_per_sm = limits->threads_per_sm,
        .blocks_per_sm = limits->blocks_per_sm,
        .registers_per_sm = limits->registers_per_sm,
        .registers_per_block = limits->registers_per_block,
        .shared_bytes_per_sm = limits->shared_bytes_per_sm,
        .shared_bytes_per_block = limits->shared_bytes_per_block,
    };
    memcpy(gpu.uuid, recorded->id.uuid, sizeof(gpu.uuid));
    return kstat_register_gpu(client, &gpu, handle);
}

static int register_shape(struct producer *producer, uint64_t key, uint32_t *handle,
                          struct error *error)
{
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    struct shape shape;
    int rc =
        spool_read_shape(producer->replay->recording->spool, key, &shape, &producer->name, error);
    if (rc < 0)
        return rc;

    launch.name = buf_text(&producer->name);
    memcpy(launch.grid, shape.grid, sizeof(launch.grid));
    memcpy(launch.block, shape.block, sizeof(launch.block));
    memcpy(launch.cluster, shape.cluster, sizeof(launch.cluster));
    launch.static_shared_bytes = shape.static_shared_bytes;
    launch.dynamic_shared_bytes = shape.dynamic_shared_bytes;
    launch.shared_bytes = shape.shared_bytes;
    launch.registers = shape.registers;
    launch.local_bytes = shape.local_bytes;
    launch.theoretical_occupancy = shape.occupancy;

    if (producer->shapes.count == SHAPES_REMEMBERED)
        idmap_clear(&producer->shapes);
    rc = kstat_register_shape(producer->client, &launch, handle);
    if (rc == 0)
        rc = idmap_put(&producer->shapes, key, (uint64_t)*handle + 1);
    return explain(rc, error);
}

static int send_launch(struct producer *producer, const struct spooled *spooled,
                       struct error *error)
{
    const struct launch *recorded = &spooled->launch;
    struct kstat_launch launch = KSTAT_LAUNCH_INIT;
    uint64_t known = idmap_get(&producer->shapes, spooled->shape);
    uint32_t handle = (uint32_t)(known - 1);

    int rc = known ? 0 : register_shape(producer, spooled->shape, &handle, error);
    if (rc < 0)
        return rc;
    launch.stream = recorded->stream;
    launch.start_ns = producer->replay->recording->base_ns + recorded->start_ns;
    launch.duration_ns = recorded->duration_ns;
    launch.correlation_id = recorded->correlation_id;
    if (recorded->achieved != UNKNOWN)
        launch.achieved_occupancy = (double)recorded->achieved / OCCUPANCY_ONE;
    launch.gpu = producer->gpus[recorded->gpu];
    launch.graph_id = recorded->graph_id;
    launch.flags = recorded->flags & LAUNCH_STREAM_UNKNOWN ? KSTAT_STREAM_UNKNOWN : 0;
    return explain(kstat_record_shape(producer->client, handle, &launch), error);
}

static int send_launches(struct producer *producer, uint32_t process, struct error *error)
{
    struct replay *replay = producer->replay;
    struct spool *spool = replay->recording->spool;
    struct spool_cursor cursor = spool_seek(spool, process);
    const struct spooled *launches;
    int count;

    while ((count = spool_read(spool, &cursor, &launches, error)) > 0) {
        for (int i = 0; i < count; i++) {
            int rc = send_launch(producer, &launches[i], error);
            if (rc < 0)
                return rc;
            if (replay->sent++ % PROGRESS_STRIDE == 0)
                progress_show(replay->progress, "Storing", replay->sent,
                              replay->recording->launches);
        }
    }
    return count;
}

int replay_process(struct replay *replay, const struct recorded_process *process,
                   uint64_t *already_stored, struct error *error)
{
    struct producer producer = {.replay = replay};
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;

    int rc = explain(open_client(&producer, process), error);
    for (size_t i = 0; rc == 0 && i < process->gpu_count; i++)
        rc =
            explain(register_gpu(producer.client, &process->gpus[i], &producer.gpus[i + 1]), error);
    if (rc == 0)
        rc = send_launches(&producer, process->number, error);
    if (rc == 0) /* libkstat bounds an import's wait */
        rc = explain(kstat_flush(producer.client, -1), error);
    if (rc == 0)
        rc = explain(kstat_get_counters(producer.client, &counters), error);

    *already_stored = counters.already_stored;
    kstat_close(producer.client);
    idmap_free(&producer.shapes);
    buf_free(&producer.name);
    return rc;
}
