#include "ctl/output/stream.h"

#include <stdarg.h>

#include "base/text.h"

int stream_write(FILE *stream, struct buf *text, struct error *error)
{
    if (buf_status(text) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    if ((text->len && fwrite(text->data, text->len, 1, stream) != 1) || fflush(stream) != 0) {
        int cause = errno ? errno : EIO;
        return error_set(error, -cause, "cannot write the output: %s", strerror(cause));
    }
    buf_clear(text);
    return 0;
}

void stream_say(FILE *stream, const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof(text), format, args);
    va_end(args);

    struct buf line = {0};
    text_put_printable(&line, text, strlen(text));
    const char *printable = buf_text(&line);
    (void)fprintf(stream, "kstatctl: %s\n", line.failed ? "out of memory" : printable);
    buf_free(&line);
}
