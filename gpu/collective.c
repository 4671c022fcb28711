#include "gpu/collective.h"

#include <stdbool.h>
#include <string.h>

#include "gpu/advice/traits.h"

/* Kernels of communication libraries that wait for nobody. */
static const char *const solitary[] = {"oneRankReduce",       "one_rank_reduce", "init_array",
                                       "get_dispatch_layout", "nvshmemi_init",   NULL};

static const char *const between_two[] = {"SendRecv", "send_recv", "_Send",    "_Recv", "pushsend",
                                          "pushrecv", "pullsend",  "pullrecv", NULL};

/* The types of the parameters say nothing about the kernel. */
static bool has_any(const char *name, const char *const *words)
{
    const char *parameters = strrchr(name, '(');
    bool has_parameters = parameters && name[strlen(name) - 1] == ')';
    for (; *words; words++) {
        const char *found = strcasestr(name, *words);
        if (found && (!has_parameters || found < parameters))
            return true;
    }
    return false;
}

enum collective_kind collective_kind(const char *name)
{
    if (!(kernel_traits(name) & TRAIT_COMMUNICATION) || has_any(name, solitary))
        return COLLECTIVE_NONE;
    return has_any(name, between_two) ? COLLECTIVE_POINT_TO_POINT : COLLECTIVE_GROUP;
}
