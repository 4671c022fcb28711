#include "daemon/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static enum log_level threshold = LOG_LEVEL_INFO;
static bool to_journal;

/* The variable is inherited also where standard error is redirected, so it names the stream. */
void log_find_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat status;
    char ours[48];
    if (!journal || fstat(STDERR_FILENO, &status) < 0)
        return;
    (void)snprintf(ours, sizeof(ours), "%ju:%ju", (uintmax_t)status.st_dev,
                   (uintmax_t)status.st_ino);
    to_journal = strcmp(journal, ours) == 0;
}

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
    const char *text = line.failed ? "out of memory" : buf_text(&line);
    if (to_journal)
        (void)fprintf(stderr, "<%d>%s\n", level, text);
    else
        (void)fprintf(stderr, "kstatd: %s%s\n", level == LOG_LEVEL_WARNING ? "warning: " : "",
                      text);
    buf_free(&line);
}
