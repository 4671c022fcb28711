/* Occupancy moves in steps. This finds the smallest change to a launch that reaches the next. */
#ifndef GPU_OCCUPANCY_STEP_H
#define GPU_OCCUPANCY_STEP_H

#include <stdbool.h>

#include "gpu/occupancy.h"

enum {
    OCCUPANCY_STEP_TEXT_SIZE = 320
};

struct occupancy_step {
    struct occupancy_demand demand; /* differs from the present one only where it has to */
    struct occupancy occupancy;
};

/* Keeps the block size, and gives up the fewest registers, shared bytes and barriers that make room
 * for one more block. Where several of them bind, all change. False if warps or blocks bind. */
bool occupancy_next_step(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                         struct occupancy_step *out);

/* Keeps all else, and takes the nearest block size of whole warps that has a higher occupancy; of
 * two as near, the better. False if there is none. */
bool occupancy_next_block(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                          struct occupancy_step *out);

/* "at 64 registers instead of 72: 50%, up from 37.5%", for a step from `demand`. */
void occupancy_format_step(const struct gpu_arch *arch, const struct occupancy_demand *demand,
                           const struct occupancy_step *step, char text[OCCUPANCY_STEP_TEXT_SIZE]);

#endif
