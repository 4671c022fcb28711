/* Members do the same work if most of the time of each is in shapes that the other has too. Among
 * such peers a member's slowdown is the median, weighted by time, of how much longer its shapes
 * take. A slow GPU slows all of them; an embedding lookup that got more rows slows only itself. */
#include "ctl/stragglers/speed.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"

#define SHARED_MIN 0.8

enum {
    KINDS_OF_WORK_MAX = 64,
    LAUNCHES_MIN = 3, /* for a deviation to mean anything */
};

/* In standard errors, from LAUNCHES_MIN launches up: the deviation of a few is unsure itself. */
static const double margins[] = {16, 8, 4};

struct worker {
    const struct chores *chores;
    struct speed *speed;
    size_t kind; /* from 1; 0: it has no peers */
};

struct ratio {
    double value;
    double weight;
};

/* The share of one's time that is in shapes of the other. */
static double shared_time(const struct chores *one, const struct chores *other)
{
    double total = 0;
    double shared = 0;
    for (size_t i = 0, j = 0; i < one->count; i++) {
        double time = one->items[i].launches * one->items[i].mean_ns;
        while (j < other->count && other->items[j].key < one->items[i].key)
            j++;
        total += time;
        shared += j < other->count && other->items[j].key == one->items[i].key ? time : 0;
    }
    return total > 0 ? shared / total : 0;
}

bool speed_is_comparable(const struct chores *a, const struct chores *b)
{
    return shared_time(a, b) >= SHARED_MIN && shared_time(b, a) >= SHARED_MIN;
}

static size_t sort_into_kinds(struct worker *workers, size_t count)
{
    const struct chores *models[KINDS_OF_WORK_MAX];
    size_t kinds = 0;
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        size_t kind = 0;
        while (kind < kinds && !speed_is_comparable(models[kind], worker->chores))
            kind++;
        if (worker->chores->count == 0 || kind == KINDS_OF_WORK_MAX)
            continue;
        if (kind == kinds)
            models[kinds++] = worker->chores;
        worker->kind = kind + 1;
    }
    return kinds;
}

static int by_key_and_mean(const void *a, const void *b)
{
    int order = chore_by_key(a, b);
    return order ? order
                 : COMPARE(((const struct chore *)a)->mean_ns, ((const struct chore *)b)->mean_ns);
}

/* Leaves the median of each shape that two or more have. */
static void keep_medians(struct chores *all)
{
    size_t kept = 0;
    qsort(all->items, all->count, sizeof(*all->items), by_key_and_mean);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && all->items[end].key == all->items[first].key)
            end++;
        if (end - first > 1)
            all->items[kept++] = all->items[first + (end - first - 1) / 2];
    }
    all->count = kept;
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(((const struct ratio *)a)->value, ((const struct ratio *)b)->value);
}

static double assured_ratio(const struct chore *own, const struct chore *usual)
{
    double spare = fmin(own->launches, usual->launches) - LAUNCHES_MIN;
    if (spare < 0)
        return 0;
    double margin = margins[min_size((size_t)spare, ARRAY_LEN(margins) - 1)];
    double error =
        hypot(own->deviation_ns / sqrt(own->launches), usual->deviation_ns / sqrt(usual->launches));
    return (own->mean_ns - margin * error) / usual->mean_ns;
}

/* 0 if it has no shape of theirs. */
static double median_ratio(const struct chores *own, const struct chores *medians, bool assured,
                           struct ratio *ratios)
{
    size_t count = 0;
    double left = 0;
    for (const struct chore *chore = own->items; chore < own->items + own->count; chore++) {
        const struct chore *usual =
            bsearch(chore, medians->items, medians->count, sizeof(*chore), chore_by_key);
        if (!usual)
            continue;
        ratios[count] =
            (struct ratio){assured ? assured_ratio(chore, usual) : chore->mean_ns / usual->mean_ns,
                           chore->launches * usual->mean_ns};
        left += ratios[count++].weight / 2;
    }
    qsort(ratios, count, sizeof(*ratios), by_value);
    for (size_t i = 0; i < count; i++)
        if ((left -= ratios[i].weight) <= 0)
            return ratios[i].value;
    return 0;
}

/* `all` and `ratios` have room for the chores of every worker. Returns how many are of the kind. */
static size_t judge_kind(struct worker *workers, size_t count, size_t kind, struct chores *all,
                         struct ratio *ratios)
{
    size_t peers = 0;
    all->count = 0;
    for (const struct worker *worker = workers; worker < workers + count; worker++) {
        peers += worker->kind == kind;
        for (size_t i = 0; worker->kind == kind && i < worker->chores->count; i++)
            all->items[all->count++] = worker->chores->items[i];
    }
    keep_medians(all);

    for (struct worker *worker = workers; peers > 1 && worker < workers + count; worker++) {
        if (worker->kind != kind)
            continue;
        double ratio = median_ratio(worker->chores, all, false, ratios);
        worker->speed->known = ratio > 0;
        worker->speed->slowdown = fmax(ratio - 1, 0);
        worker->speed->slow = worker->speed->slowdown >= SPEED_SLOW &&
                              median_ratio(worker->chores, all, true, ratios) > 1;
    }
    return peers;
}

static int judge_workers(struct worker *workers, size_t count)
{
    size_t chores = 1;
    for (size_t i = 0; i < count; i++)
        chores += workers[i].chores->count;
    struct chores all = {calloc(chores, sizeof(*all.items)), 0};
    struct ratio *ratios = calloc(chores, sizeof(*ratios));
    int rc = all.items && ratios ? 0 : -ENOMEM;

    size_t kinds = rc == 0 ? sort_into_kinds(workers, count) : 0;
    for (size_t kind = 1; kind <= kinds; kind++) {
        size_t peers = judge_kind(workers, count, kind, &all, ratios);
        for (size_t i = 0; 2 * peers > count && i < count; i++)
            workers[i].speed->apart = workers[i].kind != kind && workers[i].chores->count > 0;
    }
    free(ratios);
    free(all.items);
    return rc;
}

int speed_judge(struct member *const *members, size_t count)
{
    struct worker *workers = calloc(count + 1, sizeof(*workers));
    if (!workers)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        workers[i] = (struct worker){&members[i]->all_work, &members[i]->overall_speed, 0};
    int rc = judge_workers(workers, count);

    for (size_t i = 0; i < count; i++)
        workers[i] = (struct worker){&members[i]->work, &members[i]->speed, 0};
    if (rc == 0)
        rc = judge_workers(workers, count);
    free(workers);
    return rc;
}
