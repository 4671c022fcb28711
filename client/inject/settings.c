#include "client/inject/settings.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "proto/environment.h"

static void remark(struct inject_settings *settings, const char *text, const char *value)
{
    size_t len = strlen(settings->note);
    snprintf(settings->note + len, sizeof(settings->note) - len, "%s%s%.40s", len ? "; " : "", text,
             value);
}

void inject_settings_parse(struct inject_settings *settings, const char *graphs, const char *duty)
{
    *settings = (struct inject_settings){.whole_graphs = graphs && strcmp(graphs, "whole") == 0};
    if (settings->whole_graphs)
        remark(settings, "each graph launch is one launch", "");
    else if (graphs && *graphs && strcmp(graphs, "kernels") != 0)
        remark(settings, "KSTAT_GRAPHS is ignored: it must be kernels or whole, not ", graphs);

    struct duty cycle = {0};
    if (duty && *duty && !environment_parse_duty(duty, &cycle.on_ns, &cycle.period_ns)) {
        remark(settings,
               "KSTAT_DUTY is ignored: it must be like 10s/60s, on for 100ms or more, not ", duty);
    } else if (cycle.on_ns < cycle.period_ns) {
        settings->duty = cycle;
        remark(settings, "duty cycle ", duty);
    }
}

bool duty_is_on(const struct duty *duty, int64_t began_ns, int64_t now_ns, int64_t *until_ns)
{
    if (!duty->period_ns) {
        *until_ns = INT64_MAX;
        return true;
    }
    *until_ns = add_saturated(began_ns, duty->on_ns);
    if (now_ns >= began_ns && now_ns < *until_ns)
        return true;

    int64_t phase_ns = now_ns % duty->period_ns;
    bool on = phase_ns < duty->on_ns;
    *until_ns = add_saturated(now_ns - phase_ns, on ? duty->on_ns : duty->period_ns);
    return on;
}
