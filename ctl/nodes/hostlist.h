/* The value of --nodes: host[:port] with commas between, Slurm's ranges in either, and @FILE. */
#ifndef CTL_NODES_HOSTLIST_H
#define CTL_NODES_HOSTLIST_H

#include "base/dict.h"
#include "base/error.h"

enum {
    HOSTS_MAX = 16384,
};

/* Fills a DICT_OF(struct address), whose keys are the hosts as written, in that order and each
 * once. Returns 0, -EINVAL or -ENOMEM; the dictionary must be freed either way. */
int hostlist_expand(const char *list, struct dict *hosts, struct error *error);

#endif
