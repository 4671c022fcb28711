/* `occupancy`: of a launch that the options describe, or of those that were recorded. */
#include "ctl/occupancy/recorded.h"
#include "ctl/occupancy/report.h"
#include "ctl/occupancy/rows.h"
#include "ctl/occupancy/sweep.h"
#include "ctl/occupancy/target.h"

static int print_row(const struct table_style *style, const struct plan *plan, struct error *error)
{
    struct table_layout layout = plan_rows_layout(false);
    json_t *row = json_object();
    plan_set_launch(&row, plan);
    plan_set_results(&row, plan);
    json_t *rows = json_pack("[o]", row);
    int rc = table_print(style, &layout, rows, NULL, error);
    json_decref(rows);
    return rc;
}

int command_occupancy(struct invocation *invocation)
{
    const struct occupancy_request *request = &invocation->options.occupancy;
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;

    struct target target;
    int rc = target_find(invocation, &target);
    if (rc < 0)
        return rc;
    if (occupancy_request_is_about_launches(&invocation->options))
        return recorded_print(invocation, &target.model);

    struct plan plan = plan_of_request(request, &target.model);
    if (request->sweep)
        return sweep_print(style, request->sweep, &plan, NULL, NULL, error);
    rc = style->format == FORMAT_TABLE ? plan_print_report(style, &plan, NULL, error)
                                       : print_row(style, &plan, error);
    return rc < 0 ? rc : plan_check(&plan, error);
}
