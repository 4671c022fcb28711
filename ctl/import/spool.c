/* The file holds shapes, each with its name after it, and runs: launches of one process by rising
 * start. The runs of a process form a list. Offset 0 is left empty, to stand for "none". */
#include "ctl/import/spool.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/dict.h"
#include "base/hash.h"
#include "ctl/scratch.h"

enum {
    BATCH_LAUNCHES = 32 * 1024,
    SHAPES_REMEMBERED = 64 * 1024, /* then all are forgotten, and written again as they return */
};

struct run_header {
    uint64_t next; /* first, so that it can be set later by the run's offset */
    uint64_t count;
};

struct shape_header {
    struct shape shape;
    uint64_t name_len;
};

struct run_list {
    uint64_t first;
    uint64_t last;
};

struct spool {
    int fd;
    uint64_t size;
    struct dict shapes; /* hash of shape and name -> offset */
    struct run_list *lists;
    size_t list_count;
    size_t list_capacity;
    uint32_t batched;
    struct spooled batch[BATCH_LAUNCHES];
};

static int read_at(const struct spool *spool, uint64_t offset, void *data, size_t len)
{
    return pread(spool->fd, data, len, (off_t)offset) == (ssize_t)len ? 0 : -EIO;
}

static int append(struct spool *spool, const void *header, size_t header_len, const void *body,
                  size_t body_len)
{
    int rc = scratch_write(spool->fd, spool->size, header, header_len);
    if (rc == 0)
        rc = scratch_write(spool->fd, spool->size + header_len, body, body_len);
    spool->size += header_len + body_len;
    return rc;
}

int spool_open(struct spool **spool, struct error *error)
{
    struct spool *made = calloc(1, sizeof(*made));
    if (!made)
        return error_set(error, -ENOMEM, "out of memory");

    made->size = 1;
    made->shapes = DICT_OF(uint64_t);
    made->fd = scratch_open();
    if (made->fd < 0) {
        int rc = scratch_fail(made->fd, error);
        free(made);
        return rc;
    }
    *spool = made;
    return 0;
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    close(spool->fd);
    dict_free(&spool->shapes);
    free(spool->lists);
    free(spool);
}

static int compare_spooled(const void *left, const void *right)
{
    const struct spooled *a = left;
    const struct spooled *b = right;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    if (a->launch.start_ns != b->launch.start_ns)
        return COMPARE(a->launch.start_ns, b->launch.start_ns);
    return COMPARE(a->order, b->order);
}

static int write_run(struct spool *spool, const struct spooled *launches, size_t count)
{
    size_t needed = (size_t)launches->process + 1;
    if (array_reserve(&spool->lists, &spool->list_capacity, needed, sizeof(*spool->lists)) < 0)
        return -ENOMEM;
    while (spool->list_count < needed)
        spool->lists[spool->list_count++] = (struct run_list){0};

    struct run_list *list = &spool->lists[launches->process];
    struct run_header header = {.count = count};
    uint64_t offset = spool->size;
    int rc = append(spool, &header, sizeof(header), launches, count * sizeof(*launches));
    if (rc == 0 && list->last)
        rc = scratch_write(spool->fd, list->last, &offset, sizeof(offset));
    if (!list->first)
        list->first = offset;
    list->last = offset;
    return rc;
}

int spool_seal(struct spool *spool, struct error *error)
{
    const struct spooled *batch = spool->batch;
    size_t count = spool->batched;

    qsort(spool->batch, count, sizeof(*batch), compare_spooled);
    spool->batched = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && batch[end].process == batch[first].process)
            end++;
        int rc = write_run(spool, batch + first, end - first);
        if (rc < 0)
            return scratch_fail(rc, error);
    }
    return 0;
}

static int find_shape(struct spool *spool, const struct shape *shape, const struct buf *name,
                      uint64_t *offset)
{
    XXH128_hash_t key[] = {XXH3_128bits(shape, sizeof(*shape)),
                           XXH3_128bits(name->data, name->len)};
    bool added;

    if (spool->shapes.count == SHAPES_REMEMBERED)
        dict_free(&spool->shapes);
    uint64_t *known = dict_add(&spool->shapes, key, sizeof(key), &added);
    if (!known)
        return -ENOMEM;
    if (added)
        *known = spool->size;
    *offset = *known;

    struct shape_header header = {.shape = *shape, .name_len = name->len};
    return added ? append(spool, &header, sizeof(header), name->data, name->len) : 0;
}

int spool_add(struct spool *spool, uint32_t process, const struct launch *launch,
              const struct shape *shape, const struct buf *name, struct error *error)
{
    struct spooled *slot = &spool->batch[spool->batched];
    *slot = (struct spooled){.launch = *launch, .process = process, .order = spool->batched};

    int rc = find_shape(spool, shape, name, &slot->shape);
    if (rc < 0)
        return scratch_fail(rc, error);
    return ++spool->batched == BATCH_LAUNCHES ? spool_seal(spool, error) : 0;
}

struct spool_cursor spool_seek(const struct spool *spool, uint32_t process)
{
    return (struct spool_cursor){process < spool->list_count ? spool->lists[process].first : 0};
}

int spool_read(struct spool *spool, struct spool_cursor *cursor, const struct spooled **launches,
               struct error *error)
{
    struct run_header header;
    uint64_t offset = cursor->next_run;

    if (!offset)
        return 0;
    if (read_at(spool, offset, &header, sizeof(header)) < 0 || header.count > BATCH_LAUNCHES ||
        read_at(spool, offset + sizeof(header), spool->batch,
                header.count * sizeof(struct spooled)) < 0)
        return scratch_fail(-EIO, error);
    cursor->next_run = header.next;
    *launches = spool->batch;
    return (int)header.count;
}

int spool_read_shape(const struct spool *spool, uint64_t key, struct shape *shape, struct buf *name,
                     struct error *error)
{
    struct shape_header header;
    if (read_at(spool, key, &header, sizeof(header)) < 0)
        return scratch_fail(-EIO, error);

    buf_clear(name);
    char *room = buf_room(name, header.name_len + 1);
    int rc = room ? read_at(spool, key + sizeof(header), room, header.name_len) : -ENOMEM;
    if (rc < 0)
        return scratch_fail(rc, error);
    name->len = header.name_len;
    *shape = header.shape;
    return 0;
}
