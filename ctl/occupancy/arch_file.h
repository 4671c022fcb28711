/* A file of limits, which describes a device that kstat does not know: docs/occupancy.md. */
#ifndef CTL_OCCUPANCY_ARCH_FILE_H
#define CTL_OCCUPANCY_ARCH_FILE_H

#include "base/error.h"
#include "gpu/arch.h"
#include "proto/record.h"

/* `arch.name` points into it, so it cannot be copied. */
struct arch_file {
    struct gpu_arch arch;
    int32_t sm_count; /* 0 if not known */
    char name[LABEL_MAX + 1];
};

/* The limits that come back agree with each other. The error has the file and the line. */
int arch_file_read(const char *path, struct arch_file *out, struct error *error);

#endif
