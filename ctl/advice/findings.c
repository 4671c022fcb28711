#include "ctl/advice/findings.h"

#include "ctl/advice/matching.h"

int findings_gather(struct advice_list *list, struct gathered *gathered,
                    struct invocation *invocation)
{
    int rc = gather_workload(gathered, invocation);
    if (rc == 0 && invocation->options.ptx_paths.count)
        rc = matching_add_advice(list, gathered, &invocation->options, &invocation->error);
    if (rc < 0)
        return rc;

    /* The rules come second, since the code tells them what a name may not. */
    if (advice_apply_rules(list, &gathered->workload) < 0)
        return question_explain(-ENOMEM, &invocation->error);
    advice_rank(list, &gathered->workload);
    return rc;
}

static void set_dimensions(json_t **row, const char *key, const uint32_t size[3])
{
    if (size[0])
        row_set(
            row, key,
            json_pack("[I, I, I]", (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2]));
}

json_t *findings_row(const struct advice *advice, const struct workload *workload)
{
    json_t *row = json_object();
    row_set_text(&row, "rule", advice->rule);
    row_set_text(&row, "severity", advice->severity);
    row_set_text(&row, "name", advice->kernels[0]->name);
    row_set_text(&row, "raw_name", advice->kernels[0]->raw_name);
    row_set_number(&row, "kernels", advice->kernel_count);
    row_set_number(&row, "launches", advice->launches);
    row_set_number(&row, "touched_ns", advice_touched_ns(advice));
    row_set_number(&row, "total_ns", advice->total_ns);
    row_set_number(&row, "idle_ns", advice->idle_ns ? advice->idle_ns : UNKNOWN);
    row_set_share(&row, "share", advice->total_ns, workload->total_ns);
    row_set(&row, "estimated", json_boolean(advice->estimated));
    if (advice->shape) {
        set_dimensions(&row, "grid_dim", advice->shape->launch.grid);
        set_dimensions(&row, "block_dim", advice->shape->launch.block);
    }
    row_set_text(&row, "evidence", advice->evidence.data);
    row_set_text(&row, "change", advice->change.data);
    return row;
}
