/* What an instruction does to a thread's registers and to memory. */
#ifndef GPU_PTX_BARRIER_EXECUTE_H
#define GPU_PTX_BARRIER_EXECUTE_H

#include "gpu/ptx/barrier/thread.h"

/* Runs the thread's instruction, whose guard holds, without moving on from it. */
void ptx_execute(struct ptx_thread *thread, const struct ptx_operation *operation);

/* The same for one whose guard does not hold: what it would have written now depends on that. */
void ptx_execute_nothing(struct ptx_thread *thread);

/* The same for a call that is not followed. */
void ptx_execute_unseen_call(struct ptx_thread *thread);

/* The value of a term of its instruction. */
struct ptx_sample ptx_execute_read(const struct ptx_thread *thread, const struct ptx_term *term);

#endif
