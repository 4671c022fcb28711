#include "driver/cupti.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "driver/cuda.h"
#include "driver/cupti_search.h"
#include "proto/environment.h"

enum {
    MAJOR_OLDEST = 12,
    MAJOR_NEWEST = 13
};

static const struct {
    const char *symbol;
    size_t offset;
} calls[] = {
#define CUPTI_ROW(member, symbol, parameters) {#symbol, offsetof(struct cupti, member)},
    CUPTI_CALLS(CUPTI_ROW)};

struct attempt {
    struct cupti *cupti;
    struct error *error;
    int driver_major; /* 0: no driver is loaded */
    int rc;
};

/* The CUDA release that the loaded driver supports, or 0. The call needs no cuInit(). */
static int loaded_driver_major(void)
{
    void *driver = dlopen(CUDA_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!driver)
        return 0;
    cuDriverGetVersion_fn *get_version =
        (cuDriverGetVersion_fn *)dlsym(driver, "cuDriverGetVersion");
    int version = 0;
    if (get_version)
        (void)get_version(&version);
    (void)dlclose(driver);
    return version / 1000;
}

/* The number after ".so." in the soname, or 0. cuptiGetVersion() cannot tell 11.8 from 12.1. */
static int soname_major(const struct link_map *object)
{
    uintptr_t strings = 0;
    uintptr_t soname = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_SONAME)
            soname = entry->d_un.d_val;
    }
    if (!strings || !soname)
        return 0;
    if (strings < object->l_addr) /* not every loader relocates it */
        strings += object->l_addr;
    const char *suffix = strstr((const char *)(strings + soname), ".so.");
    return suffix ? (int)strtol(suffix + strlen(".so."), NULL, 10) : 0;
}

static int adopt(const struct attempt *attempt, void *library)
{
    struct cupti *cupti = attempt->cupti;
    struct link_map *object;
    if (dlinfo(library, RTLD_DI_LINKMAP, &object) != 0)
        return error_set(attempt->error, -ENOTSUP, "CUPTI cannot be examined: %s", dlerror());
    if (!realpath(object->l_name, cupti->path))
        snprintf(cupti->path, sizeof(cupti->path), "%s", object->l_name);

    cupti->major = soname_major(object);
    if (cupti->major < MAJOR_OLDEST || cupti->major > MAJOR_NEWEST)
        return error_set(attempt->error, -ENOTSUP, "kstat needs CUPTI %d or %d, which %s is not",
                         MAJOR_OLDEST, MAJOR_NEWEST, cupti->path);
    if (attempt->driver_major && attempt->driver_major < cupti->major)
        return error_set(attempt->error, -ENOTSUP,
                         "the driver supports CUDA %d, too old for CUPTI %d: update it, or set "
                         "KSTAT_CUPTI to an older library than %s",
                         attempt->driver_major, cupti->major, cupti->path);

    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        void *address = dlsym(library, calls[i].symbol);
        if (!address)
            return error_set(attempt->error, -ENOTSUP, "%s is missing from %s: reinstall CUPTI",
                             calls[i].symbol, cupti->path);
        memcpy((char *)cupti + calls[i].offset, &address, sizeof(address));
    }
    /* Without a driver, some builds crash here. */
    if (attempt->driver_major)
        (void)cupti->get_version(&cupti->api_version);
    return 0;
}

static int load(const struct attempt *attempt, const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(attempt->error, -ENOTSUP, "CUPTI cannot be loaded: %s", dlerror());
    int rc = adopt(attempt, library);
    if (rc < 0)
        (void)dlclose(library);
    return rc;
}

/* The first failure is the one to report. A bare name that does not load is none. */
static bool take(const char *path, void *context)
{
    struct attempt *attempt = context;
    struct error failure;
    struct attempt this_one = *attempt;
    this_one.error = &failure;
    *attempt->cupti = (struct cupti){0};

    int rc = load(&this_one, path);
    bool exists = strchr(path, '/') || attempt->cupti->path[0];
    if (rc == 0 || (exists && attempt->rc == -ENOENT)) {
        attempt->rc = rc;
        if (rc < 0)
            *attempt->error = failure;
    }
    return rc == 0;
}

static int search(struct attempt *attempt)
{
    char path[PATH_MAX];
    bool older_first =
        attempt->driver_major == MAJOR_OLDEST || cupti_search_loaded("libcudart.so.12", path);
    attempt->rc = error_set(attempt->error, -ENOENT,
                            "no libcupti.so.12 or .13 was found: install CUPTI (it is part of the "
                            "CUDA toolkit), or set KSTAT_CUPTI to its path");
    if (!cupti_search(older_first ? MAJOR_OLDEST : MAJOR_NEWEST, take, attempt))
        (void)cupti_search(older_first ? MAJOR_NEWEST : MAJOR_OLDEST, take, attempt);
    return attempt->rc;
}

int cupti_load(struct cupti *cupti, struct error *error)
{
    struct attempt attempt = {
        .cupti = cupti, .error = error, .driver_major = loaded_driver_major()};
    *cupti = (struct cupti){0};

    /* A process has room for one CUPTI, so the program's own outranks even the setting. */
    char path[PATH_MAX];
    if (cupti_search_loaded("libcupti.so", path) || cupti_search_loaded("libcupti-", path))
        return load(&attempt, path);

    const char *setting = environment_value("KSTAT_CUPTI");
    if (!setting)
        return search(&attempt);
    if (strchr(setting, '/') && access(setting, F_OK) != 0)
        return error_set(error, -ENOENT, "KSTAT_CUPTI names no file: correct or unset it (%s)",
                         setting);
    return load(&attempt, setting);
}

const char *cupti_result_name(const struct cupti *cupti, uint32_t result)
{
    const char *name = NULL;
    if (!cupti->api_version) /* without a driver, 13.2 crashes here too */
        return "an error, with no driver loaded";
    return cupti->get_result_string(result, &name) == CUPTI_OK && name ? name : "an unknown error";
}
