#include "ctl/doctor/trials.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "ctl/capture.h"
#include "ctl/child.h"
#include "driver/cupti.h"

/* Old enough for every driver, which compiles it for the GPU at hand. */
static const char empty_kernel[] = ".version 6.0\n"
                                   ".target sm_50\n"
                                   ".address_size 64\n"
                                   ".visible .entry " TRIAL_KERNEL "()\n"
                                   "{\n"
                                   "    ret;\n"
                                   "}\n";

static bool try_library(const char *path, struct trial *trial)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library && dlsym(library, "InitializeInjection"))
        return true;
    error_format(&trial->failure, "%s", dlerror());
    return false;
}

static bool succeeded(const struct cuda *cuda, const char *call, unsigned result,
                      struct trial *trial)
{
    if (result != CUDA_OK)
        error_format(&trial->failure, "%s failed: %s (%s)", call, cuda_error_text(cuda, result),
                     cuda_error_name(cuda, result));
    return result == CUDA_OK;
}

#define CALL(name, ...) succeeded(&cuda, #name, cuda.name(__VA_ARGS__), trial)

static bool load_driver(struct cuda *cuda, struct trial *trial)
{
    if (cuda_load(cuda) == 0)
        return true;
    error_format(&trial->failure, "%s", cuda->failure);
    return false;
}

static void on_callback(void *context, uint32_t domain, uint32_t id, const void *data)
{
    (void)context;
    (void)domain;
    (void)id;
    (void)data;
}

static bool try_cupti(struct trial *trial)
{
    struct cuda cuda;
    struct cupti cupti;
    (void)unsetenv(CUDA_INJECTION_VARIABLE);
    if (!load_driver(&cuda, trial) || !CALL(cuInit, 0) || cupti_load(&cupti, &trial->failure) < 0)
        return false;
    memcpy(trial->path, cupti.path, sizeof(trial->path));
    trial->major = cupti.major;
    trial->api_version = cupti.api_version;

    struct CUpti_Subscriber_st *subscriber;
    trial->result = cupti.subscribe(&subscriber, on_callback, NULL);
    if (trial->result == CUPTI_OK)
        trial->result = cupti.unsubscribe(subscriber);
    error_format(&trial->failure, "CUPTI %d does not start: %s, from %s", cupti.major,
                 cupti_result_name(&cupti, trial->result), cupti.path);
    return trial->result == CUPTI_OK;
}

static bool try_launch(const char *library, const char *socket_dir, const char *job,
                       struct trial *trial)
{
    (void)setenv(CUDA_INJECTION_VARIABLE, library, 1);
    (void)setenv("KSTAT_SOCKET_DIR", socket_dir, 1);
    (void)setenv("KSTAT_JOB", job, 1);
    (void)unsetenv("KSTAT_DUTY");

    struct cuda cuda;
    int device;
    struct CUctx_st *context;
    struct CUmod_st *module;
    struct CUfunc_st *kernel;
    return load_driver(&cuda, trial) && CALL(cuInit, 0) && CALL(cuDeviceGet, &device, 0) &&
           CALL(cuDevicePrimaryCtxRetain, &context, device) && CALL(cuCtxSetCurrent, context) &&
           CALL(cuModuleLoadData, &module, empty_kernel) &&
           CALL(cuModuleGetFunction, &kernel, module, TRIAL_KERNEL) &&
           CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) &&
           succeeded(&cuda, "cuCtxSynchronize", cuda.cuCtxSynchronize(), trial);
}

int trial_serve(int count, char **arguments)
{
    static struct trial trial;
    if (count == 2 && strcmp(arguments[0], "library") == 0)
        trial.passed = try_library(arguments[1], &trial);
    else if (count == 1 && strcmp(arguments[0], "cupti") == 0)
        trial.passed = try_cupti(&trial);
    else if (count == 4 && strcmp(arguments[0], "launch") == 0)
        trial.passed = try_launch(arguments[1], arguments[2], arguments[3], &trial);
    else
        return EXIT_FAILURE;
    return child_answer(&trial, sizeof(trial));
}

static void ask(const char *const *argv, int64_t timeout_ns, struct trial *trial)
{
    struct error error;
    if (child_ask(argv, timeout_ns, trial, sizeof(*trial), &error) == 0)
        return;
    *trial = (struct trial){0};
    error_format(&trial->failure, "the child that tries it %s", error.text);
}

void trial_library(const char *library, int64_t timeout_ns, struct trial *trial)
{
    ask((const char *[]){"kstatctl", TRIAL_ARGUMENT, "library", library, NULL}, timeout_ns, trial);
}

void trial_cupti(int64_t timeout_ns, struct trial *trial)
{
    ask((const char *[]){"kstatctl", TRIAL_ARGUMENT, "cupti", NULL}, timeout_ns, trial);
}

void trial_launch(const char *library, const char *socket_dir, const char *job, int64_t timeout_ns,
                  struct trial *trial)
{
    ask((const char *[]){"kstatctl", TRIAL_ARGUMENT, "launch", library, socket_dir, job, NULL},
        timeout_ns, trial);
}
