/* How PTX is to be found, compiled and judged. */
#ifndef CTL_PTX_REQUEST_H
#define CTL_PTX_REQUEST_H

#include "base/error.h"
#include "gpu/ptx/analysis.h"

enum {
    PTX_FLAG_LISTS_MAX = 32,
};

struct ptx_flags {
    const char *lists[PTX_FLAG_LISTS_MAX]; /* each has spaces between its flags */
    size_t count;
};

/* Start from PTX_REQUEST_DEFAULT. The texts are borrowed. */
struct ptx_request {
    struct ptx_options analysis; /* `physical` is not read */
    const char *target; /* the architecture with a suffix, "sm_90a", for the tools; or NULL */
    const char *kernel; /* only functions with this in their raw or demangled name; or NULL */
    struct ptx_flags nvcc_flags;
    bool no_ptxas;
    int64_t timeout_ns; /* for one run of a tool; 0: each has its own */
};

#define PTX_REQUEST_DEFAULT ((struct ptx_request){.analysis = PTX_OPTIONS_DEFAULT})

struct option_value;

/* For the table of options. The fields are a whole request, its block, and its flags. */
int ptx_request_set_arch(const struct option_value *value, struct error *error);
int ptx_request_set_block(const struct option_value *value, struct error *error);
int ptx_request_add_flags(const struct option_value *value, struct error *error);

#endif
