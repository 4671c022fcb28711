#include "daemon/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static enum log_level threshold = LOG_LEVEL_INFO;

void log_set_level(enum log_level level)
{
    threshold = level;
}

void log_line(enum log_level level, const char *format, ...)
{
    if (level > threshold)
        return;

    char message[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof(message), format, args);
    va_end(args);

    struct buf line = {0};
    text_put_printable(&line, message, strlen(message));
    (void)fprintf(stderr, "kstatd: %s%s\n", level == LOG_LEVEL_WARNING ? "warning: " : "",
                  line.failed ? "out of memory" : buf_text(&line));
    buf_free(&line);
}
