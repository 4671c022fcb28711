/* The nodes of --nodes, asked all at once.
 *
 * A node is in an answer with all its pages or with none. One that fails is missing from then on.
 * If it had a part in an earlier answer, the two would not add up, so the question fails with
 * -ERESTART and the command begins again without it. */
#ifndef CTL_NODES_FLEET_H
#define CTL_NODES_FLEET_H

#include "ctl/nodes/member.h"
#include "ctl/output/absence.h"
#include "ctl/service/service.h"

struct fleet;

/* Connects to every node. Fails if none answers. */
int fleet_open(const struct service_address *address, struct fleet **out, struct error *error);

/* Takes NULL. */
void fleet_close(struct fleet *fleet);

/* As service_query(). The nodes' pages come in the order of the list. */
int fleet_query(struct fleet *fleet, json_t *request, page_fn *on_page, void *context,
                struct error *error);

/* Fetches the answers, which stay with the members until the next question. With `in_parts`, each
 * node is told which part of the whole it is. Takes the reference to `request`. */
int fleet_gather(struct fleet *fleet, json_t *request, bool in_parts, struct error *error);

/* The nodes that are not missing, and the name that each has in answers. */
size_t fleet_size(const struct fleet *fleet);
const struct member *fleet_member(const struct fleet *fleet, size_t index);
const char *fleet_name(const struct fleet *fleet, size_t index);

const struct hold *fleet_hold(const struct fleet *fleet);

/* Valid until the fleet is closed. */
const struct absences *fleet_absences(const struct fleet *fleet);

/* As service_read_clocks(). */
int fleet_read_clocks(struct fleet *fleet, struct error *error);

#endif
