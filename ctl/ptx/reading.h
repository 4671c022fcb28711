/* From paths to a report on each function of the PTX that they hold. */
#ifndef CTL_PTX_READING_H
#define CTL_PTX_READING_H

#include "base/error.h"
#include "ctl/ptx/request.h"

/* What ptxas says of a function. Each is PTX_NONE where it says nothing. */
struct ptx_assembly {
    int64_t registers; /* of a kernel */
    int64_t barriers;  /* of a kernel: how many of the hardware's it takes */
    int64_t stack_bytes;
    int64_t spill_store_bytes;
    int64_t spill_load_bytes;
};

/* All of it lasts only for the visit. */
struct ptx_item {
    const char *file;
    const char *demangled_name; /* or the function's own, if that is not mangled */
    const struct ptx_module *module;
    const struct gpu_arch *arch;
    const struct ptx_report *report;
    struct ptx_assembly assembly;
};

struct ptx_visitor {
    void *context;

    /* Each returns 0 or -ENOMEM. */
    int (*function)(void *context, const struct ptx_item *item);

    /* May be NULL. `line` is 0 if the cause has none. */
    int (*failure)(void *context, const char *file, int32_t line, const char *cause);
};

/* A path is a file, a folder, or "-" for standard input. What cannot be read is said on standard
 * error, and the rest is still visited. Returns how many such failures there were, or -ENOMEM. */
int ptx_read(const struct ptx_request *request, const char *const *paths, size_t count,
             const struct ptx_visitor *visitor, struct error *error);

#endif
