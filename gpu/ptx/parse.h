/* The PTX parser, for versions 1.4 to 9.x. Time and memory are in proportion to the text. */
#ifndef GPU_PTX_PARSE_H
#define GPU_PTX_PARSE_H

#include "base/error.h"
#include "gpu/ptx/lexer.h"
#include "gpu/ptx/module.h"

/* Reads one module and leaves `input` at the next .version, or at the end. Start with
 * (struct ptx_lexer){text, text + len, 1}. The module holds nothing of the text.
 *
 * Returns 0, -ENOMEM, or -EBADMSG with the cause, and with `input->line` at its line. After a
 * failure there is nothing to free. */
int ptx_parse(struct ptx_lexer *input, struct ptx_module *module, struct error *error);

#endif
