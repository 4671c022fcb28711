#include "daemon/publish/metrics/facts.h"

#include <stdlib.h>

#include "base/hash.h"
#include "daemon/publish/metrics/exposition.h"
#include "daemon/store/theoretical.h"
#include "gpu/collective.h"

enum {
    KERNEL_LABEL_MAX = 200,
    KERNELS_MAX = 1 << 14,
    SHAPES_MAX = 1 << 16,
    CATALOG_BYTES_MAX = 1 << 20,
};

const struct shape_facts facts_of_many_shapes = {.theoretical = UNKNOWN};

void facts_clear(struct facts *facts)
{
    idmap_free_with_values(&facts->kernels);
    idmap_free_with_values(&facts->shapes);
    catalog_clear(&facts->catalog);
}

void facts_trim(struct facts *facts)
{
    if (facts->kernels.count > KERNELS_MAX || facts->shapes.count > SHAPES_MAX)
        facts_clear(facts);
    else if (facts->catalog.bytes > CATALOG_BYTES_MAX)
        catalog_clear(&facts->catalog);
}

/* MIG instances of every size have one name, so the number of SMs tells them apart. */
uint32_t facts_model_of(const struct track *track)
{
    const int32_t sizes[] = {track->limits.warp_size, track->limits.sm_count};
    uint64_t seed = track->arch ? XXH3_64bits(track->arch->name, strlen(track->arch->name)) : 0;
    return (uint32_t)XXH3_64bits_withSeed(sizes, sizeof(sizes), seed);
}

static struct kernel_facts *describe_kernel(const struct kernel *kernel)
{
    uint64_t id = XXH3_64bits(kernel->raw_name, strlen(kernel->raw_name));
    bool returns_void = strncmp(kernel->name, "void ", 5) == 0 && kernel->name[5];
    struct buf labels = {0};
    label_put(&labels, "kernel", kernel->name + (returns_void ? 5 : 0), KERNEL_LABEL_MAX);
    label_put_hash(&labels, "kernel_id", id);

    const char *text = buf_text(&labels);
    struct kernel_facts *made = *text ? malloc(sizeof(*made) + labels.len + 1) : NULL;
    if (made) {
        made->id = id;
        made->waits = collective_kind(kernel->name) != COLLECTIVE_NONE;
        memcpy(made->labels, text, labels.len + 1);
    }
    buf_free(&labels);
    return made;
}

/* Takes ownership of `value`, which may be NULL. Returns it, or NULL. */
static void *remember(struct idmap *map, uint64_t key, void *value)
{
    if (value && idmap_put_pointer(map, key, value) == 0)
        return value;
    free(value);
    return NULL;
}

static const struct kernel_facts *facts_of_kernel(struct facts *facts, const struct kernel *kernel)
{
    if (strcmp(kernel->raw_name, FOLDED_NAME) == 0)
        return NULL;
    const struct kernel_facts *known = idmap_get_pointer(&facts->kernels, (uint64_t)kernel->id);
    return known ? known : remember(&facts->kernels, (uint64_t)kernel->id, describe_kernel(kernel));
}

/* A graph, which may hold collectives, has no grid, and neither has a shape that was folded. */
static bool is_comparable(const struct shape *shape, const struct kernel_facts *kernel)
{
    return kernel && !kernel->waits && shape->grid[0] && !(shape->flags & SHAPE_FOLDED);
}

const struct shape_facts *facts_of_shape(struct facts *facts, struct db *db, uint32_t shape_id,
                                         const struct track *track, uint32_t model)
{
    uint64_t key = (uint64_t)model << 32 | shape_id;
    struct shape_facts *known = idmap_get_pointer(&facts->shapes, key);
    if (known)
        return known;

    const struct kernel_shape *stored;
    if (catalog_shape(&facts->catalog, db, shape_id, &stored) < 0 ||
        !(known = remember(&facts->shapes, key, calloc(1, sizeof(*known)))))
        return &facts_of_many_shapes;
    const struct shape *shape = &stored->shape;
    known->kernel = facts_of_kernel(facts, stored->kernel);
    known->theoretical = theoretical_of(shape, track).occupancy;
    if (is_comparable(shape, known->kernel))
        known->id = XXH3_64bits_withSeed(shape, sizeof(*shape), known->kernel->id ^ model);
    return known;
}
