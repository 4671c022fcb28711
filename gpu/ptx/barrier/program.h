/* The function that is being checked and those that it calls, each prepared when first needed. */
#ifndef GPU_PTX_BARRIER_PROGRAM_H
#define GPU_PTX_BARRIER_PROGRAM_H

#include "gpu/ptx/barrier/operation.h"
#include "gpu/ptx/subject.h"

struct ptx_sample;

struct ptx_routine {
    const struct ptx_function *function;
    struct ptx_flow flow;
    int32_t *rejoin;                         /* as from ptx_flow_rejoins() */
    const struct ptx_operation **operations; /* by instruction; see ptx_routine_operation() */
    int32_t first_parameter;                 /* in the module's variables, or PTX_NONE */

    /* For each of a trial's two threads. */
    struct ptx_sample *registers[2];
    int64_t *visits[2]; /* by instruction: when it was last there */
    bool *tried;        /* by instruction: both threads have come to it together */
};

struct ptx_program {
    const struct ptx_subject *subject;
    struct dict routines;
    struct dict operations;
    struct dict callees;
    bool callee_waits;    /* a function that it calls, at any depth, has a barrier */
    int64_t instructions; /* its own, and then also those of the functions that it calls */
    int64_t budget;       /* of work, in steps of about one instruction */
};

/* Only a kernel's calls are searched for barriers: a function's are those of its callers. These
 * return 0, -ENOMEM or -E2BIG. The program must be freed also after a failure. */
int ptx_program_open(struct ptx_program *program, const struct ptx_subject *subject);
int ptx_program_routine(struct ptx_program *program, const struct ptx_function *function,
                        struct ptx_routine **out);
void ptx_program_free(struct ptx_program *program);

/* Whether an instruction of the subject is a block-wide barrier, or calls its way to one. */
bool ptx_program_waits(const struct ptx_program *program,
                       const struct ptx_instruction *instruction);

/* NULL when out of memory. */
const struct ptx_operation *ptx_routine_operation(struct ptx_program *program,
                                                  struct ptx_routine *routine, int32_t at);

/* Returns whether the budget had that much left. */
static inline bool ptx_program_spend(struct ptx_program *program, int64_t steps)
{
    program->budget -= steps;
    return program->budget >= 0;
}

#endif
