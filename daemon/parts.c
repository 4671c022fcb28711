#include "daemon/parts.h"

#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/allowance.h"

/* Makes the folders that lead to a file. If that fails, so does the file, with the better message.
 */
static void make_folders_for(const char *file)
{
    char path[PATH_MAX * 2];
    (void)snprintf(path, sizeof(path), "%s", file);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0755);
        *slash = '/';
    }
}

static int prepare_socket(const struct settings *settings, const char *name, struct buf *path,
                          struct error *error)
{
    buf_clear(path);
    buf_printf(path, "%s/%s", settings->socket_dir, name);
    if (path->failed)
        return error_set(error, -ENOMEM, "out of memory");

    make_folders_for(buf_text(path));
    int cause = errno;
    if (access(settings->socket_dir, W_OK) == 0)
        return 0;
    cause = errno == ENOENT ? cause : errno;
    return error_set(error, -EACCES, "cannot make sockets in %s: %s; choose another --socket-dir",
                     settings->socket_dir, strerror(cause));
}

static int start_writing(struct parts *parts, const char *path, struct error *error)
{
    int rc = writer_start(parts->store, &parts->writer);
    if (rc < 0)
        return error_set(error, rc, "cannot start the writer: %s", strerror(-rc));
    rc = durability_start(parts->store, parts->writer, &parts->durability, error);
    if (rc == 0)
        rc = ingest_open(parts->mailbox, parts->writer, path, parts->settings->node_name,
                         parts->metrics, &parts->ingest, error);
    if (rc == 0 && clickhouse_open(parts->store, parts->writer, parts->settings->node_name,
                                   &parts->clickhouse) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    return rc < 0 ? rc : upkeep_start(parts->store, parts->writer, &parts->upkeep, error);
}

static int start_answering(struct parts *parts, const char *path, struct error *error)
{
    if (!parts->admins && admins_open(&parts->admins) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    struct node node = {
        .name = parts->settings->node_name,
        .started_ns = parts->started_ns,
        .probe = &parts->probe,
        .admins = parts->admins,
        .store = parts->store,
        .writer = parts->writer,
        .ingest = parts->ingest ? ingest_endpoint(parts->ingest) : NULL,
    };
    int rc = server_open(parts->mailbox, &node, path, &parts->server, error);
    if (rc == 0 && parts->settings->remote_listen[0] && !parts->settings->is_private)
        rc = gateway_open(parts->mailbox, parts->server, parts->settings, &parts->gateway, error);
    return rc;
}

/* A database file that is opened for its own sake is never set aside. */
static int open_store(struct parts *parts, struct error *error)
{
    const struct settings *settings = parts->settings;
    if (settings->read_only || settings->is_private)
        return store_open(settings->db, settings->read_only, &kstat_schema, &parts->store, error);

    make_folders_for(settings->db);
    int rc = store_open_unattended(settings->db, &kstat_schema, &parts->store, error);
    if (rc == 0 && recovery_start(parts->loop, parts->store, &parts->recovery) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    return rc;
}

/* They are kept from one store to the next. */
static int open_metrics(struct parts *parts, struct error *error)
{
    const struct settings *settings = parts->settings;
    if (parts->metrics || !settings->metrics_listen[0] || settings->is_private)
        return 0;
    parts->metrics = metrics_open(settings, &parts->probe, parts->started_ns);
    return parts->metrics ? 0 : error_set(error, -ENOMEM, "out of memory");
}

static int serve_metrics(struct parts *parts, struct error *error)
{
    metrics_watch(parts->metrics,
                  (struct running_parts){parts->store, parts->writer,
                                         parts->ingest ? ingest_endpoint(parts->ingest) : NULL});
    return metrics_listen(parts->metrics, parts->settings->metrics_listen, error);
}

/* The query socket comes last, so whoever gets an answer finds everything ready. */
int parts_start(struct parts *parts, struct error *error)
{
    const struct settings *settings = parts->settings;
    struct buf path = {0};

    int rc = prepare_socket(settings, INGEST_SOCKET_NAME, &path, error);
    if (rc == 0)
        rc = open_metrics(parts, error);
    if (rc == 0)
        rc = open_store(parts, error);
    if (rc == 0 && store_writing(parts->store))
        rc = start_writing(parts, buf_text(&path), error);
    if (rc == 0)
        rc = prepare_socket(settings, QUERY_SOCKET_NAME, &path, error);
    if (rc == 0)
        rc = start_answering(parts, buf_text(&path), error);
    if (rc == 0 && parts->metrics)
        rc = serve_metrics(parts, error);
    buf_free(&path);
    return rc;
}

void parts_apply_settings(struct parts *parts)
{
    const struct settings *settings = parts->settings;
    admins_set_group(parts->admins, settings->admin_group);
    if (parts->metrics)
        metrics_apply_settings(parts->metrics, settings);
    if (parts->durability)
        durability_set_full(parts->durability, settings->sync == SYNC_FULL);

    struct peer_limits peers = {settings->user_connections, settings->stall_timeout_ns};
    if (parts->ingest)
        endpoint_set_limits(ingest_endpoint(parts->ingest), peers);
    server_set_limits(parts->server, peers, settings->user_queries);
    if (!settings->is_private)
        allowance_fit_cap(settings->max_size);
    if (parts->upkeep && !settings->is_private) {
        writer_limit_room(parts->writer,
                          &(struct room_limits){settings->max_size, settings->min_free});
        upkeep_retain(parts->upkeep,
                      &(struct retention_policy){settings->hourly_after_ns, settings->keep_for_ns,
                                                 settings->keep_final_ns,
                                                 settings->clickhouse.url[0] != '\0'});
        clickhouse_aim(parts->clickhouse, &settings->clickhouse);
    }
}

int parts_reload_files(struct parts *parts, struct error *error)
{
    return parts->gateway ? gateway_reload(parts->gateway, parts->settings, error) : 0;
}

/* A database file that is opened for its own sake may come from any node. */
void parts_start_probe(struct parts *parts)
{
    const struct settings *settings = parts->settings;
    if (settings->probe_timeout_ns > 0 && !settings->is_private && !settings->read_only)
        probe_start(&parts->probe, parts->loop, settings->probe_timeout_ns);
}

static void stop_using_store(struct parts *parts)
{
    if (parts->metrics)
        metrics_watch(parts->metrics, (struct running_parts){0});
    if (parts->recovery)
        recovery_stop(parts->recovery);
    parts->recovery = NULL;

    /* Local and remote queries wait for the same workers, so all are interrupted first. */
    if (parts->gateway) {
        server_interrupt(parts->server);
        gateway_close(parts->gateway);
    }
    parts->gateway = NULL;
    if (parts->server)
        server_close(parts->server);
    parts->server = NULL;
    if (parts->ingest)
        ingest_close(parts->ingest);
    parts->ingest = NULL;
    if (parts->clickhouse)
        clickhouse_close(parts->clickhouse);
    parts->clickhouse = NULL;

    /* A service takes up its rollups at the next start. An archive may only ever be read. */
    if (parts->upkeep)
        upkeep_stop(parts->upkeep, parts->settings->is_private);
    parts->upkeep = NULL;
    if (parts->writer)
        writer_stop(parts->writer);
    parts->writer = NULL;
    if (parts->durability)
        durability_stop(parts->durability);
    parts->durability = NULL;
}

void parts_stop(struct parts *parts)
{
    probe_stop(&parts->probe);
    stop_using_store(parts);
    if (parts->metrics)
        metrics_close(parts->metrics);
    admins_close(parts->admins);
    if (parts->store)
        store_close(parts->store);
    if (parts->settings->is_private)
        (void)rmdir(parts->settings->socket_dir);
}

int parts_reopen_store(struct parts *parts, struct error *error)
{
    stop_using_store(parts);
    int rc = store_retire(parts->store, error);
    parts->store = NULL;
    if (rc == 0)
        rc = parts_start(parts, error);
    if (rc == 0)
        parts_apply_settings(parts);
    return rc;
}
