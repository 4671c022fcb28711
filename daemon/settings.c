#include "daemon/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse_time.h"
#include "base/text.h"
#include "daemon/config_file.h"

#define DEFAULT_CONFIG SYSCONFDIR "/kstat/kstatd.conf"
#define DEFAULT_DB "/var/lib/kstat/kstat.db"
#define DEFAULT_PROBE_TIMEOUT "60s"

struct setting {
    const char *name;
    const char *value_name; /* NULL for a switch, which is a bool; any other is a text */
    size_t offset;
    size_t size;
    bool in_file;
    const char *help;
};

#define FIELD(member) offsetof(struct settings, member), sizeof(((struct settings *)0)->member)

static const struct setting table[] = {
    {"socket-dir", "DIR", FIELD(socket_dir), true,
     "holds ingest.sock and query.sock (" DEFAULT_SOCKET_DIR ")"},
    {"db", "FILE", FIELD(db), true, "the database (" DEFAULT_DB ")"},
    {"node-name", "NAME", FIELD(node_name), true, "this node's name in answers (the host name)"},
    {"probe-timeout", "T", FIELD(probe_timeout), true,
     "for listing the GPUs; 0s: do not (" DEFAULT_PROBE_TIMEOUT ")"},
    {"config", "FILE", FIELD(config), false, "the configuration file (" DEFAULT_CONFIG ")"},
    {"read-only", NULL, FIELD(read_only), false, "only answer queries, and change nothing"},
    {"private", NULL, FIELD(is_private), false, "serve a parent until standard input ends"},
    {"help", NULL, FIELD(help), false, "print this"},
    {"version", NULL, FIELD(version), false, "print the version"},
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

static bool is_printable(const char *text)
{
    struct buf shown = {0};
    text_put_printable(&shown, text, strlen(text));
    bool same = strcmp(buf_text(&shown), text) == 0;
    buf_free(&shown);
    return same;
}

static int set_text(struct settings *settings, const struct setting *setting, const char *value,
                    struct error *error)
{
    char *field = (char *)settings + setting->offset;
    if (!value || !value[0])
        return error_set(error, -EINVAL, "%s needs a value: %s", setting->name, setting->help);
    if (strlen(value) >= setting->size)
        return error_set(error, -EINVAL, "%s holds at most %zu bytes", setting->name,
                         setting->size - 1);
    if (field == settings->node_name && !is_printable(value))
        return error_set(error, -EINVAL, "%s must be printable UTF-8", setting->name);
    int64_t ns;
    if (field == settings->probe_timeout && parse_duration(value, &ns) < 0)
        return error_set(error, -EINVAL, "%s must be a length of time such as 30s", setting->name);
    memcpy(field, value, strlen(value) + 1);
    return 0;
}

static int apply_flags(struct settings *settings, int argc, char **argv, struct error *error)
{
    for (int i = 1; i < argc; i++) {
        const char *flag = strcmp(argv[i], "-h") == 0 ? "--help" : argv[i];
        size_t len = strcspn(flag, "=");
        const char *value = flag[len] ? flag + len + 1 : NULL;
        const struct setting *setting =
            strncmp(flag, "--", 2) == 0 ? find_setting(flag + 2, len - 2) : NULL;

        if (!setting)
            return error_set(error, -EINVAL, "there is no option '%.*s'", (int)len, flag);
        if (!setting->value_name && value)
            return error_set(error, -EINVAL, "--%s takes no value", setting->name);
        if (!setting->value_name)
            *((bool *)settings + setting->offset) = true;
        else if (set_text(settings, setting, value ? value : argv[++i], error) < 0)
            return error_set(error, -EINVAL, "--%s", error->text);
    }
    return 0;
}

int settings_from_flags(struct settings *settings, int argc, char **argv, struct error *error)
{
    *settings = (struct settings){
        .socket_dir = DEFAULT_SOCKET_DIR, .db = DEFAULT_DB, .probe_timeout = DEFAULT_PROBE_TIMEOUT};
    if (gethostname(settings->node_name, LABEL_MAX) < 0 || !is_printable(settings->node_name))
        (void)snprintf(settings->node_name, sizeof(settings->node_name), "localhost");
    return apply_flags(settings, argc, argv, error);
}

struct reading {
    struct settings *settings;
    bool seen[ARRAY_LEN(table)];
};

static int take_key(void *context, const char *section, const char *key, const char *value,
                    struct error *error)
{
    struct reading *reading = context;
    if (section[0] && !is_spelled("kstatd", section, strlen(section)))
        return error_set(error, -EINVAL, "keys stand in no section, or in [kstatd]");

    const struct setting *setting = find_setting(key, strlen(key));
    if (!setting || !setting->in_file) {
        error_format(error, "there is no key '%s'; the keys are:", key);
        for (size_t i = 0; i < ARRAY_LEN(table); i++)
            if (table[i].in_file)
                error_format(error, "%s %s", error->text, table[i].name);
        return -EINVAL;
    }
    if (reading->seen[setting - table])
        return error_set(error, -EINVAL, "%s is set twice: keep one", setting->name);
    reading->seen[setting - table] = true;
    return set_text(reading->settings, setting, value, error);
}

int settings_add_file(struct settings *settings, int argc, char **argv, struct error *error)
{
    if (settings->is_private)
        return 0;
    bool named = settings->config[0] != '\0';
    struct reading reading = {.settings = settings};
    int rc = config_file_read(named ? settings->config : DEFAULT_CONFIG, take_key, &reading, error);
    if (rc == -ENOENT && !named)
        return 0;
    return rc < 0 ? rc : apply_flags(settings, argc, argv, error);
}

void settings_print_help(FILE *out)
{
    (void)fputs("Usage: kstatd [OPTIONS]\n\n"
                "Records GPU kernel launches and answers questions about them. It runs in the\n"
                "foreground and logs to standard error.\n\n",
                out);
    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        const char *value_name = table[i].value_name ? table[i].value_name : "";
        (void)fprintf(out, "  --%s %-*s %s\n", table[i].name, 15 - (int)strlen(table[i].name),
                      value_name, table[i].help);
    }
    (void)fputs("\nFor example, as any user:\n"
                "  kstatd --socket-dir /tmp/kstat --db launches.db\n",
                out);
}
