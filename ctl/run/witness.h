/* Tells a signal that was sent to our whole process group from one that was sent to us alone.
 *
 * The program got the first kind itself, and a second SIGINT or SIGTERM often means "stop without
 * saving". Nothing in a signal says which kind it is, so a child stands in the group with every
 * signal blocked, and is asked whether it has the same one. It has another name and command line
 * than ours, so that whoever signals kstatctl by name does not hit it too. */
#ifndef CTL_RUN_WITNESS_H
#define CTL_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

#define WITNESS_ARGUMENT "--witness"

struct witness {
    pid_t pid; /* 0: there is none */
    int socket;
};

/* Every signal must be blocked. If it cannot start, or ends, only a terminal's signals are known.
 */
void witness_start(struct witness *witness);
void witness_stop(struct witness *witness);

/* Whether the group got this signal. Ask once for each that arrives. */
bool witness_saw(struct witness *witness, const siginfo_t *info);

/* The child's main(). It ends with its parent. */
int witness_serve(void);

#endif
