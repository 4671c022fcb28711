#include "daemon/settings.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/config_file.h"
#include "base/suggestion.h"
#include "daemon/setting.h"

#define DEFAULT_CONFIG SYSCONFDIR "/kstat/kstatd.conf"

#define FIELD(kind, member)                                                                        \
    .type = SETTING_##kind, .offset = offsetof(struct settings, member),                           \
    .size = sizeof(((struct settings *)0)->member)

static const struct setting table[] = {
    {"socket-dir", FIELD(PATH, socket_dir), SETTING_AT_START, "DIR",
     "holds ingest.sock and query.sock", .fallback = DEFAULT_SOCKET_DIR},
    {"db", FIELD(PATH, db), SETTING_AT_START, "FILE", "the database",
     .fallback = "/var/lib/kstat/kstat.db"},
    {"node-name", FIELD(TEXT, node_name), SETTING_AT_START, "NAME",
     "this node's name in answers (the host name)", .example = "gpu017"},
    {"probe-timeout", FIELD(DURATION, probe_timeout_ns), SETTING_AT_START, "T",
     "for listing the GPUs; 0s: do not", .fallback = "60s", .least = "0s", .most = "1d"},

    {"max-size", FIELD(SIZE, max_size), SETTING_RELOADS, "SIZE", "of the database with its WAL",
     .fallback = "10G", .least = "1M", .most = "1024T"},
    {"min-free", FIELD(SIZE, min_free), SETTING_RELOADS, "SIZE",
     "disk to leave free; auto: 5%, at most 256M", .fallback = "auto", .example = "1G",
     .least = "0", .most = "1024T", .words = "auto"},
    {"hourly-after", FIELD(DURATION, hourly_after_ns), SETTING_RELOADS, "T",
     "when minute rollups become hourly", .fallback = "2d", .least = "0s", .most = "36500d"},
    {"keep-for", FIELD(DURATION, keep_for_ns), SETTING_RELOADS, "T", "how long rollups are kept",
     .fallback = "90d", .least = "1s", .most = "36500d"},
    {"keep-final", FIELD(DURATION, keep_final_ns), SETTING_RELOADS, "T",
     "the end of each process, which goes last", .fallback = "10s", .least = "0s", .most = "1d"},
    {"sync", FIELD(CHOICE, sync), SETTING_RELOADS, "MODE",
     "full: acknowledge only what is on the disk", .fallback = "normal", .words = "normal|full"},
    {"admin-group", FIELD(TEXT, admin_group), SETTING_RELOADS, "GROUP",
     "its members see every process (none)", .example = "adm", .may_be_empty = true},
    {"user-connections", FIELD(COUNT, user_connections), SETTING_RELOADS, "N",
     "connections that one user may hold", .fallback = "2048", .least = "1", .most = "1000000"},
    {"user-queries", FIELD(COUNT, user_queries), SETTING_RELOADS, "N",
     "queries that one user may have under way", .fallback = "16", .least = "1", .most = "1000000"},
    {"stall-timeout", FIELD(DURATION, stall_timeout_ns), SETTING_RELOADS, "T",
     "for a peer that stops amid a message or answer", .fallback = "10m", .least = "1s",
     .most = "1d"},

    {"remote-listen", FIELD(ADDRESS, remote_listen), SETTING_AT_START, "HOST:PORT",
     "read-only queries over mutual TLS (off)", .example = "0.0.0.0:15783", .may_be_empty = true},
    {"tls-cert", FIELD(PATH, tls_cert), SETTING_RELOADS, "FILE", "the node's certificate",
     .example = "/etc/kstat/node.crt", .may_be_empty = true},
    {"tls-key", FIELD(PATH, tls_key), SETTING_RELOADS, "FILE", "its key",
     .example = "/etc/kstat/node.key", .may_be_empty = true},
    {"tls-ca", FIELD(PATH, tls_ca), SETTING_RELOADS, "FILE", "the CA of those who may ask",
     .example = "/etc/kstat/ca.crt", .may_be_empty = true},

    {"clickhouse-url", FIELD(PATH, clickhouse.url), SETTING_RELOADS, "URL",
     "where minute rollups are sent (off)", .example = "https://clickhouse:8443",
     .may_be_empty = true},
    {"clickhouse-database", FIELD(TEXT, clickhouse.database), SETTING_RELOADS, "NAME",
     "the one with kstat's tables", .fallback = "kstat"},
    {"clickhouse-credentials", FIELD(PATH, clickhouse.credentials), SETTING_RELOADS, "FILE",
     "holds USER:PASSWORD (none)", .example = "/etc/kstat/clickhouse", .may_be_empty = true},
    {"clickhouse-ca", FIELD(PATH, clickhouse.ca), SETTING_RELOADS, "FILE",
     "the server's CA (the system's)", .example = "/etc/kstat/ca.crt", .may_be_empty = true},
    {"clickhouse-interval", FIELD(DURATION, clickhouse.interval_ns), SETTING_RELOADS, "T",
     "between inserts, on average", .fallback = "5m", .least = "10ms", .most = "1d"},
    {"clickhouse-timeout", FIELD(DURATION, clickhouse.timeout_ns), SETTING_RELOADS, "T",
     "for one insert", .fallback = "2m", .least = "100ms", .most = "1h"},

    {"metrics-listen", FIELD(ADDRESS, metrics_listen), SETTING_AT_START, "HOST:PORT",
     "/metrics and /healthz (off)", .example = "0.0.0.0:15782", .may_be_empty = true},
    {"metrics-kernels", FIELD(COUNT, metrics_kernels), SETTING_RELOADS, "N",
     "the hottest kernels that get series", .fallback = "50", .least = "0", .most = "2000"},
    {"metrics-jobs", FIELD(COUNT, metrics_jobs), SETTING_RELOADS, "N",
     "pairs of a job and a GPU that get series", .fallback = "128", .least = "0", .most = "2000"},
    {"metrics-expire", FIELD(DURATION, metrics_expire_ns), SETTING_RELOADS, "T",
     "how long a finished job keeps its series", .fallback = "5m", .least = "1s", .most = "30d"},
    {"health-timeout", FIELD(DURATION, health_timeout_ns), SETTING_RELOADS, "T",
     "for one write, before /healthz fails", .fallback = "30s", .least = "100ms", .most = "1d"},

    {"config", FIELD(PATH, config), SETTING_FLAG_ONLY, "FILE",
     "the configuration file (" DEFAULT_CONFIG ")", .example = DEFAULT_CONFIG},
    {"check-config", FIELD(SWITCH, check_config),
     .help = "say whether that file is right, and exit"},
    {"read-only", FIELD(SWITCH, read_only), .help = "only answer queries, and change nothing"},
    {"private", FIELD(SWITCH, is_private), .help = "serve a parent until standard input ends"},
    {"help", FIELD(SWITCH, help), .help = "print this"},
    {"version", FIELD(SWITCH, version), .help = "print the version"},
};

