/* Who may see every process: root, kstatd's own user, and the members of the setting admin-group.
 *
 * A member is a peer that has the group, as its primary or a supplementary one, or a user whom the
 * system's group database lists in it. */
#ifndef DAEMON_QUERY_ADMINS_H
#define DAEMON_QUERY_ADMINS_H

#include "daemon/connection.h"

struct admins;

/* It has no group at first. */
int admins_open(struct admins **out);

/* Takes NULL. */
void admins_close(struct admins *admins);

/* A name, a number, or "" for none. It forgets what was looked up, and never waits. Any thread. */
void admins_set_group(struct admins *admins, const char *group);

/* Changes whenever the group does. Never 0. Any thread. */
uint64_t admins_edition(struct admins *admins);

/* Root and kstatd's own user. */
bool admins_always_include(int64_t uid);

/* It may wait for a directory server, so it is for a worker that holds no transaction. */
bool admins_group_includes(struct admins *admins, const struct peer *peer);

#endif
