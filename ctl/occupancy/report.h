/* One plan, for people. */
#ifndef CTL_OCCUPANCY_REPORT_H
#define CTL_OCCUPANCY_REPORT_H

#include "ctl/occupancy/plan.h"
#include "ctl/output/table.h"

/* `kernel` is the name of a recorded one, or NULL. */
int plan_print_report(const struct table_style *style, const struct plan *plan, const char *kernel,
                      struct error *error);

/* Only its first lines, which say what the GPU and the launch are. */
void plan_put_subject(struct buf *out, const struct table_style *style, const struct plan *plan,
                      const char *kernel);

#endif
