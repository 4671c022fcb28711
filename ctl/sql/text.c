#include "ctl/sql/text.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "ctl/output/stream.h"
#include "proto/sql.h"

static int read_input(struct buf *text, struct error *error)
{
    if (isatty(STDIN_FILENO))
        stream_say(stderr, "type a statement, and then Ctrl-D");
    char *room = buf_room(text, SQL_STATEMENT_BYTES_MAX + 1);
    if (room)
        text->len += fread(room, 1, SQL_STATEMENT_BYTES_MAX + 1, stdin);
    return ferror(stdin) ? error_set(error, -EIO, "cannot read standard input: %s", strerror(errno))
                         : 0;
}

/* To spell a byte otherwise, as is done for names, would change what the statement means. */
static int check_encoding(const struct buf *text, struct error *error)
{
    for (size_t at = 0; at < text->len;) {
        uint32_t code_point = 0;
        size_t size = text_decode(text->data + at, text->len - at, &code_point);
        if (code_point == 0)
            return error_set(error, -EINVAL,
                             "byte %zu of the statement is NUL or not UTF-8: write it as "
                             "CAST(x'%02x' AS TEXT)",
                             at + 1, (uint8_t)text->data[at]);
        at += size;
    }
    return 0;
}

int sql_text_read(const char *operand, struct buf *text, struct error *error)
{
    if (operand && strcmp(operand, "-") != 0)
        buf_puts(text, operand);
    else if (read_input(text, error) < 0)
        return -EIO;

    if (text->failed)
        return error_set(error, -ENOMEM, "out of memory");
    if (text->len > SQL_STATEMENT_BYTES_MAX)
        return error_set(error, -EINVAL, "the statement is longer than %d KiB",
                         SQL_STATEMENT_BYTES_MAX / 1024);
    return check_encoding(text, error);
}
