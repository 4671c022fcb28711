/* The environment for kstatd's children. */
#ifndef DAEMON_ENVIRONMENT_H
#define DAEMON_ENVIRONMENT_H

/* The daemon's own, without what lets a process speak to systemd in its name. It lasts as long as
 * the process. Any thread. */
char **environment_for_children(void);

#endif
