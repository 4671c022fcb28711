/* Finding the PTX in a text that may also hold the headings that cuobjdump prints. */
#ifndef CTL_PTX_SECTIONS_H
#define CTL_PTX_SECTIONS_H

#include "gpu/ptx/lexer.h"

enum sections_start {
    SECTIONS_PTX,       /* a module or a heading */
    SECTIONS_UNDECIDED, /* only space and comments so far */
    SECTIONS_OTHER,
};

/* What the first bytes of a text show it to be, and on which line. */
enum sections_start sections_start_of(const char *text, size_t len, int32_t *line);

/* Takes the next stretch between headings off `rest`; false if there is none. It is empty only if
 * the text ends where a heading has promised PTX. */
bool sections_next(struct ptx_lexer *rest, struct ptx_lexer *section);

/* Moves from the start of a module that is faulty at `line` to the next module, or to the end. */
void sections_skip_module(struct ptx_lexer *section, int32_t line);

#endif
