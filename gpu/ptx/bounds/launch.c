#include "gpu/ptx/bounds/launch.h"

#include <string.h>

static bool reads(const struct ptx_function *function, const char *name)
{
    for (size_t i = 0; i < function->term_count; i++)
        if (function->terms[i].kind == PTX_TERM_NAME && strcmp(function->terms[i].name, name) == 0)
            return true;
    return false;
}

/* A kernel that only numbers its threads, as tid.y * ntid.x + tid.x, takes a block of any shape. */
static bool works_along(const struct ptx_function *function, const char *thread, const char *block)
{
    return reads(function, thread) && (reads(function, block) || !reads(function, "%ntid.x"));
}

enum ptx_block_fit ptx_block_fit_of(const struct ptx_subject *subject)
{
    const struct ptx_function *function = subject->function;
    int64_t threads = ptx_block_threads(subject->block);
    int64_t most = ptx_block_threads(function->largest_block);
    if (!function->entry || threads == 0 || threads > PTX_THREADS_MAX || (most && threads > most))
        return PTX_BLOCK_UNKNOWN;
    bool flat = (subject->block[1] == 1 && works_along(function, "%tid.y", "%ctaid.y")) ||
                (subject->block[2] == 1 && works_along(function, "%tid.z", "%ctaid.z"));
    return flat && !function->required_block[0] ? PTX_BLOCK_TOO_FLAT : PTX_BLOCK_FITS;
}
