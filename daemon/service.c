#include "daemon/service.h"

#include "daemon/clock_watch.h"
#include "daemon/faults.h"
#include "daemon/log.h"
#include "daemon/notify.h"
#include "daemon/parts.h"
#include "daemon/signals.h"

struct service {
    struct settings *settings;
    uv_loop_t loop;
    struct mailbox mailbox;
    struct signals signals;
    struct notify notify;
    struct clock_watch clock_watch;
    struct parts parts;
};

static void reload(struct service *service)
{
    struct buf changed = {0};
    struct buf waiting = {0};
    struct error error;

    if (settings_reload(service->settings, &changed, &waiting, &error) < 0) {
        fault_restate(FAULT_CONFIG, "the old settings stay: %s", error.text);
        return;
    }
    parts_apply_settings(&service->parts);
    if (parts_reload_files(&service->parts, &error) < 0)
        fault_restate(FAULT_CONFIG, "what was read before stays: %s", error.text);
    else
        fault_clear(FAULT_CONFIG, "the configuration is right again");
    log_line(LOG_LEVEL_INFO, "reloaded %s; changed: %s", settings_file(service->settings),
             changed.len ? buf_text(&changed) : "nothing");
    if (waiting.len)
        log_line(LOG_LEVEL_WARNING, "only a restart changes %s", buf_text(&waiting));
    buf_free(&changed);
    buf_free(&waiting);
}

static int serve(struct service *service, struct error *error)
{
    const struct settings *settings = service->settings;
    parts_apply_settings(&service->parts);
    struct error serving;
    error_format(&serving, "version " KSTAT_VERSION " serves %s on %s%s",
                 store_path(service->parts.store), settings->socket_dir,
                 settings->read_only ? ", read-only" : "");
    log_line(LOG_LEVEL_INFO, "%s", serving.text);
    notify_ready(&service->notify, serving.text);
    if (settings->is_private && (puts("ready") < 0 || fflush(stdout) != 0))
        return 0;

    parts_start_probe(&service->parts);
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
        if (service->parts.recovery && recovery_is_due(service->parts.recovery))
            rc = parts_reopen_store(&service->parts, error);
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
    struct service service = {
        .settings = settings,
        .parts = {settings, &service.loop, &service.mailbox, .started_ns = clock_wall_ns()},
    };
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
        notify_starting(&service.notify, &service.loop, &service.parts.writer);
    }
    if (rc == 0)
        rc = parts_start(&service.parts, error);
    if (rc < 0 && service.parts.recovery && recovery_blames_damage(service.parts.recovery))
        rc = parts_reopen_store(&service.parts, error);
    if (rc == 0)
        rc = serve(&service, error);
    notify_stopping(&service.notify, rc < 0 ? error->text : NULL);
    parts_stop(&service.parts);

    mailbox_close(&service.mailbox);
    uv_walk(&service.loop, close_handle, NULL);
    uv_run(&service.loop, UV_RUN_DEFAULT);
    uv_loop_close(&service.loop);
    return rc;
}
