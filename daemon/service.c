#include "daemon/service.h"

#include <sys/stat.h>
#include <unistd.h>

#include "daemon/clock_watch.h"
#include "daemon/faults.h"
#include "daemon/ingest/ingest.h"
#include "daemon/log.h"
#include "daemon/notify.h"
#include "daemon/query/server.h"
#include "daemon/recovery.h"
#include "daemon/signals.h"
#include "daemon/store/allowance.h"
#include "daemon/store/durability.h"
#include "daemon/store/upkeep.h"

struct service {
    struct settings *settings;
    int64_t started_ns;
    uv_loop_t loop;
    struct mailbox mailbox;
    struct signals signals;
    struct notify notify;
    struct clock_watch clock_watch;

    struct store *store;
    struct recovery *recovery; /* only for a store that is unattended */
    struct writer *writer;
    struct durability *durability;
    struct upkeep *upkeep;
    struct ingest *ingest;
    struct admins *admins;
    struct server *server;
    struct probe probe;
};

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

static int start_writing(struct service *service, const char *path, struct error *error)
{
    int rc = writer_start(service->store, &service->writer);
    if (rc < 0)
        return error_set(error, rc, "cannot start the writer: %s", strerror(-rc));
    rc = durability_start(service->store, service->writer, &service->durability, error);
    if (rc == 0)
        rc = ingest_open(&service->mailbox, service->writer, path, service->settings->node_name,
                         &service->ingest, error);
    return rc < 0 ? rc : upkeep_start(service->store, service->writer, &service->upkeep, error);
}

