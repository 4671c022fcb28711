/* The option --count of `last`. */
#ifndef CTL_LAST_DEPTH_H
#define CTL_LAST_DEPTH_H

#include "base/error.h"

struct option_value;

int last_set_depth(const struct option_value *value, struct error *error);

#endif
