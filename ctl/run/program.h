/* The user's program, as a child that finds everything as if it had been started directly.
 *
 * It is forked before kstatctl has a thread, a descriptor or a signal disposition of its own, and
 * then held until its environment is known. If kstatctl dies meanwhile, it runs unchanged. */
#ifndef CTL_RUN_PROGRAM_H
#define CTL_RUN_PROGRAM_H

#include "base/buf.h"
#include "ctl/run/witness.h"

struct program {
    pid_t pid;
    int gate; /* the environment goes one way, and a failure to execute comes back */
    struct buf environment;
    struct witness witness;
    bool asked_to_stop; /* a signal of job control came, and no SIGCONT since */
    int status;         /* as from waitpid(), once it has ended */
};

/* Blocks every signal for good, and lets go of all inherited descriptors but standard error, so
 * that it means what it should when the program closes one. Without a way to fork, this process
 * becomes the program. */
void program_hold(struct program *program, char *const *argv);

/* A `value` of NULL removes it. */
void program_set_variable(struct program *program, const char *name, const char *value);

/* Lets it run, and passes signals on until it ends. Returns false if it could not be executed,
 * which it has said. */
bool program_run(struct program *program);

/* Ends this process as the program ended: with its status, or by its signal. */
_Noreturn void program_end_alike(const struct program *program);

/* From now on, a signal that asks us to end does so, as above, after a short grace. */
void program_allow_interrupt(const struct program *program);

#endif
