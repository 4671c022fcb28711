#include "driver/cupti_search.h"

#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define PIP_FOLDERS "/lib/python3*/*-packages/nvidia/{cuda_cupti,cu13}/lib"
#define TOOLKIT_FOLDERS "/{lib64,lib,extras/CUPTI/lib64}"

/* The program's own come first: whichever CUPTI is loaded now is also the one that it gets later,
 * since the loader goes by soname. */
static const char *const neighbours[] = {"libcudart", "libcublas"};
#define NEIGHBOUR_FOLDERS "{,/../../cuda_cupti/lib,/../extras/CUPTI/lib64}"

/* For the same reason: a PyTorch that is imported later fails on a CUPTI older than its own. */
static const char *const python_environments[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};

static const struct {
    const char *variable; /* names the root; NULL: the root is / */
    const char *folders;
} places[] = {
    {"CUDA_HOME", TOOLKIT_FOLDERS},
    {"CUDA_PATH", TOOLKIT_FOLDERS},
    {"CONDA_PREFIX", "/lib"},
    {NULL, "{/usr/local/cuda,/opt/cuda,/usr/local/cuda-*}" TOOLKIT_FOLDERS},
    {"HOME", "/.local" PIP_FOLDERS},
    {NULL, "{/usr/local,/usr}" PIP_FOLDERS},
};

struct wanted {
    const char *prefix;
    char *path;
};

struct search {
    char name[32];
    bool (*take)(const char *path, void *context);
    void *context;
};

static int match_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct wanted *wanted = context;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (!slash || strncmp(slash + 1, wanted->prefix, strlen(wanted->prefix)) != 0)
        return 0;
    return snprintf(wanted->path, PATH_MAX, "%s", object->dlpi_name) < PATH_MAX;
}

bool cupti_search_loaded(const char *prefix, char path[PATH_MAX])
{
    struct wanted wanted = {.prefix = prefix, .path = path};
    return dl_iterate_phdr(match_object, &wanted) != 0;
}

/* `root` is taken literally, and `folders` is a pattern. */
static bool search_below(const struct search *search, const char *root, const char *folders)
{
    char pattern[PATH_MAX];
    size_t len = 0;
    for (; *root && len + 2 < sizeof(pattern); root++) {
        if (strchr("\\*?[]{},", *root))
            pattern[len++] = '\\';
        pattern[len++] = *root;
    }
    size_t room = sizeof(pattern) - len;
    if ((size_t)snprintf(pattern + len, room, "%s/%s", folders, search->name) >= room)
        return false;

    glob_t found = {0};
    bool taken = false;
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && !taken; i++)
            taken = search->take(found.gl_pathv[i], search->context);
    globfree(&found);
    return taken;
}

bool cupti_search(int major, bool (*take)(const char *path, void *context), void *context)
{
    struct search search = {.take = take, .context = context};
    snprintf(search.name, sizeof(search.name), "libcupti.so.%d", major);

    for (size_t i = 0; i < ARRAY_LEN(neighbours); i++) {
        char path[PATH_MAX];
        if (!cupti_search_loaded(neighbours[i], path))
            continue;
        *strrchr(path, '/') = '\0';
        if (search_below(&search, path, NEIGHBOUR_FOLDERS))
            return true;
    }
    for (size_t i = 0; i < ARRAY_LEN(python_environments); i++) {
        const char *root = secure_getenv(python_environments[i]);
        if (root && search_below(&search, root, PIP_FOLDERS))
            return true;
    }
    if (take(search.name, context))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        const char *root = places[i].variable ? secure_getenv(places[i].variable) : "";
        if (root && search_below(&search, root, places[i].folders))
            return true;
    }
    return false;
}
