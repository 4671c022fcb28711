#include "daemon/publish/metrics/metrics.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "daemon/listener.h"
#include "daemon/publish/metrics/exposition.h"
#include "daemon/publish/metrics/http.h"

enum {
    DEFAULT_PORT = 15782,
};

struct metrics {
    struct meter *meter;
    struct ingest_queue queue;
    struct http *http;

    pthread_mutex_t lock;
    struct health health;
};

static unsigned write_metrics(void *context, struct buf *body)
{
    struct metrics *metrics = context;
    pthread_mutex_lock(&metrics->lock);
    health_show(&metrics->health, body);
    pthread_mutex_unlock(&metrics->lock);
    ingest_queue_show(&metrics->queue, body);
    meter_show(metrics->meter, body);
    return HTTP_OK;
}

static unsigned write_health(void *context, struct buf *body)
{
    struct metrics *metrics = context;
    struct error why = {"ok"};
    pthread_mutex_lock(&metrics->lock);
    bool good = health_is_good(&metrics->health, &why);
    pthread_mutex_unlock(&metrics->lock);
    text_put_printable(body, why.text, strlen(why.text));
    buf_putc(body, '\n');
    return good ? HTTP_OK : HTTP_UNAVAILABLE;
}

static const struct http_route routes[] = {
    {"/metrics", EXPOSITION_CONTENT_TYPE, write_metrics},
    {"/healthz", "text/plain; charset=utf-8", write_health},
};

struct metrics *metrics_open(const struct settings *settings, const struct probe *probe,
                             int64_t started_ns)
{
    struct metrics *metrics = calloc(1, sizeof(*metrics));
    if (!metrics || !(metrics->meter = meter_open(probe))) {
        free(metrics);
        return NULL;
    }
    pthread_mutex_init(&metrics->lock, NULL);
    metrics->health = (struct health){.node = settings->node_name, .started_ns = started_ns};
    metrics_apply_settings(metrics, settings);
    return metrics;
}

int metrics_listen(struct metrics *metrics, const char *address, struct error *error)
{
    if (metrics->http)
        return 0;
    int fd = listener_open("metrics-listen", address, DEFAULT_PORT, error);
    return fd < 0 ? fd : http_start(fd, routes, ARRAY_LEN(routes), metrics, &metrics->http, error);
}

void metrics_close(struct metrics *metrics)
{
    if (metrics->http)
        http_stop(metrics->http);
    meter_close(metrics->meter);
    pthread_mutex_destroy(&metrics->lock);
    free(metrics);
}

void metrics_apply_settings(struct metrics *metrics, const struct settings *settings)
{
    meter_set_limits(metrics->meter,
                     &(struct activity_limits){settings->metrics_kernels, settings->metrics_jobs,
                                               settings->metrics_expire_ns});
    pthread_mutex_lock(&metrics->lock);
    metrics->health.stuck_after_ns = settings->health_timeout_ns;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_watch(struct metrics *metrics, struct running_parts parts)
{
    pthread_mutex_lock(&metrics->lock);
    metrics->health.parts = parts;
    pthread_mutex_unlock(&metrics->lock);
}

struct meter *metrics_meter(struct metrics *metrics)
{
    return metrics->meter;
}

struct ingest_queue *metrics_queue(struct metrics *metrics)
{
    return &metrics->queue;
}
