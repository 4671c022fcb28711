#include "ctl/top/feed.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/top/rejoin.h"
#include "ctl/top/sampler.h"

#define RETRY_NS (NS_PER_SECOND / 2)
#define GRACE_NS (2 * NS_PER_SECOND)
#define ROUND_COUNTED_MAX_NS NS_PER_MINUTE
#define STOP_PATIENCE_NS (NS_PER_SECOND / 4)

struct feed {
    pthread_t thread;
    void (*notify)(void);
    struct invocation invocation; /* these four are the thread's own */
    struct sampler sampler;
    struct rejoin rejoin;
    int64_t took_ns; /* for the last whole sample */

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t changed;
    struct subject subject;
    bool asked;
    bool stopping;
    bool stopped;
    struct sample *fresh;
    struct feed_state state;
};

/* Returns false once the time has come. */
static bool await_change(struct feed *feed, int64_t until_ns)
{
    struct timespec until = {until_ns / NS_PER_SECOND, until_ns % NS_PER_SECOND};
    return pthread_cond_timedwait(&feed->changed, &feed->lock, &until) == 0;
}

static bool is_called_off(void *argument)
{
    struct feed *feed = argument;
    pthread_mutex_lock(&feed->lock);
    bool called_off = feed->asked || feed->stopping;
    pthread_mutex_unlock(&feed->lock);
    return called_off;
}

/* A connection to a daemon that is only silent is kept: it cannot be closed while a reply may still
 * come, so a new one for each attempt would pile up. */
static bool is_connection_lost(int rc)
{
    return rc < 0 && rc != -ECANCELED && rc != -ETIMEDOUT && rc != -ETIME && rc != -EIO &&
           rc != -EBADMSG;
}

/* With NULL, the next question connects anew. */
static void replace_service(struct feed *feed, struct service *service)
{
    struct error ignored;
    (void)service_close(feed->invocation.service, &ignored);
    feed->invocation.service = service;
    sampler_forget(&feed->sampler);
}

static int take(struct feed *feed, const struct subject *subject, struct sample **sample)
{
    struct invocation *invocation = &feed->invocation;
    struct service *renewed =
        rejoin_poll(&feed->rejoin, &invocation->options.service, invocation->service);
    if (renewed)
        replace_service(feed, renewed);

    int rc;
    do {
        rc = sampler_take(&feed->sampler, invocation, subject, sample);
    } while (rc == -ERESTART);
    if (is_connection_lost(rc))
        replace_service(feed, NULL);
    return rc;
}

/* Returns when to ask again. It rests for as long as it asks, so that a screen that was left open
 * takes about half of one of the daemon's workers at most. That goes by the shorter of two rounds:
 * a long one may only mean that the daemon, or we, had been stopped. */
static int64_t publish(struct feed *feed, struct sample *sample, int64_t began_ns)
{
    int64_t now_ns = clock_steady_ns();
    int64_t next_ns = now_ns;
    if (!sample->partial) {
        int64_t before_ns = feed->took_ns;
        feed->took_ns = min_i64(now_ns - began_ns, ROUND_COUNTED_MAX_NS);
        feed->state.sampled_ns = began_ns;
        next_ns = max_i64(add_saturated(began_ns, feed->invocation.options.interval_ns),
                          now_ns + min_i64(feed->took_ns, before_ns));
    }
    feed->state.overdue_ns = add_saturated(next_ns, 2 * feed->took_ns + GRACE_NS);
    sample_free(feed->fresh);
    feed->fresh = sample;
    return next_ns;
}

/* Called with the lock, which it lets go of meanwhile. Returns when to ask again. */
static int64_t ask_once(struct feed *feed)
{
    struct invocation *invocation = &feed->invocation;
    struct subject subject = {0};
    subject_copy(&subject, &feed->subject);
    feed->asked = false;
    pthread_mutex_unlock(&feed->lock);

    struct sample *sample = NULL;
    int64_t began_ns = clock_steady_ns();
    int rc = take(feed, &subject, &sample);
    subject_free(&subject);

    pthread_mutex_lock(&feed->lock);
    if (rc != -ECANCELED) {
        feed->state.failing = rc < 0;
        feed->state.error = invocation->error;
        feed->notify();
    }
    return rc < 0 ? clock_steady_ns() + RETRY_NS : publish(feed, sample, began_ns);
}

static void *run(void *argument)
{
    struct feed *feed = argument;
    pthread_mutex_lock(&feed->lock);
    while (!feed->stopping) {
        int64_t next_ns = ask_once(feed);
        while (!feed->stopping && !feed->asked && await_change(feed, next_ns))
            continue;
    }
    feed->stopped = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    return NULL;
}

static void feed_free(struct feed *feed)
{
    sample_free(feed->fresh);
    subject_free(&feed->subject);
    sampler_forget(&feed->sampler);
    rejoin_stop(&feed->rejoin);
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    free(feed);
}

int feed_start(struct invocation *invocation, const struct subject *subject, void (*notify)(void),
               struct feed **out)
{
    struct feed *feed = malloc(sizeof(*feed));
    if (!feed)
        return error_set(&invocation->error, -ENOMEM, "out of memory");
    *feed = (struct feed){.notify = notify, .invocation = *invocation};
    feed->sampler = (struct sampler){.is_called_off = is_called_off, .context = feed};
    subject_copy(&feed->subject, subject);

    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&feed->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&feed->lock, NULL);

    int rc = pthread_create(&feed->thread, NULL, run, feed);
    if (rc != 0) {
        feed_free(feed);
        return error_set(&invocation->error, -rc, "cannot start a thread: %s", strerror(rc));
    }
    invocation->service = NULL;
    *out = feed;
    return 0;
}

void feed_ask(struct feed *feed, const struct subject *subject)
{
    pthread_mutex_lock(&feed->lock);
    subject_copy(&feed->subject, subject);
    feed->asked = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
}

struct sample *feed_poll(struct feed *feed, struct feed_state *state)
{
    pthread_mutex_lock(&feed->lock);
    struct sample *sample = feed->fresh;
    feed->fresh = NULL;
    *state = feed->state;
    pthread_mutex_unlock(&feed->lock);
    return sample;
}

void feed_stop(struct feed *feed, struct invocation *invocation)
{
    int64_t until_ns = clock_steady_ns() + STOP_PATIENCE_NS;
    pthread_mutex_lock(&feed->lock);
    feed->stopping = true;
    pthread_cond_broadcast(&feed->changed);
    while (!feed->stopped && await_change(feed, until_ns))
        continue;
    bool stopped = feed->stopped;
    pthread_mutex_unlock(&feed->lock);

    if (!stopped) {
        pthread_detach(feed->thread);
        return;
    }
    pthread_join(feed->thread, NULL);
    invocation->service = feed->invocation.service;
    feed_free(feed);
}
