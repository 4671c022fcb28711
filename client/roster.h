/* The open clients of the process, and what fork() and exit() do to them. */
#ifndef CLIENT_ROSTER_H
#define CLIENT_ROSTER_H

struct kstat_client;

/* Returns 0, or a negative errno if the process's hooks could not be set. */
int roster_add(struct kstat_client *client);

/* Under the lock. */
void roster_remove(struct kstat_client *client);

#endif
