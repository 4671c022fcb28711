/* The options that say which nodes to ask, and as whom. */
#ifndef CTL_NODES_OPTIONS_H
#define CTL_NODES_OPTIONS_H

#include "ctl/option_value.h"
#include "ctl/service/service.h"

/* For the table of options. Each use adds to the list. */
option_set_fn nodes_option_add;

/* Fills in what the environment has. Returns 0, or -EINVAL if the options do not fit together. */
int nodes_options_finish(struct service_address *address, struct error *error);

#endif
