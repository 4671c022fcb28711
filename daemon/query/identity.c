#include "daemon/query/identity.h"

#include "daemon/query/values.h"

json_t *identity_row(const struct process *process, json_t *more)
{
    /* clang-format off */
    json_t *row = json_pack("{s:I, s:o, s:I, s:s?, s:o, s:s?, s:s?, s:s?, s:s?}",
        "process", (json_int_t)process->number,
        "pid", json_optional(process->pid),
        "uid", (json_int_t)process->uid,
        "job", process->job,
        "rank", json_optional(process->rank),
        "command", process->command,
        "slurm_job", process->slurm_job,
        "pod", process->pod,
        "container", process->container);
    /* clang-format on */
    return json_with_keys(row, more);
}
