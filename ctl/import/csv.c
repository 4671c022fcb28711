#include "ctl/import/csv.h"

#include <inttypes.h>

struct csv csv_start(struct input *input, char delimiter, uint64_t line)
{
    return (struct csv){.input = input, .delimiter = delimiter, .line = line, .end = CSV_END_ROW};
}

void csv_free(struct csv *csv)
{
    buf_free(&csv->cell.text);
}

static bool is_padding(const struct csv *csv, char c)
{
    return (c == ' ' || c == '\t') && c != csv->delimiter;
}

static void skip_padding(struct csv *csv)
{
    while (input_need(csv->input, 1) && is_padding(csv, *csv->input->at))
        csv->input->at++;
}

/* Collects text up to `stop` or a line end. Returns false at the end of the file. */
static bool collect_until(struct csv *csv, char stop)
{
    struct input *input = csv->input;
    while (input_need(input, 1)) {
        char *at = input->at;
        while (at < input->end && *at != stop && *at != '\n' && *at != '\r')
            at++;
        clip_put(&csv->cell, input->at, (size_t)(at - input->at));
        input->at = at;
        if (at < input->end)
            return true;
    }
    return false;
}

/* The size of the line end that the input stands at. */
static size_t line_end_size(struct input *input)
{
    input_need(input, 2);
    return input->at[0] == '\r' && input->at[1] == '\n' ? 2 : 1;
}

static int read_quoted(struct csv *csv, struct error *error)
{
    struct input *input = csv->input;
    uint64_t first_line = csv->line;

    for (input->at++; collect_until(csv, '"');) {
        size_t size = 1;
        if (*input->at != '"') {
            size = line_end_size(input);
            csv->line++;
        } else {
            input->at++;
            if (!input_need(input, 1) || *input->at != '"')
                return 0;
        }
        clip_put(&csv->cell, input->at, size);
        input->at += size;
    }
    return error_set(error, -ENODATA,
                     "line %" PRIu64 ": the file ends early, inside the quotes that open there",
                     first_line);
}

static void read_bare(struct csv *csv)
{
    struct buf *text = &csv->cell.text;
    collect_until(csv, csv->delimiter);
    while (!csv->cell.cut && text->len && is_padding(csv, text->data[text->len - 1]))
        text->len--;
}

static int read_end(struct csv *csv, struct error *error)
{
    struct input *input = csv->input;

    skip_padding(csv);
    if (input->at == input->end) {
        csv->end = CSV_END_FILE;
    } else if (*input->at == csv->delimiter) {
        csv->end = CSV_END_CELL;
        input->at++;
    } else if (*input->at == '\n' || *input->at == '\r') {
        size_t size = line_end_size(input);
        csv->end = CSV_END_ROW;
        csv->line++;
        input->at += size;
    } else {
        return error_set(error, -EBADMSG,
                         "line %" PRIu64 ": cell %zu has text after its closing quote; a quote "
                         "inside a cell is written twice",
                         csv->line, csv->column + 1);
    }
    return 0;
}

int csv_next(struct csv *csv, struct error *error)
{
    csv->column++;
    if (csv->end != CSV_END_CELL) {
        if (!input_need(csv->input, 1))
            return 0;
        csv->column = 0;
        csv->row_line = csv->line;
    }

    int rc = 0;
    clip_clear(&csv->cell);
    skip_padding(csv);
    if (*csv->input->at == '"')
        rc = read_quoted(csv, error);
    else
        read_bare(csv);
    if (rc == 0)
        rc = read_end(csv, error);
    if (rc < 0)
        return rc;
    if (clip_finish(&csv->cell) < 0)
        return error_set(error, -ENOMEM, "out of memory");
    csv->text = csv->cell.text.data;
    csv->len = csv->cell.text.len;
    return 1;
}
