/* The options that say which nodes to ask, and as whom. */
#ifndef CTL_NODES_OPTIONS_H
#define CTL_NODES_OPTIONS_H

#include "ctl/options.h"

/* For the table of options. Each use adds to the list. */
int nodes_option_add(const struct option_value *value, struct error *error);

/* Fills in what the environment has. Returns 0, or -EINVAL if the options do not fit together. */
int nodes_options_finish(struct service_address *address, struct error *error);

#endif
