/* Keeps kstatd's resident memory the same on a node of any size. */
#ifndef DAEMON_MEMORY_H
#define DAEMON_MEMORY_H

/* Call it before there are threads. */
void memory_prepare(void);

/* Returns to the system what free() has kept in the middle of the heap. For after a large job. */
void memory_give_back(void);

#endif
