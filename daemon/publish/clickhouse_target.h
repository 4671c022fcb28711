/* Where rollups are sent, and as whom. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_TARGET_H
#define DAEMON_PUBLISH_CLICKHOUSE_TARGET_H

#include <limits.h>

#include "base/error.h"
#include "proto/record.h"

/* The settings whose names start with clickhouse. */
struct clickhouse_target {
    char url[LABEL_MAX + 1]; /* empty: off */
    char database[LABEL_MAX + 1];
    char credentials[PATH_MAX]; /* these two may be empty */
    char ca[PATH_MAX];
    int64_t interval_ns;
    int64_t timeout_ns;
};

/* The message never repeats the URL, since it may be refused for holding a password. */
int clickhouse_target_check(const struct clickhouse_target *target, struct error *error);

struct credentials {
    char user[1024];      /* empty: there are none */
    const char *password; /* in the same array */
};

/* The message never repeats what the file holds. */
int clickhouse_target_credentials(const struct clickhouse_target *target, struct credentials *out,
                                  struct error *error);

#endif
