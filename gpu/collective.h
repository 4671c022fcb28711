/* Which kernels make the ranks of a job wait for each other. */
#ifndef GPU_COLLECTIVE_H
#define GPU_COLLECTIVE_H

enum collective_kind {
    COLLECTIVE_NONE,
    COLLECTIVE_GROUP, /* every rank of a group launches it: all-reduce, all-gather, broadcast */

    /* Sends and receives. Pipeline stages launch different numbers of them, so counts say nothing
     * by themselves. NCCL's all-to-all goes by the same name, and that one every rank launches. */
    COLLECTIVE_POINT_TO_POINT,
};

/* From the demangled name, or else the raw one. It searches the name many times over, so call it
 * once for a kernel and not for each launch. */
enum collective_kind collective_kind(const char *name);

#endif
