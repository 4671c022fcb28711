/* What the command line tells `occupancy` about a GPU and a launch. */
#ifndef CTL_OCCUPANCY_REQUEST_H
#define CTL_OCCUPANCY_REQUEST_H

#include "base/error.h"
#include "gpu/model.h"
#include "proto/record.h"

/* What was not given is NULL, UNKNOWN, or for dimensions all 0. */
struct occupancy_request {
    struct gpu_model model;
    const char *arch_file;
    int64_t sm_count;

    int64_t block[3];
    int64_t grid[3];
    int64_t registers;
    int64_t scalar_registers;
    int64_t static_shared_bytes;
    int64_t dynamic_shared_bytes;
    int64_t barriers;

    const char *sweep;
};

#define OCCUPANCY_REQUEST_EMPTY                                                                    \
    {                                                                                              \
        .sm_count = UNKNOWN, .registers = UNKNOWN, .scalar_registers = UNKNOWN,                    \
        .static_shared_bytes = UNKNOWN, .dynamic_shared_bytes = UNKNOWN, .barriers = UNKNOWN,      \
    }

struct options;
struct option_value;

/* For the table of options. */
int occupancy_request_set_model(const struct option_value *value, struct error *error);
int occupancy_request_set_dimensions(const struct option_value *value, struct error *error);
int occupancy_request_set_bytes(const struct option_value *value, struct error *error);
int occupancy_request_set_barriers(const struct option_value *value, struct error *error);
int occupancy_request_set_sm_count(const struct option_value *value, struct error *error);

/* Whether a filter selects launches. --gpu alone only names a GPU. */
bool occupancy_request_is_about_launches(const struct options *options);

/* Returns 0, or -EINVAL if an option is missing or contradicts another. */
int occupancy_request_check(const struct options *options, struct error *error);

#endif
