#include "ctl/diff/pairs.h"

#include <stdlib.h>

#include "base/array.h"
#include "ctl/diff/spelling.h"

typedef void key_fn(struct buf *key, const struct side_kernel *kernel);

/* The lone kernels that have one key. */
struct candidates {
    size_t count[SIDES];
    struct pair *last[SIDES];
};

static void put_raw_name(struct buf *key, const struct side_kernel *kernel)
{
    buf_puts(key, kernel->raw_name);
}

static void put_name(struct buf *key, const struct side_kernel *kernel)
{
    buf_puts(key, kernel->name);
}

static void put_spelling(struct buf *key, const struct side_kernel *kernel)
{
    spelling_put_key(key, kernel->name);
}

static int list_candidates(struct dict *by_key, struct pair *pairs, size_t count, key_fn *put_key)
{
    struct buf key = {0};
    for (struct pair *pair = pairs; pair < pairs + count && !key.failed; pair++) {
        if (pair_is_whole(pair))
            continue;
        buf_clear(&key);
        put_key(&key, pair_kernel(pair));
        struct candidates *candidates = dict_add(by_key, buf_text(&key), key.len, NULL);
        key.failed |= !candidates;
        if (candidates) {
            enum side_name side = pair->kernels[SIDE_RUN] ? SIDE_RUN : SIDE_BASELINE;
            candidates->count[side]++;
            candidates->last[side] = pair;
        }
    }
    int rc = buf_status(&key);
    buf_free(&key);
    return rc;
}

static int join(struct pair *pairs, size_t *count, key_fn *put_key)
{
    struct dict by_key = DICT_OF(struct candidates);
    int rc = list_candidates(&by_key, pairs, *count, put_key);
    for (size_t i = 0; rc == 0 && i < by_key.count; i++) {
        const struct candidates *candidates = dict_value(&by_key, i);
        if (candidates->count[SIDE_RUN] != 1 || candidates->count[SIDE_BASELINE] != 1)
            continue;
        struct pair *absorbed = candidates->last[SIDE_BASELINE];
        candidates->last[SIDE_RUN]->kernels[SIDE_BASELINE] = absorbed->kernels[SIDE_BASELINE];
        absorbed->kernels[SIDE_BASELINE] = NULL;
    }
    dict_free(&by_key);

    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (pair_kernel(&pairs[i]))
            pairs[kept++] = pairs[i];
    *count = kept;
    return rc;
}

struct pair *pairs_make(const struct side sides[SIDES], size_t *count)
{
    static key_fn *const keys[] = {put_raw_name, put_name, put_spelling};
    size_t most = sides[SIDE_RUN].kernels.count + sides[SIDE_BASELINE].kernels.count;
    struct pair *pairs = calloc(most + 1, sizeof(*pairs));
    if (!pairs)
        return NULL;

    *count = 0;
    for (size_t side = 0; side < SIDES; side++)
        for (size_t i = 0; i < sides[side].kernels.count; i++)
            pairs[(*count)++].kernels[side] = dict_value(&sides[side].kernels, i);

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (join(pairs, count, keys[i]) < 0) {
            free(pairs);
            return NULL;
        }
    }
    return pairs;
}
