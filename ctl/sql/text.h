/* The statement of `kstatctl sql`. */
#ifndef CTL_SQL_TEXT_H
#define CTL_SQL_TEXT_H

#include "base/buf.h"
#include "base/error.h"

/* Appends the operand, or standard input if that is NULL or "-". It is then valid UTF-8 with no
 * NUL, and short enough to be sent. */
int sql_text_read(const char *operand, struct buf *text, struct error *error);

#endif
