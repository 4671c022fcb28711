#include "daemon/store/catalog.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

enum {
    CATALOG_BYTES_MAX = 8 * 1024 * 1024,
    ENTRY_BYTES = 4 * sizeof(struct idmap_slot), /* in a map that has just grown */
};

struct known_kernel {
    struct kernel kernel;
    bool wanted;
    char names[];
};

void catalog_clear(struct catalog *catalog)
{
    idmap_free_with_values(&catalog->kernels);
    idmap_free_with_values(&catalog->shapes);
    catalog->bytes = 0;
}

/* Takes ownership of `value`, which may be NULL. */
static int remember(struct catalog *catalog, struct idmap *map, int64_t id, void *value)
{
    catalog->bytes += ENTRY_BYTES + malloc_usable_size(value);
    if (value && idmap_put_pointer(map, (uint64_t)id, value) == 0)
        return 0;
    free(value);
    return -ENOMEM;
}

static struct known_kernel *make_kernel(int64_t id, const char *raw_name, const char *name,
                                        const char *wanted)
{
    if (!raw_name)
        return NULL;
    struct known_kernel *known =
        malloc(sizeof(*known) + strlen(raw_name) + 1 + (name ? strlen(name) + 1 : 0));
    if (!known)
        return NULL;

    known->kernel = (struct kernel){id, known->names, known->names};
    char *after = stpcpy(known->names, raw_name) + 1;
    if (name)
        known->kernel.name = memcpy(after, name, strlen(name) + 1);
    known->wanted = !wanted || strstr(raw_name, wanted) || strstr(known->kernel.name, wanted);
    return known;
}

static int find_kernel(struct catalog *catalog, struct db *db, int64_t id,
                       const struct kernel **out)
{
    if (!idmap_get(&catalog->kernels, (uint64_t)id)) {
        struct db_rows rows = db_query(db, "SELECT raw_name, name FROM kernels WHERE id = ?",
                                       DB_ARGS(db_integer(id)));
        int rc = 0;
        if (db_next(&rows))
            rc = remember(
                catalog, &catalog->kernels, id,
                make_kernel(id, db_text_at(&rows, 0), db_text_at(&rows, 1), catalog->wanted));
        rc = db_done(&rows, rc);
        if (rc < 0)
            return rc;
    }
    *out = idmap_get_pointer(&catalog->kernels, (uint64_t)id);
    return *out ? 0 : -EUCLEAN;
}

static void read_dimensions(struct db_rows *rows, int *column, uint32_t size[3])
{
    for (int i = 0; i < 3; i++)
        size[i] = (uint32_t)max_i64(db_integer_at(rows, (*column)++), 0);
}

static struct kernel_shape *make_shape(struct db_rows *rows, uint32_t id,
                                       const struct kernel *kernel)
{
    struct kernel_shape *made = calloc(1, sizeof(*made));
    if (!made)
        return NULL;
    made->id = id;
    made->kernel = kernel;

    struct shape *shape = &made->shape;
    int column = 1;
    read_dimensions(rows, &column, shape->grid);
    read_dimensions(rows, &column, shape->block);
    read_dimensions(rows, &column, shape->cluster);
    shape->shared_bytes = (int32_t)db_integer_at(rows, column++);
    shape->static_shared_bytes = (int32_t)db_integer_at(rows, column++);
    shape->dynamic_shared_bytes = (int32_t)db_integer_at(rows, column++);
    shape->registers = (int32_t)db_integer_at(rows, column++);
    shape->local_bytes = (int32_t)db_integer_at(rows, column++);
    shape->flags = (uint32_t)db_integer_at(rows, column++);
    shape->occupancy = db_real_at(rows, column);
    return made;
}

static int load_shape(struct catalog *catalog, struct db *db, uint32_t id)
{
    if (catalog->bytes > CATALOG_BYTES_MAX)
        catalog_clear(catalog);
    struct db_rows rows =
        db_query(db,
                 "SELECT kernel_id, grid_x, grid_y, grid_z, block_x, block_y, block_z, cluster_x,"
                 " cluster_y, cluster_z, shared_bytes, static_shared_bytes, dynamic_shared_bytes,"
                 " registers, local_bytes, flags, occupancy FROM shapes WHERE id = ?",
                 DB_ARGS(db_integer(id)));
    if (!db_next(&rows))
        return db_done(&rows, rows.status < 0 ? rows.status : -EUCLEAN);

    const struct kernel *kernel;
    int rc = find_kernel(catalog, db, db_integer_at(&rows, 0), &kernel);
    if (rc == 0)
        rc = remember(catalog, &catalog->shapes, id, make_shape(&rows, id, kernel));
    return db_done(&rows, rc);
}

int catalog_shape(struct catalog *catalog, struct db *db, uint32_t id,
                  const struct kernel_shape **out)
{
    *out = idmap_get_pointer(&catalog->shapes, id);
    if (*out)
        return 0;
    int rc = load_shape(catalog, db, id);
    *out = idmap_get_pointer(&catalog->shapes, id);
    return rc;
}

bool catalog_wants(const struct kernel_shape *shape)
{
    return ((const struct known_kernel *)shape->kernel)->wanted;
}
