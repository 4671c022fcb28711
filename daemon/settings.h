/* kstatd's settings. Each is both a flag and a key in the configuration file; the flag wins. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/error.h"
#include "daemon/publish/clickhouse_target.h"
#include "proto/record.h"

enum sync_mode {
    SYNC_NORMAL,
    SYNC_FULL,
};

struct settings {
    char socket_dir[PATH_MAX];
    char db[PATH_MAX];
    char node_name[LABEL_MAX + 1];
    int64_t probe_timeout_ns;           /* 0: no probe */
    char remote_listen[LABEL_MAX + 1];  /* empty: off */
    char metrics_listen[LABEL_MAX + 1]; /* empty: off */

    /* A reload can change these. Only the event loop may read them in place. */
    int64_t max_size;
    int64_t min_free; /* -1: by the size of the file system */
    int64_t hourly_after_ns;
    int64_t keep_for_ns;
    int64_t keep_final_ns;
    int64_t metrics_kernels;
    int64_t metrics_jobs;
    int64_t metrics_expire_ns;
    int64_t health_timeout_ns;
    int64_t sync;                    /* enum sync_mode */
    char admin_group[LABEL_MAX + 1]; /* empty: none */
    int64_t user_connections;
    int64_t user_queries;
    int64_t stall_timeout_ns;
    char tls_cert[PATH_MAX];
    char tls_key[PATH_MAX];
    char tls_ca[PATH_MAX];
    struct clickhouse_target clickhouse;

    /* Flags only. */
    char config[PATH_MAX];
    bool check_config;
    bool is_private;
    bool read_only;
    bool help;
    bool version;

    int argc;
    char **argv;
    bool has_file;
};

/* The defaults, with the flags over them. `argv` must outlive them. Returns 0 or -EINVAL. */
int settings_from_flags(struct settings *settings, int argc, char **argv, struct error *error);

/* Reads the file that those flags name, or the default one if it exists, and puts the flags over it
 * again. A private daemon reads none. */
int settings_add_file(struct settings *settings, struct error *error);

/* The file that is read, if it exists. */
const char *settings_file(const struct settings *settings);

/* Reads the file again, and names the settings that have `changed` and those that are `waiting` for
 * a restart. A failure changes nothing. */
int settings_reload(struct settings *settings, struct buf *changed, struct buf *waiting,
                    struct error *error);

void settings_print_help(FILE *out);

#endif
