#include "daemon/publish/clickhouse_counts.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct clickhouse_counts latest;
static bool sending;

bool clickhouse_counts(struct clickhouse_counts *out)
{
    pthread_mutex_lock(&lock);
    bool on = sending;
    *out = latest;
    pthread_mutex_unlock(&lock);
    return on;
}

void clickhouse_counts_set(const struct clickhouse_counts *counts)
{
    pthread_mutex_lock(&lock);
    sending = counts != NULL;
    latest = counts ? *counts : (struct clickhouse_counts){0};
    pthread_mutex_unlock(&lock);
}