/* A key may be written with underscores or capitals. */
static bool is_spelled(const char *name, const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        int c = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i];
        if (name[i] != (c == '_' ? '-' : c))
            return false;
    }
    return name[len] == '\0';
}

static const struct setting *find_setting(const char *text, size_t len)
{
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (is_spelled(table[i].name, text, len))
            return &table[i];
    return NULL;
}

/* NULL if none is near. */
static const char *nearest_name(const char *text, size_t len, bool keys_only)
{
    size_t dashes = strspn(text, "-");
    struct suggestion suggestion = suggestion_for(text + dashes, len - dashes);
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (!keys_only || table[i].scope != SETTING_FLAG_ONLY)
            suggestion_offer(&suggestion, table[i].name, strlen(table[i].name));
    return suggestion.best;
}

static int refuse_flag(const char *flag, size_t len, struct error *error)
{
    const char *nearest = nearest_name(flag, len, false);
    error_format(error, "there is no option '%.*s'", (int)len, flag);
    if (nearest)
        error_format(error, "%s (did you mean --%s?)", error->text, nearest);
    return -EINVAL;
}

static int apply_flags(struct settings *settings, struct error *error)
{
    char **argv = settings->argv;
    for (int i = 1; i < settings->argc; i++) {
        const char *flag = strcmp(argv[i], "-h") == 0 ? "--help" : argv[i];
        size_t len = strcspn(flag, "=");
        const char *value = flag[len] ? flag + len + 1 : NULL;
        const struct setting *setting =
            strncmp(flag, "--", 2) == 0 ? find_setting(flag + 2, len - 2) : NULL;

        if (!setting)
            return refuse_flag(flag, len, error);
        if (!value && setting->type != SETTING_SWITCH)
            value = argv[++i];
        if (setting_set(setting, settings, value, error) < 0)
            return error_set(error, -EINVAL, "--%s", error->text);
    }
    return 0;
}

static void set_defaults(struct settings *settings)
{
    struct error error;
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        int rc =
            table[i].fallback ? setting_set(&table[i], settings, table[i].fallback, &error) : 0;
        assert(rc == 0);
        (void)rc;
    }

    char host[LABEL_MAX + 1] = {0};
    const struct setting *node_name = find_setting("node-name", strlen("node-name"));
    if (gethostname(host, LABEL_MAX) < 0 || setting_set(node_name, settings, host, &error) < 0)
        (void)setting_set(node_name, settings, "localhost", &error);
}

