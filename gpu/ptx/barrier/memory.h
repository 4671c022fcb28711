/* What a thread of a trial finds in memory. Global memory is taken to hold anything. */
#ifndef GPU_PTX_BARRIER_MEMORY_H
#define GPU_PTX_BARRIER_MEMORY_H

#include "gpu/ptx/barrier/thread.h"

/* Where one of the module's variables is. A parameter is where the caller's argument is. An address
 * is the same number in its own state space and in the generic one. */
uint64_t ptx_memory_address(const struct ptx_thread *thread, int32_t variable);

/* These take the state space and the type from the mnemonic. */
struct ptx_sample ptx_memory_load(struct ptx_thread *thread, const struct ptx_mnemonic *mnemonic,
                                  struct ptx_sample address, bool fresh);
void ptx_memory_store(struct ptx_thread *thread, const struct ptx_mnemonic *mnemonic,
                      uint64_t address, struct ptx_sample value);

/* Notes that the thread does something that others can see. */
void ptx_memory_note_write(struct ptx_thread *thread);

#endif
