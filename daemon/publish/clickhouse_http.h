/* One INSERT over ClickHouse's HTTP interface. */
#ifndef DAEMON_PUBLISH_CLICKHOUSE_HTTP_H
#define DAEMON_PUBLISH_CLICKHOUSE_HTTP_H

#include <stdatomic.h>

#include "base/buf.h"
#include "daemon/publish/clickhouse_target.h"

struct insertion {
    const struct clickhouse_target *target;
    const char *table;
    const char *columns;    /* "a,b" */
    const struct buf *rows; /* JSONEachRow, in gzip */
    const atomic_bool *interrupted;
};

struct rebuff {
    struct error why;   /* for anyone to read */
    struct error words; /* the server's, which may quote rows; or empty */
};

/* Returns 0 only if ClickHouse has stored every row; after a failure it may have stored any.
 * -EBADMSG: it found fault with the rows themselves. -EINTR: interrupted. No text holds a secret.
 */
int clickhouse_insert(const struct insertion *insertion, struct rebuff *rebuff);

#endif
