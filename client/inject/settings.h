/* The cost controls, from the environment. */
#ifndef CLIENT_INJECT_SETTINGS_H
#define CLIENT_INJECT_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "proto/record.h"

struct duty {
    int64_t on_ns;
    int64_t period_ns; /* 0: always on */
};

struct inject_settings {
    bool whole_graphs;
    struct duty duty;
    char note[LABEL_MAX + 1]; /* on what differs from the default, and what was not understood */
};

/* Takes the values of KSTAT_GRAPHS and KSTAT_DUTY, or NULL. A bad one leaves the default. */
void inject_settings_parse(struct inject_settings *settings, const char *graphs, const char *duty);

/* Whether to trace now, and until when that holds. Periods count from the epoch, so that the ranks
 * of a job trace the same steps. A process also gets one turn from its start, however short it
 * lives. */
bool duty_is_on(const struct duty *duty, int64_t began_ns, int64_t now_ns, int64_t *until_ns);

#endif
