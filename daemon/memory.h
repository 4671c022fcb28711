/* Keeps kstatd's resident memory the same on a node of any size. */
#ifndef DAEMON_MEMORY_H
#define DAEMON_MEMORY_H

/* Call it before there are threads. */
void memory_prepare(void);

#endif
