#include "ctl/capture.h"

#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "ctl/child.h"
#include "ctl/locate.h"
#include "proto/environment.h"

#define LIBRARY_NAME "libkstat-inject.so"

bool capture_is_allowed(const char *socket_dir, struct obstacle *obstacle)
{
    if (environment_is_disabled()) {
        error_format(&obstacle->what, "KSTAT_DISABLE is set");
        error_format(&obstacle->fix, "unset it");
        return false;
    }
    char off[PATH_MAX];
    if (snprintf(off, sizeof(off), "%s/" OFF_FILE_NAME, socket_dir) < PATH_MAX &&
        access(off, F_OK) == 0) {
        error_format(&obstacle->what, "capture is switched off by the file %s", off);
        error_format(&obstacle->fix, "ask the node's administrator to remove it");
        return false;
    }
    return true;
}

/* The driver takes one library, and to replace a profiler's would break the profiler. */
static bool is_place_free(const char *ours, struct obstacle *obstacle)
{
    const char *present = environment_value(CUDA_INJECTION_VARIABLE);
    if (!present || strcmp(basename(present), LIBRARY_NAME) == 0 ||
        (ours && strcmp(present, ours) == 0))
        return true;
    error_format(&obstacle->what, CUDA_INJECTION_VARIABLE " already names another tool, %s",
                 present);
    error_format(&obstacle->fix, "unset it, or run the program outside that tool");
    return false;
}

bool capture_find_library(char path[PATH_MAX], struct obstacle *obstacle)
{
    const char *chosen = environment_value("KSTAT_INJECT");
    if (!is_place_free(chosen, obstacle))
        return false;
    if (chosen) {
        if (access(chosen, R_OK) == 0 && locate_absolute(chosen, path))
            return true;
        error_format(&obstacle->what, "KSTAT_INJECT names %s: %s", chosen, strerror(errno));
        error_format(&obstacle->fix, "set it to the path of " LIBRARY_NAME ", or unset it");
        return false;
    }

    const char *const places[] = {
        ".libs/" LIBRARY_NAME,
        "../lib/kstat/" LIBRARY_NAME,
        "../lib64/kstat/" LIBRARY_NAME,
        PKGLIBDIR "/" LIBRARY_NAME,
        environment_value(CUDA_INJECTION_VARIABLE),
        NULL,
    };
    if (locate_file(places, R_OK, path))
        return true;
    error_format(&obstacle->what, LIBRARY_NAME " is neither near kstatctl nor in " PKGLIBDIR);
    error_format(&obstacle->fix, "install kstat again, or set KSTAT_INJECT to the library's path");
    return false;
}

void capture_survey(int64_t timeout_ns, struct survey *survey)
{
    static const char *const argv[] = {"kstatctl", SURVEY_ARGUMENT, NULL};
    struct error error;
    if (child_ask(argv, timeout_ns, survey, sizeof(*survey), &error) == 0)
        return;
    *survey = (struct survey){.outcome = SURVEY_FAILED};
    (void)snprintf(survey->failure, sizeof(survey->failure),
                   "the child that asks the driver %.400s", error.text);
}

int capture_serve_survey(void)
{
    static struct survey survey;
    survey_take(&survey);
    return child_answer(&survey, sizeof(survey));
}

/* A pid would not do: containers have the same ones, and so do nodes that share a folder. */
void capture_make_up_job(const char *prefix, char job[LABEL_MAX + 1])
{
    int64_t now_ns = clock_wall_ns();
    uint32_t chance = (uint32_t)now_ns;
    if (getrandom(&chance, sizeof(chance), GRND_NONBLOCK) < 0)
        chance ^= (uint32_t)getpid();

    char stamp[32] = "";
    struct tm fields;
    time_t seconds = now_ns / NS_PER_SECOND;
    if (localtime_r(&seconds, &fields))
        (void)strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &fields);
    (void)snprintf(job, LABEL_MAX + 1, "%s%s-%06x", prefix, stamp, chance & 0xffffff);
}
