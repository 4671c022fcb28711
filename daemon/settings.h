/* kstatd's settings. Each is both a flag and a key in the configuration file; the flag wins. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "proto/record.h"

struct settings {
    char socket_dir[PATH_MAX];
    char db[PATH_MAX];
    char node_name[LABEL_MAX + 1];
    char probe_timeout[32]; /* as parse_duration() reads it; 0: no probe */

    /* Flags only. */
    char config[PATH_MAX];
    bool is_private;
    bool read_only;
    bool help;
    bool version;
};

/* The defaults, with the flags over them. Returns 0 or -EINVAL. */
int settings_from_flags(struct settings *settings, int argc, char **argv, struct error *error);

/* Reads the file that those flags name, or the default one if it exists, and puts the flags over it
 * again. A private daemon reads none. */
int settings_add_file(struct settings *settings, int argc, char **argv, struct error *error);

void settings_print_help(FILE *out);

#endif
