#include "ctl/top/rejoin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/output/absence.h"

/* An attempt costs every node a handshake, so they grow rarer. */
#define DELAY_MIN_NS (NS_PER_SECOND / 2)
#define DELAY_MAX_NS (10 * NS_PER_SECOND)

/* Its thread and its owner each let go of it once, and the second to do so frees it. */
struct rejoin_attempt {
    struct service_address address;
    struct service *service;
    atomic_bool let_go;
};

static void let_go(struct rejoin_attempt *attempt)
{
    if (!atomic_exchange(&attempt->let_go, true))
        return;
    struct error ignored;
    (void)service_close(attempt->service, &ignored);
    free(attempt);
}

static void *run(void *argument)
{
    struct rejoin_attempt *attempt = argument;
    struct error ignored;
    struct service *service = NULL;
    if (service_open(&attempt->address, SERVICE_READ, &service, &ignored) == 0)
        attempt->service = service;
    let_go(attempt);
    return NULL;
}

/* NULL if there is no memory or thread for it. */
static struct rejoin_attempt *begin(const struct service_address *address)
{
    struct rejoin_attempt *attempt = calloc(1, sizeof(*attempt));
    if (!attempt)
        return NULL;
    attempt->address = *address;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, attempt) != 0) {
        free(attempt);
        return NULL;
    }
    pthread_detach(thread);
    return attempt;
}

static size_t count_missing(const struct service *service)
{
    const struct absences *absences = service_absences(service);
    return absences ? absences->count : 0;
}

static void put_off(struct rejoin *rejoin)
{
    rejoin->delay_ns = min_i64(max_i64(2 * rejoin->delay_ns, DELAY_MIN_NS), DELAY_MAX_NS);
    rejoin->next_ns = clock_steady_ns() + rejoin->delay_ns;
}

/* One that lacks as many is taken too, since its reasons are newer. */
static struct service *finish(struct rejoin *rejoin, const struct service *current)
{
    struct service *service = rejoin->attempt->service;
    bool wanted = count_missing(service) <= count_missing(current);
    if (wanted)
        rejoin->attempt->service = NULL;
    let_go(rejoin->attempt);
    rejoin->attempt = NULL;
    put_off(rejoin);
    return wanted ? service : NULL;
}

struct service *rejoin_poll(struct rejoin *rejoin, const struct service_address *address,
                            const struct service *current)
{
    if (count_missing(current) == 0) {
        rejoin_stop(rejoin);
    } else if (rejoin->attempt) {
        return atomic_load(&rejoin->attempt->let_go) ? finish(rejoin, current) : NULL;
    } else if (clock_steady_ns() >= rejoin->next_ns) {
        rejoin->attempt = rejoin->delay_ns ? begin(address) : NULL;
        if (!rejoin->attempt)
            put_off(rejoin);
    }
    return NULL;
}

void rejoin_stop(struct rejoin *rejoin)
{
    if (rejoin->attempt)
        let_go(rejoin->attempt);
    *rejoin = (struct rejoin){0};
}
