#include "ctl/output/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/text.h"

#define REDRAW_NS (100 * NS_PER_MS)

enum {
    SUBJECT_SHOWN = 48 /* a line that wraps cannot be redrawn */
};

struct progress progress_start(const char *subject)
{
    const char *terminal = getenv("TERM");
    bool dumb = terminal && strcmp(terminal, "dumb") == 0;
    return (struct progress){.subject = subject, .enabled = isatty(STDERR_FILENO) && !dumb};
}

static void put_subject_tail(struct buf *line, const char *subject)
{
    size_t len = strlen(subject);
    const char *tail = subject + len - min_size(len, SUBJECT_SHOWN);
    while ((*tail & 0xc0) == 0x80)
        tail++;
    if (tail != subject)
        buf_puts(line, "...");
    text_put_printable(line, tail, strlen(tail));
}

void progress_show(struct progress *progress, const char *verb, uint64_t done, uint64_t total)
{
    if (!progress->enabled || clock_steady_ns() < progress->due_ns)
        return;
    progress->due_ns = clock_steady_ns() + REDRAW_NS;
    progress->shown = true;

    struct buf line = {0};
    buf_printf(&line, "\r%s ", verb);
    put_subject_tail(&line, progress->subject);
    if (total)
        buf_printf(&line, ": %" PRIu64 "%%", done < total ? done * 100 / total : 100);
    else
        buf_printf(&line, ": %" PRIu64 " MiB", done >> 20);
    fprintf(stderr, "%s\033[K", buf_text(&line));
    buf_free(&line);
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
    progress->due_ns = 0;
}
