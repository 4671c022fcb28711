/* Writing to the standard streams. */
#ifndef CTL_OUTPUT_STREAM_H
#define CTL_OUTPUT_STREAM_H

#include <stdio.h>

#include "base/buf.h"
#include "base/error.h"

/* Writes and flushes the text, and empties it. Also fails if the text had run out of memory. */
int stream_write(FILE *stream, struct buf *text, struct error *error);

/* One line after "kstatctl: ", made harmless for a terminal. */
void stream_say(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
