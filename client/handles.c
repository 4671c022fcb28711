#include "client/handles.h"

#include <errno.h>

#include "base/hash.h"
#include "client/label.h"
#include "client/lock.h"

_Static_assert(KSTAT_NAME_MAX == KERNEL_NAME_MAX, "the header states the wire's limit");

/* What ends a cut name: this mark, then a hash of the whole name in hexadecimal. */
static const char cut_mark[4] = {'.', '.', '.', '#'};
enum {
    CUT_TAIL_SIZE = sizeof(cut_mark) + 2 * sizeof(XXH128_hash_t)
};

/* The numbers of a shape stand together in a launch, and are hashed and compared where they are. */
enum {
    NUMBERS_AT = offsetof(struct kstat_launch, grid),
    NUMBERS_SIZE = offsetof(struct kstat_launch, stream) - NUMBERS_AT,
};
_Static_assert(NUMBERS_SIZE == 14 * sizeof(int32_t) + sizeof(double), "they have no padding");

/* What follows them in a shape's key. No key has padding. */
struct shape_tail {
    const struct catalog_entry *name;
    uintptr_t flags; /* enum shape_flag */
};

struct gpu_key {
    uint8_t uuid[UUID_SIZE];
    uint32_t made_up;
    int32_t index;
    struct gpu_limits limits;
    struct label name;
    struct label arch;
};

static const struct kstat_launch name_only = {
    .static_shared_bytes = UNKNOWN,
    .dynamic_shared_bytes = UNKNOWN,
    .shared_bytes = UNKNOWN,
    .registers = UNKNOWN,
    .local_bytes = UNKNOWN,
    .theoretical_occupancy = UNKNOWN,
};

static struct catalog_key key_of(enum catalog_kind kind, const void *bytes, size_t len)
{
    return (struct catalog_key){
        .kind = kind, .hash = XXH3_64bits(bytes, len), .head = bytes, .head_len = len};
}

static struct catalog_key key_of_name(const char *name, char tail[CUT_TAIL_SIZE])
{
    size_t len = strlen(name);
    if (len <= KERNEL_NAME_MAX)
        return key_of(CATALOG_NAME, name, len);

    XXH128_hash_t hash = XXH3_128bits(name, len);
    memcpy(tail, cut_mark, sizeof(cut_mark));
    for (unsigned i = 0; i < CUT_TAIL_SIZE - sizeof(cut_mark); i++) {
        uint64_t half = i < 16 ? hash.high64 : hash.low64;
        tail[sizeof(cut_mark) + i] = "0123456789abcdef"[half >> (60 - 4 * (i % 16)) & 15];
    }
    return (struct catalog_key){
        .kind = CATALOG_NAME,
        .hash = hash.low64,
        .head = name,
        .head_len = cut_between_characters(name, KERNEL_NAME_MAX - CUT_TAIL_SIZE),
        .tail = tail,
        .tail_len = CUT_TAIL_SIZE,
    };
}

HOT const char *numbers_of(const struct kstat_launch *launch)
{
    return (const char *)launch + NUMBERS_AT;
}

/* From the name's hash and not its handle, so that a shape is found without finding its name. */
HOT uint64_t hash_of_shape(const struct kstat_launch *launch, uint64_t name_hash)
{
    return XXH3_64bits(numbers_of(launch), NUMBERS_SIZE) + name_hash;
}

static struct catalog_key key_of_shape(const struct kstat_launch *launch,
                                       const struct shape_tail *tail)
{
    return (struct catalog_key){
        .kind = CATALOG_SHAPE,
        .hash = hash_of_shape(launch, tail->name->hash) + tail->flags,
        .head = numbers_of(launch),
        .head_len = NUMBERS_SIZE,
        .tail = tail,
        .tail_len = sizeof(*tail),
    };
}

/* The result may be impossible: shape_is_valid() tells. */
static struct shape shape_of(const struct kstat_launch *launch)
{
    struct shape shape = {
        .shared_bytes = launch->shared_bytes,
        .static_shared_bytes = launch->static_shared_bytes,
        .dynamic_shared_bytes = launch->dynamic_shared_bytes,
        .registers = launch->registers,
        .local_bytes = launch->local_bytes,
        .occupancy = launch->theoretical_occupancy + 0.0, /* which turns -0 into 0 */
    };
    memcpy(shape.grid, launch->grid, sizeof(shape.grid));
    memcpy(shape.block, launch->block, sizeof(shape.block));
    memcpy(shape.cluster, launch->cluster, sizeof(shape.cluster));

