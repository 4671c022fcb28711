/* Runs one thread of a made-up launch, an instruction at a time. Integer arithmetic, calls, and
 * local and shared memory are followed exactly. Anything else gives a made-up number, which is the
 * same wherever the operands are. */
#ifndef GPU_PTX_BARRIER_THREAD_H
#define GPU_PTX_BARRIER_THREAD_H

#include "gpu/ptx/barrier/launch.h"
#include "gpu/ptx/barrier/program.h"

enum {
    PTX_FRAMES_MAX = 48,
};

enum ptx_thread_state {
    PTX_RUNNING,
    PTX_WAITING, /* at a block-wide barrier */
    PTX_ENDED,
    PTX_LOST, /* it has trapped, or done what cannot be followed */
};

struct ptx_frame {
    struct ptx_routine *routine;
    int32_t at; /* its next instruction, or the call or barrier that it is in */
};

/* What the threads of a trial share. */
struct ptx_machine {
    struct ptx_program *program;
    struct ptx_launch launch;
    struct idmap shared;
    int64_t now;    /* counts instructions, and runs on from one trial to the next */
    uint64_t phase; /* barriers passed */
    bool apart;     /* the threads are on different paths */
    int status;     /* 0 or -ENOMEM */
};

struct ptx_thread {
    struct ptx_machine *machine;
    int index; /* 0 or 1 */
    enum ptx_thread_state state;
    struct ptx_frame frames[PTX_FRAMES_MAX];
    int32_t depth; /* of the innermost frame, from 0 */
    struct idmap local;

    uint32_t decision; /* the traits of the last instruction's guard or branch index */
    uint32_t path;     /* those of all its decisions since the threads parted */
    uint64_t reads;    /* of what changes by itself */
    int64_t wrote_at;  /* when it last wrote memory that is not its own, and on which line */
    int32_t wrote_line;
    int64_t read_at;
    bool joined_barrier; /* has arrived at barrier 0 in another way than by waiting for all */
};

/* At the start of the subject. The thread is zeroed before its first start. */
void ptx_thread_start(struct ptx_thread *thread, struct ptx_machine *machine, int index);
void ptx_thread_free(struct ptx_thread *thread);

/* Runs one instruction, or passes the barrier that it waits at. */
void ptx_thread_step(struct ptx_thread *thread);

static inline const struct ptx_frame *ptx_thread_frame(const struct ptx_thread *thread)
{
    return &thread->frames[thread->depth];
}

static inline const struct ptx_instruction *ptx_frame_instruction(const struct ptx_frame *frame)
{
    return &frame->routine->function->instructions[frame->at];
}

#endif
