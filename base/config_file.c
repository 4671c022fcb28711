#include "base/config_file.h"

#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

struct reading {
    FILE *file;
    config_key_fn *take;
    void *context;
    struct error *error;
    int line;
    bool failed; /* on that line */
};

static bool is_blank(int c)
{
    return c == ' ' || c == '\t';
}

static bool take_if_next(FILE *file, int wanted)
{
    int c = getc(file);
    if (c != wanted)
        (void)ungetc(c, file);
    return c == wanted;
}

/* Gives LF for each way to end a line, and a space for the no-break one that web pages paste. */
static int next_character(FILE *file)
{
    int c = getc(file);
    if (c == 0xc2 && take_if_next(file, 0xa0))
        return ' ';
    if (c != '\r')
        return c;
    (void)take_if_next(file, '\n');
    return '\n';
}

static char *fail(struct reading *reading, const char *why)
{
    reading->failed = true;
    error_format(reading->error, "%s", why);
    return NULL;
}

/* Gives inih a line without its indent and its comment. By itself it would join an indented line to
 * the one before, cut a long one in two, and keep a comment after # as part of the value. */
static char *read_line(char *line, int size, void *argument)
{
    struct reading *reading = argument;
    bool in_comment = false;
    int quote = 0;
    int len = 0;
    int c;

    if (reading->failed)
        return NULL;
    reading->line++;
    while ((c = next_character(reading->file)) != EOF && c != '\n') {
        if (c == '\0')
            return fail(reading, "this is not UTF-8 text: save the file as that");
        in_comment |= !quote && (c == '#' || c == ';') && (len == 0 || is_blank(line[len - 1]));
        if (in_comment || (len == 0 && is_blank(c)))
            continue;
        if (len + 1 >= size)
            return fail(reading, "the line is too long: give so long a value as a flag");
        if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = quote ? 0 : c;
        line[len++] = (char)c;
        if (len == (int)strlen(byte_order_mark) && memcmp(line, byte_order_mark, (size_t)len) == 0)
            len = 0;
    }
    line[len] = '\0';
    return c == EOF && len == 0 ? NULL : line;
}

static int on_key(void *argument, const char *section, const char *key, const char *value)
{
    struct reading *reading = argument;
    char bare[PATH_MAX];
    int len = (int)strlen(value);

    if (value[0] == '"' || value[0] == '\'') {
        if (len < 2 || value[len - 1] != value[0]) {
            fail(reading, "the value's quote is not closed");
            return 1;
        }
        value++;
        len -= 2;
    }
    (void)snprintf(bare, sizeof(bare), "%.*s", len, value);
    reading->failed = reading->take(reading->context, section, key, bare, reading->error) < 0;
    return 1;
}

int config_file_read(const char *path, config_key_fn *take, void *context, struct error *error)
{
    struct reading reading = {fopen(path, "re"), take, context, .error = error};
    int bad_line = reading.file ? ini_parse_stream(read_line, &reading, on_key, &reading) : 0;
    int cause = !reading.file || ferror(reading.file) ? errno : 0;
    if (reading.file)
        (void)fclose(reading.file);

    if (cause)
        return error_set(error, -cause, "cannot read %s: %s", path, strerror(cause));
    if (bad_line)
        return error_set(error, -EINVAL, "%s:%d: expected 'key = value', or a comment after #",
                         path, bad_line);
    if (reading.failed)
        return error_set(error, -EINVAL, "%s:%d: %s", path, reading.line, error->text);
    return 0;
}
