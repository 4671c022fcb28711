#include "ctl/output/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/arith.h"
#include "base/parse.h"
#include "base/text.h"

#define ELLIPSIS "..."

enum {
    PROSE_WIDTH_MAX = 100,
};

struct terminal terminal_of(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    const char *no_colour = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    int fd = fileno(stream);

    struct terminal terminal = {
        .width = WIDTH_UNLIMITED,
        .colour = isatty(fd) && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0),
    };
    uint64_t width;
    struct winsize size;
    if (columns && parse_u64(columns, &width) == 0 && width > 0)
        terminal.width = min_size(width, WIDTH_UNLIMITED);
    else if (ioctl(fd, TIOCGWINSZ, &size) == 0)
        terminal.width = size.ws_col ? size.ws_col : 80;
    return terminal;
}

struct terminal terminal_for_prose(FILE *stream)
{
    struct terminal terminal = terminal_of(stream);
    terminal.width = min_size(terminal.width, PROSE_WIDTH_MAX);
    return terminal;
}

bool terminal_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return utf8;
}

void terminal_put_colour(struct buf *out, const struct terminal *terminal, const char *colour)
{
    if (terminal->colour)
        buf_printf(out, "\033[%sm", colour);
}

static locale_t utf8;

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Our texts are UTF-8 whatever the user's locale is. An unknown character gets the most room. */
static size_t character_width(uint32_t code_point)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    if (code_point < 0x80)
        return 1;
    pthread_once(&loaded, load_utf8);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 2 : (size_t)width;
}

/* How many bytes from the start fit in `room` columns. Takes their width off `room`. */
static size_t take_columns(const char *text, size_t len, size_t *room)
{
    size_t at = 0;
    while (at < len) {
        uint32_t code_point = 0;
        size_t size = text_decode(text + at, len - at, &code_point);
        size_t width = character_width(code_point);
        if (width > *room)
            break;
        *room -= width;
        at += size ? size : 1;
    }
    return at;
}

static size_t width_of(const char *text, size_t len)
{
    size_t room = WIDTH_UNLIMITED;
    take_columns(text, len, &room);
    return WIDTH_UNLIMITED - room;
}

size_t terminal_text_width(const char *text)
{
    return width_of(text, strlen(text));
}

void terminal_put_start(struct buf *out, const char *text, size_t width)
{
    size_t len = strlen(text);
    bool marked = width_of(text, len) > width && width > strlen(ELLIPSIS);
    size_t room = marked ? width - strlen(ELLIPSIS) : width;
    buf_put(out, text, take_columns(text, len, &room));
    buf_puts(out, marked ? ELLIPSIS : "");
}

void terminal_put_fitted(struct buf *out, const char *text, size_t width)
{
    size_t len = strlen(text);
    size_t whole = width_of(text, len);
    if (whole <= width || width <= strlen(ELLIPSIS)) {
        terminal_put_start(out, text, width);
        return;
    }
    size_t tail = (width - strlen(ELLIPSIS)) / 2;
    terminal_put_start(out, text, width - tail);

    /* A wide character that straddles the cut is left out. */
    size_t skipped = whole - tail;
    size_t at = take_columns(text, len, &skipped);
    if (skipped > 0) {
        skipped = 2;
        at += take_columns(text + at, len - at, &skipped);
    }
    buf_puts(out, text + at);
}

void terminal_put_wrapped(struct buf *out, const char *text, size_t indent, size_t width)
{
    size_t column = indent;
    while (*text) {
        size_t len = strcspn(text, " ");
        size_t word_width = width_of(text, len);
        if (column > indent && column + 1 + word_width > width) {
            buf_putc(out, '\n');
            terminal_put_spaces(out, indent);
            column = indent;
        } else if (column > indent) {
            buf_putc(out, ' ');
            column++;
        }
        buf_put(out, text, len);
        column += word_width;
        text += len + strspn(text + len, " ");
    }
    buf_putc(out, '\n');
}

void terminal_put_paragraph(struct buf *out, const struct terminal *terminal, const char *lead,
                            const char *text, const char *colour)
{
    if (!*text)
        return;

    struct buf shown = {0};
    text_put_printable(&shown, text, strlen(text));
    buf_puts(out, lead);
    if (colour)
        terminal_put_colour(out, terminal, colour);
    terminal_put_wrapped(out, buf_text(&shown), strlen(lead), terminal->width);
    if (colour)
        terminal_put_colour(out, terminal, "");
    out->failed |= shown.failed;
    buf_free(&shown);
}

void terminal_put_lines(struct buf *out, const char *text, size_t len)
{
    for (const char *end = text + len; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t line_len = (size_t)((newline ? newline : end) - text);
        bool has_return = line_len > 0 && text[line_len - 1] == '\r';
        text_put_printable(out, text, line_len - has_return);
        buf_puts(out, newline ? "\n" : "");
        text = newline ? newline + 1 : end;
    }
}

void terminal_put_spaces(struct buf *out, size_t count)
{
    buf_printf(out, "%*s", (int)count, "");
}
