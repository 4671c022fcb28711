/* Occupancy of the launches that the filters select. */
#ifndef CTL_OCCUPANCY_RECORDED_H
#define CTL_OCCUPANCY_RECORDED_H

#include "ctl/invocation.h"

/* A row for each shape, by total time. What the command line says of the launch replaces what was
 * recorded, and so does `model` if it has an architecture. Fails after printing if one of the
 * shapes could not run so. */
int recorded_print(struct invocation *invocation, const struct gpu_model *model);

#endif