    int64_t sum = (int64_t)shape.static_shared_bytes + shape.dynamic_shared_bytes;
    if (shape.shared_bytes == UNKNOWN && shape.static_shared_bytes >= 0 &&
        shape.dynamic_shared_bytes >= 0 && sum <= INT32_MAX)
        shape.shared_bytes = (int32_t)sum;
    return shape;
}

/* The most that the catalog may hold of a kind once a key is added. */
struct room {
    uint32_t count;
    size_t bytes;
};

static bool fits(struct catalog *catalog, const struct catalog_key *key, struct room room)
{
    return catalog->handles[key->kind] < room.count &&
           catalog->bytes[key->kind] + key->head_len + key->tail_len <= room.bytes;
}

/* Finds the key or adds it. Returns 0, -ENOSPC or -ENOMEM. A full catalog costs no lock. */
static int intern(struct catalog *catalog, const struct catalog_key *key, struct room room,
                  const struct catalog_entry **entry)
{
    *entry = catalog_find(catalog, key);
    if (*entry)
        return 0;
    if (!fits(catalog, key, room))
        return -ENOSPC;

    int saved_errno = errno;
    int rc = -ENOSPC;
    library_lock();
    *entry = catalog_find(catalog, key);
    if (!*entry && fits(catalog, key, room)) {
        *entry = catalog_add(catalog, key);
        rc = -ENOMEM;
    }
    library_unlock();
    errno = saved_errno;
    return *entry ? 0 : rc;
}

static int intern_handle(struct catalog *catalog, const struct catalog_key *key, uint32_t count_max,
                         uint32_t *handle)
{
    const struct catalog_entry *entry;
    int rc = intern(catalog, key, (struct room){count_max, SIZE_MAX}, &entry);
    *handle = entry ? entry->handle : 0;
    return rc;
}

static int intern_shape(struct handles *handles, const struct kstat_launch *launch,
                        struct shape_tail tail, uint32_t count_max, uint32_t *handle)
{
    struct catalog_key key = key_of_shape(launch, &tail);
    return intern_handle(&handles->catalog, &key, count_max, handle);
}

/* Each step of folding has room that the steps before it cannot use. */
static int intern_named(struct handles *handles, const struct kstat_launch *launch,
                        uint32_t *handle)
{
    uint32_t max = handles->count_max;
    bool has_shape_room = handles_highest(handles, CATALOG_SHAPE) < max - 1;
    struct room name_room = {has_shape_room ? max - 1 : 0, handles->name_bytes_max};
    char name_tail[CUT_TAIL_SIZE];
    struct catalog_key key = key_of_name(launch->name, name_tail);
    struct shape_tail tail = {0};
    int rc = intern(&handles->catalog, &key, name_room, &tail.name);
    if (rc < 0)
        return rc;
    rc = intern_shape(handles, launch, tail, max - max / 8, handle);
    if (rc != -ENOSPC)
        return rc;

    struct kstat_launch gridless = *launch;
    memset(gridless.grid, 0, sizeof(gridless.grid));
    tail.flags = SHAPE_FOLDED;
    rc = intern_shape(handles, &gridless, tail, max - max / 16, handle);
    return rc == -ENOSPC ? intern_shape(handles, &name_only, tail, max - 1, handle) : rc;
}

static int intern_nameless(struct handles *handles, uint32_t *handle)
{
    uint32_t max = handles->count_max;
    struct catalog_key key = key_of(CATALOG_NAME, FOLDED_NAME, strlen(FOLDED_NAME));
    struct shape_tail tail = {.flags = SHAPE_FOLDED};
    int rc = intern(&handles->catalog, &key, (struct room){max, SIZE_MAX}, &tail.name);
    return rc < 0 ? rc : intern_shape(handles, &name_only, tail, max, handle);
}

/* A usual name has several cache lines, which then arrive together. */
HOT void prefetch_name(const char *name)
{
    __builtin_prefetch(name);
    __builtin_prefetch(name + 64);
    __builtin_prefetch(name + 128);
    __builtin_prefetch(name + 192);
}

