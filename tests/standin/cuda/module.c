/* Modules and libraries from PTX text, and their functions. A function takes the first free slot,
 * so its address and that of its name are used again after an unload. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tests/standin/cuda/state.h"

static struct CUfunc_st functions[1024];

/* The number after `mark`, in the first `directive` between `entry` and `end`. */
static int32_t number_in(const char *entry, const char *end, const char *directive, char mark,
                         int32_t otherwise)
{
    const char *at = strstr(entry, directive);
    at = at && at < end ? strchr(at, mark) : NULL;
    return at ? (int32_t)strtol(at + 1, NULL, 10) : otherwise;
}

static bool read_entry(struct CUfunc_st *function, const char *entry)
{
    const char *end = strstr(entry + 1, ".entry");
    end = end ? end : strchr(entry, '\0');
    const char *duration = strstr(entry, "duration_ns");
    int32_t cluster = number_in(entry, end, ".reqnctapercluster ", ' ', 0);
    *function = (struct CUfunc_st){
        .takes_duration = duration && duration < entry + strcspn(entry, ",)"),
        .registers = number_in(entry, end, ".maxnreg ", ' ', 32),
        .shared_bytes = number_in(entry, end, ".shared .", '[', 0),
        .local_bytes = number_in(entry, end, ".local .", '[', 0),
        .cluster = {(uint32_t)cluster, cluster > 0, cluster > 0},
    };
    return sscanf(entry, ".entry %255[A-Za-z0-9_$]", function->name) == 1;
}

static unsigned load(struct CUmod_st **module, const char *ptx, struct life *life)
{
    if (!strstr(ptx, ".version") || !strstr(ptx, ".target"))
        return CUDA_INVALID_PTX;
    *module = standin_new(sizeof(**module));
    (*module)->life = life;
    struct CUfunc_st *slot = functions;
    for (const char *entry = ptx; (entry = strstr(entry, ".entry")); entry++) {
        while (slot < functions + ARRAY_LEN(functions) && slot->module)
            slot++;
        if (slot == functions + ARRAY_LEN(functions))
            return CUDA_OUT_OF_MEMORY;
        if (!read_entry(slot, entry))
            return CUDA_INVALID_PTX;
        slot->module = *module;
        slot->is_kernel = !life;
    }
    return CUDA_OK;
}

static unsigned find(struct CUfunc_st **function, const struct CUmod_st *module, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        if (functions[i].module == module && strcmp(functions[i].name, name) == 0) {
            *function = &functions[i];
            return CUDA_OK;
        }
    }
    return CUDA_NOT_FOUND;
}

unsigned cuModuleLoadData(struct CUmod_st **module, const void *image)
{
    ENTER(cuModuleLoadData);
    struct CUctx_st *context;
    unsigned result = context_current(&context);
    return result == CUDA_OK ? load(module, image, context->life) : result;
}

unsigned cuModuleUnload(struct CUmod_st *module)
{
    ENTER(cuModuleUnload);
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        if (functions[i].module == module)
            functions[i] = (struct CUfunc_st){.name = "(read after its module was unloaded)"};
    return CUDA_OK;
}

unsigned cuModuleGetFunction(struct CUfunc_st **function, struct CUmod_st *module, const char *name)
{
    ENTER(cuModuleGetFunction);
    return find(function, module, name);
}

unsigned cuLibraryLoadData(struct CUlib_st **library, const void *code, void *jit_options,
                           void **jit_values, unsigned jit_count, void *options, void **values,
                           unsigned count)
{
    ENTER(cuLibraryLoadData);
    if (jit_options || jit_values || jit_count || options || values || count)
        return CUDA_NOT_SUPPORTED;
    struct CUmod_st *module = NULL;
    unsigned result = load(&module, code, NULL);
    *library = (struct CUlib_st *)module;
    return result;
}

unsigned cuLibraryGetKernel(struct CUkern_st **kernel, struct CUlib_st *library, const char *name)
{
    ENTER(cuLibraryGetKernel);
    struct CUfunc_st *function = NULL;
    unsigned result = find(&function, (struct CUmod_st *)library, name);
    *kernel = (struct CUkern_st *)function;
    return result;
}

static unsigned check(const struct CUfunc_st *function, bool as_kernel)
{
    if (!function)
        return CUDA_INVALID_VALUE;
    if (!function->module)
        standin_violation("a function is asked about after its module was unloaded");
    return function->is_kernel == as_kernel ? CUDA_OK : CUDA_INVALID_HANDLE;
}

static unsigned get_name(const char **name, const struct CUfunc_st *function, bool as_kernel)
{
    unsigned result = check(function, as_kernel);
    if (result == CUDA_OK)
        *name = function->name;
    return result;
}

static unsigned get_attribute(int *value, unsigned attribute, const struct CUfunc_st *function,
                              bool as_kernel)
{
    unsigned result = check(function, as_kernel);
    if (result != CUDA_OK)
        return result;
    if (!function->launched)
        standin_violation("an attribute is asked for before the launch that loads the function");
    if (attribute == CUDA_FUNCTION_REGISTERS)
        *value = function->registers;
    else if (attribute == CUDA_FUNCTION_SHARED_BYTES)
        *value = function->shared_bytes;
    else if (attribute == CUDA_FUNCTION_LOCAL_BYTES)
        *value = function->local_bytes;
    else if (attribute >= CUDA_FUNCTION_CLUSTER_X && attribute <= CUDA_FUNCTION_CLUSTER_Z)
        *value = (int)function->cluster[attribute - CUDA_FUNCTION_CLUSTER_X];
    else
        return CUDA_INVALID_VALUE;
    return CUDA_OK;
}

unsigned cuFuncGetName(const char **name, struct CUfunc_st *function)
{
    ENTER(cuFuncGetName);
    return get_name(name, function, false);
}

unsigned cuKernelGetName(const char **name, struct CUkern_st *kernel)
{
    ENTER(cuKernelGetName);
    return get_name(name, (struct CUfunc_st *)kernel, true);
}

unsigned cuFuncGetAttribute(int *value, unsigned attribute, struct CUfunc_st *function)
{
    ENTER(cuFuncGetAttribute);
    return get_attribute(value, attribute, function, false);
}

/* No attribute that can be set changes how a kernel runs here. */
unsigned cuFuncSetAttribute(struct CUfunc_st *function, unsigned attribute, int value)
{
    ENTER(cuFuncSetAttribute);
    (void)attribute;
    return value < 0 ? CUDA_INVALID_VALUE : check(function, false);
}

unsigned cuKernelGetAttribute(int *value, unsigned attribute, struct CUkern_st *kernel, int device)
{
    ENTER(cuKernelGetAttribute);
    if (!device_exists(device))
        return CUDA_INVALID_DEVICE;
    return get_attribute(value, attribute, (struct CUfunc_st *)kernel, true);
}
