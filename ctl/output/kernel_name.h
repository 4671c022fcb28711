/* Short forms of kernel names. A demangled C++ name can run to kilobytes. */
#ifndef CTL_OUTPUT_KERNEL_NAME_H
#define CTL_OUTPUT_KERNEL_NAME_H

#include <jansson.h>

#include "base/buf.h"

/* The most telling printable form of a name of any bytes that fits in `width` columns.
 *
 * A C++ name always loses its return type, its parameters, its namespaces and the template
 * arguments that are only plumbing. Where that is not enough, a generic launcher such as PyTorch's
 * elementwise_kernel keeps the operation that it applies, and any other kernel its own name:
 *
 *   vectorized_elementwise_kernel<4, BinaryFunctor<float, float, float, MulFunctor<float>>>
 *   vectorized_elementwise_kernel<MulFunctor<float>>
 *   vectorized_el...<MulFunctor<float>>
 *   MulFunctor */
void kernel_name_put_short(struct buf *out, const char *name, size_t width);

/* What to say where any label has a number. */
#define KERNEL_LABELS_NOTE "#N marks different kernels that look alike (--full shows whole names)"

/* The short names that one table has given out. A zeroed one is empty. */
struct kernel_labels {
    json_t *by_kernel;
    json_t *claims; /* for each text, how many kernels have asked for it */
    size_t width;
    bool numbered; /* whether any label has a number */
};

/* The short name, with " #2" and so on after it where another kernel has that text already. Each
 * `identity` keeps its label for as long as the width stays the same. The name is printable. */
void kernel_labels_put(struct kernel_labels *labels, struct buf *out, const char *identity,
                       const char *name, size_t width);

void kernel_labels_free(struct kernel_labels *labels);

#endif