HOT bool is_shape_of(const struct catalog_entry *entry, const struct kstat_launch *launch)
{
    if (!entry || entry->kind != CATALOG_SHAPE)
        return false;
    struct shape_tail tail;
    memcpy(&tail, entry->bytes + NUMBERS_SIZE, sizeof(tail));
    prefetch_name(tail.name->bytes);
    return !tail.flags && memcmp(entry->bytes, numbers_of(launch), NUMBERS_SIZE) == 0 &&
           strcmp(tail.name->bytes, launch->name) == 0;
}

/* The usual case. What is found was checked when it was added. */
HOT uint32_t find_shape(struct handles *handles, const struct kstat_launch *launch)
{
    prefetch_name(launch->name);
    uint64_t place = hash_of_shape(launch, (uintptr_t)launch->name * UINT64_C(0x9e3779b97f4a7c15));
    _Atomic(const struct catalog_entry *) *hint = &handles->hints[place >> (64 - HINT_BITS)];
    const struct catalog_entry *hinted = atomic_load_explicit(hint, memory_order_acquire);
    if (is_shape_of(hinted, launch))
        return hinted->handle;

    uint64_t name_hash = XXH3_64bits(launch->name, strlen(launch->name));
    const struct catalog_entry *entry =
        catalog_guess(&handles->catalog, hash_of_shape(launch, name_hash));
    if (!is_shape_of(entry, launch))
        return 0;
    if (!hinted)
        atomic_store_explicit(hint, entry, memory_order_release);
    return entry->handle;
}

int handles_get_shape(struct handles *handles, const struct kstat_launch *launch, uint32_t *handle)
{
    if (!launch->name || !launch->name[0])
        return -EINVAL;
    *handle = find_shape(handles, launch);
    if (*handle)
        return 0;

    struct shape shape = shape_of(launch);
    if (!shape_is_valid(&shape))
        return -EINVAL;
    int rc = intern_named(handles, launch, handle);
    return rc == -ENOSPC ? intern_nameless(handles, handle) : rc;
}

int handles_get_gpu(struct handles *handles, const struct kstat_gpu *gpu, uint32_t *handle)
{
    struct gpu_key bytes = {
        .made_up = gpu->flags & KSTAT_GPU_MADE_UP,
        .index = gpu->index,
        .limits = {gpu->sm_count, gpu->warp_size, gpu->threads_per_sm, gpu->blocks_per_sm,
                   gpu->registers_per_sm, gpu->registers_per_block, gpu->shared_bytes_per_sm,
                   gpu->shared_bytes_per_block},
        .name = label_of(gpu->name),
        .arch = label_of(gpu->arch),
    };
    memcpy(bytes.uuid, gpu->uuid, UUID_SIZE);
    if (bytes.index < UNKNOWN || !gpu_limits_are_valid(&bytes.limits))
        return -EINVAL;
    struct catalog_key key = key_of(CATALOG_GPU, &bytes, sizeof(bytes));
    return intern_handle(&handles->catalog, &key, GPU_HANDLE_MAX, handle);
}

static struct wire_record define_gpu(uint32_t handle, const struct gpu_key *key)
{
    struct wire_gpu gpu = {
        .handle = handle,
        .id.made_up = key->made_up,
        .index = key->index,
        .limits = key->limits,
        .name = label_text(&key->name),
        .arch = label_text(&key->arch),
    };
    memcpy(gpu.id.uuid, key->uuid, UUID_SIZE);
    return (struct wire_record){.type = WIRE_GPU, .gpu = gpu};
}

static struct wire_record define_shape(uint32_t handle, const char *key)
{
    struct kstat_launch launch = {0};
    struct shape_tail tail;
    memcpy((char *)&launch + NUMBERS_AT, key, NUMBERS_SIZE);
    memcpy(&tail, key + NUMBERS_SIZE, sizeof(tail));
    struct wire_shape shape = {
        .handle = handle, .name = tail.name->handle, .shape = shape_of(&launch)};
    shape.shape.flags = (uint32_t)tail.flags;
    return (struct wire_record){.type = WIRE_SHAPE, .shape = shape};
}

struct wire_record handles_define(const struct catalog_entry *entry)
{
    const void *bytes = entry->bytes;
    if (entry->kind == CATALOG_GPU)
        return define_gpu(entry->handle, bytes);
    if (entry->kind == CATALOG_NAME)
        return (struct wire_record){.type = WIRE_NAME,
                                    .name = {entry->handle, {bytes, entry->len}}};
    return define_shape(entry->handle, entry->bytes);
}
