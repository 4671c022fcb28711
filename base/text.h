/* Making any bytes safe for where they are going. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "base/buf.h"

/* The size of the UTF-8 character at the start of the text, or 0 if there is no valid one. */
size_t text_decode(const char *text, size_t len, uint32_t *code_point);

/* Valid UTF-8 without NUL: each other byte is spelled \xNN, so different texts stay different. */
void text_put_repaired(struct buf *out, const char *text, size_t len);

/* A JSON string with its quotes, repaired as above. */
void text_put_json(struct buf *out, const char *text, size_t len);

/* An RFC 4180 cell, repaired as above. A ' goes before a text that starts with one of = + - @ ' so
 * that a spreadsheet does not run it. */
void text_put_csv(struct buf *out, const char *text, size_t len);

/* One line that cannot steer a terminal: controls and direction overrides are spelled out. */
void text_put_printable(struct buf *out, const char *text, size_t len);

#endif
