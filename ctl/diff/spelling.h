/* One spelling for the names that different demanglers give one kernel. */
#ifndef CTL_DIFF_SPELLING_H
#define CTL_DIFF_SPELLING_H

#include "base/buf.h"

/* Appends a key that is the same for GNU's, LLVM's and NVIDIA's spelling of a demangled name, as
 * far as they hold the same facts. Overloads of one template get the same key. It takes any text.
 */
void spelling_put_key(struct buf *out, const char *name);

#endif
