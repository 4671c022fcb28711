/* What kstat knows about each GPU architecture. */
#ifndef GPU_ARCH_H
#define GPU_ARCH_H

struct gpu_arch;

/* By a name such as "sm_90" or "sm_90a". NULL for NULL, and for one that is not known. */
const struct gpu_arch *gpu_arch_find(const char *name);

#endif