int settings_from_flags(struct settings *settings, int argc, char **argv, struct error *error)
{
    *settings = (struct settings){.argc = argc, .argv = argv};
    set_defaults(settings);
    return apply_flags(settings, error);
}

struct reading {
    struct settings *settings;
    bool seen[ARRAY_LEN(table)];
};

static int refuse_key(const char *key, struct error *error)
{
    const char *nearest = nearest_name(key, strlen(key), true);
    if (nearest)
        return error_set(error, -EINVAL, "there is no key '%s': did you mean '%s'?", key, nearest);

    error_format(error, "there is no key '%s'; the keys are:", key);
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (table[i].scope != SETTING_FLAG_ONLY)
            error_format(error, "%s %s", error->text, table[i].name);
    return -EINVAL;
}

static int take_key(void *context, const char *section, const char *key, const char *value,
                    struct error *error)
{
    struct reading *reading = context;
    if (section[0] && !is_spelled("kstatd", section, strlen(section)))
        return error_set(error, -EINVAL, "keys stand in no section, or in [kstatd]");

    const struct setting *setting = find_setting(key, strlen(key));
    if (!setting)
        return refuse_key(key, error);
    if (setting->scope == SETTING_FLAG_ONLY)
        return error_set(error, -EINVAL, "there is no key '%s': give it as the flag --%s", key,
                         setting->name);
    if (reading->seen[setting - table])
        return error_set(error, -EINVAL, "%s is set twice: keep one", setting->name);
    reading->seen[setting - table] = true;
    return setting_set(setting, reading->settings, value, error);
}

const char *settings_file(const struct settings *settings)
{
    return settings->config[0] ? settings->config : DEFAULT_CONFIG;
}

int settings_add_file(struct settings *settings, struct error *error)
{
    if (settings->is_private)
        return 0;
    struct reading reading = {.settings = settings};
    int rc = config_file_read(settings_file(settings), take_key, &reading, error);
    settings->has_file = rc != -ENOENT || settings->config[0];
    if (rc == 0 || !settings->has_file)
        rc = apply_flags(settings, error);
    return rc < 0 ? rc : clickhouse_target_check(&settings->clickhouse, error);
}

/* A file that has gone, or a pipe that is used up, would bring back the defaults, and with them a
 * smaller cap that deletes launches. */
static int check_rereadable(const struct settings *settings, struct error *error)
{
    const char *file = settings_file(settings);
    struct stat status;
    if (stat(file, &status) == 0)
        return S_ISFIFO(status.st_mode)
                   ? error_set(error, -ESPIPE, "%s is a pipe, which is read only at the start",
                               file)
                   : 0;
    if (errno == ENOENT && settings->has_file)
        return error_set(error, -ENOENT,
                         "%s is gone: put it back, or an empty one for the defaults", file);
    return 0;
}

int settings_reload(struct settings *settings, struct buf *changed, struct buf *waiting,
                    struct error *error)
{
    struct settings fresh;
    int rc = check_rereadable(settings, error);
    if (rc == 0)
        rc = settings_from_flags(&fresh, settings->argc, settings->argv, error);
    if (rc == 0)
        rc = settings_add_file(&fresh, error);
    if (rc == 0)
        settings->has_file = fresh.has_file;

    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(table); i++) {
        if (!setting_differs(&table[i], settings, &fresh))
            continue;
        struct buf *names = table[i].scope == SETTING_RELOADS ? changed : waiting;
        buf_printf(names, "%s%s", names->len ? ", " : "", table[i].name);
        if (table[i].scope == SETTING_RELOADS)
            setting_copy(&table[i], settings, &fresh);
    }
    return rc;
}

void settings_print_help(FILE *out)
{
    (void)fputs("Usage: kstatd [OPTIONS]\n\n"
                "Records GPU kernel launches and answers questions about them. It runs in the\n"
                "foreground and logs to standard error.\n\n",
                out);
    for (const struct setting *setting = table; setting < table + ARRAY_LEN(table); setting++) {
        int width = (int)max_i64(17 - (int64_t)strlen(setting->name), 0);
        (void)fprintf(out, "  --%s %-*s  %s", setting->name, width,
                      setting->placeholder ? setting->placeholder : "", setting->help);
        if (setting->fallback)
            (void)fprintf(out, " (%s)", setting->fallback);
        (void)fputc('\n', out);
    }
    (void)fputs("\nFor example, as any user:\n"
                "  kstatd --socket-dir /tmp/kstat --db launches.db\n",
                out);
}
