/* Short forms of kernel names. A demangled C++ name can run to kilobytes. */
#ifndef CTL_OUTPUT_KERNEL_NAME_H
#define CTL_OUTPUT_KERNEL_NAME_H

#include "base/buf.h"

/* The most telling form of a printable name that fits in `width` columns.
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

#endif