static int start_answering(struct service *service, const char *path, struct error *error)
{
    if (!service->admins && admins_open(&service->admins) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    struct node node = {
        .name = service->settings->node_name,
        .started_ns = service->started_ns,
        .probe = &service->probe,
        .admins = service->admins,
        .store = service->store,
        .writer = service->writer,
        .ingest = service->ingest ? ingest_endpoint(service->ingest) : NULL,
    };
    return server_open(&service->mailbox, &node, path, &service->server, error);
}

/* A database file that is opened for its own sake is never set aside. */
static int open_store(struct service *service, struct error *error)
{
    const struct settings *settings = service->settings;
    if (settings->read_only || settings->is_private)
        return store_open(settings->db, settings->read_only, &kstat_schema, &service->store, error);

    make_folders_for(settings->db);
    int rc = store_open_unattended(settings->db, &kstat_schema, &service->store, error);
    if (rc == 0 && recovery_start(&service->loop, service->store, &service->recovery) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    return rc;
}

/* The query socket comes last, so whoever gets an answer finds everything ready. */
static int start_parts(struct service *service, struct error *error)
{
    const struct settings *settings = service->settings;
    struct buf path = {0};

    int rc = prepare_socket(settings, INGEST_SOCKET_NAME, &path, error);
    if (rc == 0)
        rc = open_store(service, error);
    if (rc == 0 && store_writing(service->store))
        rc = start_writing(service, buf_text(&path), error);
    if (rc == 0)
        rc = prepare_socket(settings, QUERY_SOCKET_NAME, &path, error);
    if (rc == 0)
        rc = start_answering(service, buf_text(&path), error);
    buf_free(&path);
    return rc;
}

/* Hands each part the settings that a reload can change. It runs on the event loop: once before the
 * first connection is taken, and after each reload. A read-only daemon has no writing parts. */
static void apply_settings(struct service *service)
{
    const struct settings *settings = service->settings;
    admins_set_group(service->admins, settings->admin_group);
    if (service->durability)
        durability_set_full(service->durability, settings->sync == SYNC_FULL);

    struct peer_limits peers = {settings->user_connections, settings->stall_timeout_ns};
    if (service->ingest)
        endpoint_set_limits(ingest_endpoint(service->ingest), peers);
    server_set_limits(service->server, peers, settings->user_queries);
    if (!settings->is_private)
        allowance_fit_cap(settings->max_size);
    if (service->upkeep && !settings->is_private) {
        writer_limit_room(service->writer,
                          &(struct room_limits){settings->max_size, settings->min_free});
        upkeep_retain(service->upkeep,
                      &(struct retention_policy){settings->hourly_after_ns, settings->keep_for_ns,
                                                 settings->keep_final_ns});
    }
}

static void reload(struct service *service)
{
    struct buf changed = {0};
    struct buf waiting = {0};
    struct error error;

    if (settings_reload(service->settings, &changed, &waiting, &error) < 0) {
        fault_restate(FAULT_CONFIG, "the old settings stay: %s", error.text);
        return;
    }
    apply_settings(service);
    fault_clear(FAULT_CONFIG, "the configuration is right again");
    log_line(LOG_LEVEL_INFO, "reloaded %s; changed: %s", settings_file(service->settings),
             changed.len ? buf_text(&changed) : "nothing");
    if (waiting.len)
        log_line(LOG_LEVEL_WARNING, "only a restart changes %s", buf_text(&waiting));
    buf_free(&changed);
    buf_free(&waiting);
}

/* A database file that is opened for its own sake may come from any node. */
static void start_probe(struct service *service)
{
    const struct settings *settings = service->settings;
    if (settings->probe_timeout_ns > 0 && !settings->is_private && !settings->read_only)
        probe_start(&service->probe, &service->loop, settings->probe_timeout_ns);
}

static void stop_using_store(struct service *service)
{
    if (service->recovery)
        recovery_stop(service->recovery);
    service->recovery = NULL;
    if (service->server)
        server_close(service->server);
    service->server = NULL;
    if (service->ingest)
        ingest_close(service->ingest);
    service->ingest = NULL;

    /* A service takes up its rollups at the next start. An archive may only ever be read. */
    if (service->upkeep)
        upkeep_stop(service->upkeep, service->settings->is_private);
    service->upkeep = NULL;
    if (service->writer)
        writer_stop(service->writer);
    service->writer = NULL;
    if (service->durability)
        durability_stop(service->durability);
    service->durability = NULL;
}

static void stop_parts(struct service *service)
{
    probe_stop(&service->probe);
    stop_using_store(service);
    admins_close(service->admins);
    if (service->store)
        store_close(service->store);
    if (service->settings->is_private)
        (void)rmdir(service->settings->socket_dir);
}

/* To producers and askers this looks like a restart. */
static int reopen_store(struct service *service, struct error *error)
{
    stop_using_store(service);
    int rc = store_retire(service->store, error);
    service->store = NULL;
    if (rc == 0)
        rc = start_parts(service, error);
    if (rc == 0)
        apply_settings(service);
    return rc;
}

static int serve(struct service *service, struct error *error)
{
    const struct settings *settings = service->settings;
    apply_settings(service);
    struct error serving;
    error_format(&serving, "version " KSTAT_VERSION " serves %s on %s%s",
                 store_path(service->store), settings->socket_dir,
                 settings->read_only ? ", read-only" : "");
    log_line(LOG_LEVEL_INFO, "%s", serving.text);
    notify_ready(&service->notify, serving.text);
    if (settings->is_private && (puts("ready") < 0 || fflush(stdout) != 0))
        return 0;

    start_probe(service);
    clock_watch_start(&service->clock_watch, &service->loop);
    int rc = 0;
    while (rc == 0 && !service->signals.stop) {
        if (service->signals.reload) {
            service->signals.reload = false;
            notify_reloading(&service->notify);
            reload(service);
            notify_ready(&service->notify, serving.text);
        }
        uv_run(&service->loop, UV_RUN_ONCE);
        if (service->recovery && recovery_is_due(service->recovery))
            rc = reopen_store(service, error);
    }
    log_line(LOG_LEVEL_INFO, "stopping");
    return rc;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

int service_run(struct settings *settings, struct error *error)
{
    struct service service = {.settings = settings, .started_ns = clock_wall_ns()};
    int rc = uv_loop_init(&service.loop);
    if (rc == 0)
        rc = mailbox_open(&service.mailbox, &service.loop);
    if (rc < 0)
        return error_set(error, rc, "cannot start the event loop: %s", uv_strerror(rc));

    /* A private daemon may be part of some other service, and must not speak for that. */
    if (settings->is_private) {
        rc = signals_watch_parent(&service.signals, &service.loop, error);
    } else {
        rc = signals_watch(&service.signals, &service.loop, error);
        notify_starting(&service.notify, &service.loop, &service.writer);
    }
    if (rc == 0)
        rc = start_parts(&service, error);
    if (rc < 0 && service.recovery && recovery_blames_damage(service.recovery))
        rc = reopen_store(&service, error);
    if (rc == 0)
        rc = serve(&service, error);
    notify_stopping(&service.notify, rc < 0 ? error->text : NULL);
    stop_parts(&service);

    mailbox_close(&service.mailbox);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    uv_loop_close(&service.loop);
    return rc;
}
