#include "daemon/publish/metrics/podium.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/random.h"

/* Heat loses a sixteenth in each. */
#define COOLING_PERIOD_NS (30 * NS_PER_SECOND)

enum {
    COOLINGS_MAX = 1024, /* after which nothing is left */
    SAMPLE_ONE_IN = 16,
    SLIGHT_SHARE = 16 * SAMPLE_ONE_IN,
};

void podium_free(struct podium *podium)
{
    free(podium->seats);
    idmap_free(&podium->seated);
    idmap_free(&podium->contenders);
}

/* Forgets at least the colder half. */
static void thin_contenders(struct idmap *contenders)
{
    size_t by_bits[64] = {0};
    for (size_t i = 0; i < contenders->capacity; i++)
        if (contenders->slots[i].key)
            by_bits[63 - __builtin_clzll(contenders->slots[i].value)]++;
    unsigned bits = 0;
    for (size_t colder = 0; colder < contenders->count / 2;)
        colder += by_bits[bits++];

    struct idmap kept = {0};
    for (size_t i = 0; i < contenders->capacity; i++)
        if (contenders->slots[i].value >> bits)
            (void)idmap_put(&kept, contenders->slots[i].key, contenders->slots[i].value);
    idmap_free(contenders);
    *contenders = kept;
}

/* Without memory a contender is forgotten, as it may be at any time. */
static void remember(struct podium *podium, uint64_t key, int64_t heat)
{
    if (podium->contenders.count >= PODIUM_CONTENDERS_MAX)
        thin_contenders(&podium->contenders);
    (void)idmap_put(&podium->contenders, key, (uint64_t)max_i64(heat, 1));
}

static struct seat *find_coldest(const struct podium *podium, bool also_shown)
{
    struct seat *coldest = NULL;
    for (size_t i = 0; i < podium->count; i++) {
        struct seat *seat = podium->seats[i];
        if ((also_shown || !seat->shown) && (!coldest || seat->heat < coldest->heat))
            coldest = seat;
    }
    return coldest;
}

struct seat *podium_coldest(const struct podium *podium)
{
    return find_coldest(podium, true);
}

bool podium_contend(struct podium *podium, uint64_t key, int64_t heat, struct seat **loser)
{
    *loser = NULL;
    if (podium->seats_max == 0)
        return false;

    /* Most launches are too slight to decide anything, and a sample of those does as well. */
    if (podium->count >= podium->seats_max && heat < podium->bar / SLIGHT_SHARE) {
        if (random_below(&podium->seed, SAMPLE_ONE_IN))
            return false;
        heat *= SAMPLE_ONE_IN;
    }
    heat = add_saturated((int64_t)idmap_get(&podium->contenders, key), heat);
    remember(podium, key, heat);
    if (podium->count < podium->seats_max)
        return true;
    if (heat <= podium->bar)
        return false;

    int64_t price_ns = PODIUM_TURNOVER_NS / (int64_t)podium->seats_max;
    struct seat *coldest = find_coldest(podium, podium->spent_ns + price_ns <= PODIUM_TURNOVER_NS);
    podium->bar = coldest ? multiply_saturated(coldest->heat, 2) : INT64_MAX;
    if (!coldest || heat <= podium->bar)
        return false;
    podium->spent_ns += coldest->shown ? price_ns : 0;
    *loser = coldest;
    return true;
}

int podium_add(struct podium *podium, struct seat *seat)
{
    if (array_reserve(&podium->seats, &podium->capacity, podium->count + 1, sizeof(void *)) < 0 ||
        idmap_put_pointer(&podium->seated, seat->key, seat) < 0)
        return -ENOMEM;
    podium->seats[podium->count++] = seat;
    seat->heat = (int64_t)idmap_get(&podium->contenders, seat->key);
    idmap_remove(&podium->contenders, seat->key);
    podium->bar = 0;
    return 0;
}

void podium_remove(struct podium *podium, struct seat *seat)
{
    size_t place = 0;
    while (podium->seats[place] != seat)
        place++;
    podium->seats[place] = podium->seats[--podium->count];
    idmap_remove(&podium->seated, seat->key);
    remember(podium, seat->key, seat->heat);
}

static void cool_once(struct podium *podium)
{
    for (size_t i = 0; i < podium->count; i++)
        podium->seats[i]->heat -= podium->seats[i]->heat / 16;
    for (size_t i = 0; i < podium->contenders.capacity; i++)
        podium->contenders.slots[i].value -= podium->contenders.slots[i].value / 16;
}

void podium_cool(struct podium *podium, int64_t elapsed_ns)
{
    podium->spent_ns = max_i64(podium->spent_ns - elapsed_ns, 0);
    podium->uncooled_ns += elapsed_ns;
    for (int64_t n = min_i64(podium->uncooled_ns / COOLING_PERIOD_NS, COOLINGS_MAX); n > 0; n--)
        cool_once(podium);
    podium->uncooled_ns %= COOLING_PERIOD_NS;
    podium->bar = 0;
}
