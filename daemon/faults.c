#include "daemon/faults.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "daemon/log.h"

static const struct {
    const char *name;
    enum log_level level;
} kinds[FAULT_KINDS] = {
    [FAULT_WRITE] = {"write", LOG_LEVEL_ERROR},
    [FAULT_TOTALS_CUT] = {"totals_cut", LOG_LEVEL_WARNING},
    [FAULT_DAMAGED_CHUNK] = {"damaged_chunk", LOG_LEVEL_WARNING},
    [FAULT_DAMAGED_DATABASE] = {"damaged_database", LOG_LEVEL_ERROR},
    [FAULT_CONFIG] = {"config", LOG_LEVEL_ERROR},
    [FAULT_HIDDEN_PEERS] = {"hidden_peers", LOG_LEVEL_WARNING},
    [FAULT_ADMIN_GROUP] = {"admin_group", LOG_LEVEL_WARNING},
    [FAULT_SYNC] = {"sync", LOG_LEVEL_ERROR},
    [FAULT_CLOCK_FORWARD] = {"clock_forward", LOG_LEVEL_WARNING},
    [FAULT_CLOCK_BACK] = {"clock_back", LOG_LEVEL_WARNING},
    [FAULT_CERTIFICATE] = {"certificate", LOG_LEVEL_WARNING},
    [FAULT_CLICKHOUSE] = {"clickhouse", LOG_LEVEL_WARNING},
    [FAULT_CLICKHOUSE_REFUSED] = {"clickhouse_refused", LOG_LEVEL_WARNING},
    [FAULT_CLICKHOUSE_GAP] = {"clickhouse_gap", LOG_LEVEL_WARNING},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fault faults[FAULT_KINDS];

void fault_raise(enum fault_kind kind, const char *format, ...)
{
    struct fault fresh = {kinds[kind].name, clock_wall_ns(), .count = 1};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(fresh.first.text, sizeof(fresh.first.text), format, args);
    va_end(args);

    pthread_mutex_lock(&lock);
    bool begins = faults[kind].count++ == 0;
    if (begins)
        faults[kind] = fresh;
    pthread_mutex_unlock(&lock);
    if (begins)
        log_line(kinds[kind].level, "%s", fresh.first.text);
}

void fault_restate(enum fault_kind kind, const char *format, ...)
{
    struct error message;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message.text, sizeof(message.text), format, args);
    va_end(args);

    pthread_mutex_lock(&lock);
    if (strcmp(faults[kind].first.text, message.text) != 0)
        faults[kind].count = 0;
    pthread_mutex_unlock(&lock);
    fault_raise(kind, "%s", message.text);
}

void fault_clear(enum fault_kind kind, const char *news)
{
    pthread_mutex_lock(&lock);
    bool ends = faults[kind].count > 0;
    faults[kind].count = 0;
    pthread_mutex_unlock(&lock);
    if (ends)
        log_line(LOG_LEVEL_INFO, "%s", news);
}

const char *fault_name(enum fault_kind kind)
{
    return kinds[kind].name;
}

bool fault_get(enum fault_kind kind, struct fault *out)
{
    pthread_mutex_lock(&lock);
    bool standing = faults[kind].count > 0;
    if (out)
        *out = faults[kind];
    pthread_mutex_unlock(&lock);
    return standing;
}
