/* The checks of the driver, the injection and CUPTI, and of all of them together. */
#include <stdlib.h>
#include <unistd.h>

#include "ctl/doctor/checks.h"
#include "ctl/doctor/trials.h"
#include "ctl/question.h"
#include "driver/cupti.h"
#include "gpu/arch.h"

enum {
    CUPTI_13_OLDEST_ARCH = 75,
};

enum verdict check_driver(struct examination *examination, struct obstacle *finding)
{
    struct survey *survey = &examination->survey;
    capture_survey(examination->timeout_ns, survey);
    error_format(&finding->what, "%s", survey->failure);
    if (survey->outcome == SURVEY_NO_DRIVER)
        return check_fails(finding,
                           "install NVIDIA's driver, and keep the toolkit's stubs out of "
                           "LD_LIBRARY_PATH. Give a container the GPUs: 'docker run --gpus all'");
    if (survey->result == CUDA_DRIVER_MISMATCH)
        return check_fails(finding, "the driver's library and its kernel module differ: reboot, "
                                    "or load the module again");
    if (survey->outcome == SURVEY_FAILED)
        return check_fails(finding, "see whether nvidia-smi works, and look for NVRM in dmesg");
    error_format(&finding->what, "supports CUDA %d.%d", survey->driver_version / 1000,
                 survey->driver_version % 1000 / 10);
    return VERDICT_OK;
}

enum verdict check_gpus(struct examination *examination, struct obstacle *finding)
{
    const struct survey *survey = &examination->survey;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (survey->outcome == SURVEY_NO_GPU) {
        error_format(&finding->what, "%s", survey->failure);
        if (!visible)
            return check_fails(finding, "ask the scheduler for a GPU, and see that you may open "
                                        "/dev/nvidia*");
        error_format(&finding->fix, "CUDA_VISIBLE_DEVICES is '%s': correct or unset it", visible);
        return VERDICT_FAILED;
    }

    finding->what.text[0] = '\0';
    for (size_t i = 0, first = 0; i < survey->count; i++) {
        const struct device *device = &survey->devices[i];
        if (i + 1 < survey->count && strcmp(device->name, device[1].name) == 0)
            continue;
        error_format(&finding->what, "%s%s%zu x %s (%s)", finding->what.text, first ? ", " : "",
                     i + 1 - first, device->name, device->arch);
        first = i + 1;
    }
    return VERDICT_OK;
}

enum verdict check_injection(struct examination *examination, struct obstacle *finding)
{
    if (!capture_find_library(examination->library, finding))
        return VERDICT_FAILED;
    struct trial trial;
    trial_library(examination->library, examination->timeout_ns, &trial);
    error_format(&finding->what, "%s", trial.passed ? examination->library : trial.failure.text);
    return trial.passed ? VERDICT_OK
                        : check_fails(finding, "install kstat again, or set KSTAT_INJECT to a "
                                               "libkstat-inject.so that was built for this system");
}

static const struct device *find_older_than(const struct survey *survey, int64_t oldest)
{
    for (size_t i = 0; i < survey->count; i++) {
        long generation = gpu_arch_generation(survey->devices[i].arch);
        if (generation && generation < oldest)
            return &survey->devices[i];
    }
    return NULL;
}

enum verdict check_cupti(struct examination *examination, struct obstacle *finding)
{
    struct trial trial;
    trial_cupti(examination->timeout_ns, &trial);
    const struct device *old = find_older_than(&examination->survey, CUPTI_13_OLDEST_ARCH);
    if (trial.major >= 13 && old) {
        error_format(&finding->what, "CUPTI %d needs sm_%d or later, and the %s is %s", trial.major,
                     CUPTI_13_OLDEST_ARCH, old->name, old->arch);
        return check_fails(finding, "install CUPTI 12, and set KSTAT_CUPTI to libcupti.so.12");
    }
    if (trial.passed) {
        error_format(&finding->what, "CUPTI %d (API version %u), %s", trial.major,
                     trial.api_version, trial.path);
        return VERDICT_OK;
    }

    finding->what = trial.failure;
    if (trial.result == CUPTI_IN_USE)
        return check_fails(finding, "run outside nsys, ncu or cuda-gdb, which hold CUPTI");
    int driver_major = examination->survey.driver_version / 1000;
    if (driver_major < 12)
        return check_fails(finding, "update the driver to one that supports CUDA 12 or later");
    error_format(&finding->fix,
                 "install the CUPTI of a toolkit no later than CUDA %d.%d, and set KSTAT_CUPTI to "
                 "its libcupti.so. A program that brings its own, as PyTorch does, needs none",
                 driver_major, examination->survey.driver_version % 1000 / 10);
    return VERDICT_FAILED;
}

/* The child has ended, but a busy daemon may still be storing what it sent. */
static int await_process(struct invocation *invocation, json_t *rows, struct coverage *coverage)
{
    for (int64_t began_ns = clock_steady_ns();; (void)usleep(ARRIVAL_POLL_US)) {
        *coverage = (struct coverage){0};
        json_array_clear(rows);
        int rc = question_list(invocation, "processes", rows, coverage);
        const char *state = row_text(json_array_get(rows, 0), "state");
        if (rc < 0 || (*state && strcmp(state, "running") != 0) ||
            clock_steady_ns() - began_ns > ARRIVAL_NS)
            return rc;
    }
}

static enum verdict judge_process(const json_t *process, const struct coverage *coverage,
                                  struct obstacle *finding)
{
    if (row_number(process, "launches") > 0) {
        error_format(&finding->what, "kstatd has the kernel " TRIAL_KERNEL " of job %s",
                     row_text(process, "job"));
        return VERDICT_OK;
    }
    if (!process) {
        error_format(&finding->what, "the kernel ran, but its process never reached kstatd");
        return check_fails(finding, "see that the library is kstat's own and of kstatd's version, "
                                    "and that no security module keeps it from ingest.sock");
    }
    if (coverage->holes[HOLE_PAUSE].processes && !coverage->holes[HOLE_NOT_CAPTURING].processes) {
        error_format(&finding->what, "the kernel ran, but recording is paused");
        return check_fails(finding, "run 'kstatctl resume', as the user who paused it");
    }
    const char *note = row_text(process, "note");
    error_format(&finding->what, "the kernel ran, but was not recorded: %s",
                 *note ? note : "CUPTI gave no valid record of it");
    return check_fails(finding, "set KSTAT_CUPTI to the CUPTI that matches the driver, and stop "
                                "other profilers of this GPU");
}

enum verdict check_launch(struct examination *examination, struct obstacle *finding)
{
    char job[LABEL_MAX + 1];
    struct trial trial;
    capture_make_up_job(DOCTOR_JOB_PREFIX, job);
    trial_launch(examination->library, examination->socket_dir, job, examination->timeout_ns,
                 &trial);
    if (!trial.passed) {
        finding->what = trial.failure;
        return check_fails(finding, "see in nvidia-smi that the first GPU is well and has room, "
                                    "or choose another with CUDA_VISIBLE_DEVICES");
    }

    struct invocation *invocation = examination->invocation;
    struct coverage coverage;
    json_t *rows = json_array();
    invocation->options.filter.job = job;
    int rc = await_process(invocation, rows, &coverage);
    invocation->options.filter.job = NULL;

    finding->what = invocation->error;
    enum verdict verdict = rc < 0 ? check_fails(finding, "read 'journalctl -u kstatd'")
                                  : judge_process(json_array_get(rows, 0), &coverage, finding);
    json_decref(rows);
    return verdict;
}
