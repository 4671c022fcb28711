#include "ctl/import/sheet.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "ctl/import/decimal.h"

/* From here on a spreadsheet shows, and saves, only the first digits of a number. */
#define SHORTENED_FROM UINT64_C(100000000000)

enum {
    COLUMNS_MAX = 64 * 1024, /* Nsight Compute has thousands of metrics */
};

static int at_row(const struct sheet *sheet, int code, const char *cause)
{
    return error_set(sheet->rows.reading->error, code, "line %" PRIu64 ": %s", sheet->csv.row_line,
                     cause);
}

/* Sets how much the column is wanted for its field: the lower the more, from 1. */
static struct sheet_column find_column(struct sheet *sheet, size_t *rank)
{
    const struct sheet_dialect *dialect = sheet->dialect;
    const struct csv *csv = &sheet->csv;

    *rank = 1;
    if (!dialect->columns) {
        enum field field = rows_field(&sheet->rows, csv->text, csv->len);
        if (field < FIELDS)
            return (struct sheet_column){field_table[field].column, field, field_table[field].kind};
    }
    for (; dialect->columns && *rank <= dialect->column_count; ++*rank)
        if (field_is_spelled(dialect->columns[*rank - 1].name, csv->text, csv->len))
            return dialect->columns[*rank - 1];
    return (struct sheet_column){.field = FIELD_NONE};
}

static int read_header(struct sheet *sheet)
{
    struct error *error = sheet->rows.reading->error;
    struct csv *csv = &sheet->csv;
    size_t ranks[FIELDS] = {0};
    size_t places[FIELDS] = {0};

    do {
        int rc = csv_next(csv, error);
        if (rc < 0)
            return rc;
        if (csv->column == COLUMNS_MAX)
            return at_row(sheet, -EBADMSG, "there are more than 65,536 columns");
        if (array_reserve(&sheet->columns, &sheet->column_capacity, csv->column + 1,
                          sizeof(*sheet->columns)) < 0)
            return error_set(error, -ENOMEM, "out of memory");
        sheet->columns[sheet->column_count++] = FIELD_NONE;

        size_t rank;
        struct sheet_column column = find_column(sheet, &rank);
        enum field field = column.field;
        if (field >= FIELDS || (ranks[field] && ranks[field] < rank))
            continue;
        if (ranks[field] == rank) {
            error_format(error, "two columns are %s: remove one", column.name);
            return at_row(sheet, -EBADMSG, error->text);
        }
        if (ranks[field])
            sheet->columns[places[field]] = FIELD_NONE;
        ranks[field] = rank;
        places[field] = csv->column;
        sheet->columns[csv->column] = field;
        sheet->kinds[field] = column.kind;
        sheet->rows.draft.spelling[field] = column.name;
        sheet->columns_needed = sheet->column_count;
    } while (csv->end == CSV_END_CELL);
    return 0;
}

static bool is_total_word(const char *text)
{
    static const char *const words[] = {"Total", "TOTAL", "Totals", "Grand Total"};

    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcmp(text, words[i]) == 0)
            return true;
    return false;
}

/* Fills the draft. Returns 1, or 0 after the last row. */
static int read_cells(struct sheet *sheet, struct csv *csv, struct error *error)
{
    draft_clear(&sheet->rows.draft);
    sheet->surplus = 0;
    do {
        int rc = csv_next(csv, error);
        if (rc <= 0)
            return rc;
        if (csv->column == 0)
            sheet->starts_as_total = is_total_word(csv->text);
        if (csv->column >= sheet->column_count) {
            sheet->surplus = csv->len ? csv->column + 1 : sheet->surplus;
        } else if (sheet->columns[csv->column] < FIELDS) {
            size_t guard = csv->text[0] == '\'';
            draft_set(&sheet->rows.draft, sheet->columns[csv->column], csv->text + guard,
                      csv->len - guard);
        }
    } while (csv->end == CSV_END_CELL);
    sheet->is_short = csv->column + 1 < sheet->columns_needed;
    return 1;
}

static bool is_shortened(enum field_kind kind, const char *plain)
{
    struct decimal number;
    return kind == KIND_INTEGER && strpbrk(plain, "eE") &&
           decimal_parse(plain, strlen(plain), 0, &number) == 0 && number.padded &&
           number.magnitude >= SHORTENED_FROM;
}

/* What is no number is left for the draft to refuse. */
static int clean_number(struct sheet *sheet, enum field field, struct error *error)
{
    struct draft *draft = &sheet->rows.draft;
    char plain[NUMERAL_SIZE];

    switch (numeral_read(&sheet->style, sheet->kinds[field], draft->text[field].data, plain)) {
    case NUMERAL_AMBIGUOUS:
        return draft_refuse(draft, field,
                            "its mark may be decimal or may separate thousands. Save the file "
                            "without thousands separators, with commas between cells and decimal "
                            "points",
                            error);
    case NUMERAL_BLANK:
        draft_set(draft, field, "", 0);
        break;
    case NUMERAL_PLAIN:
        if (is_shortened(sheet->kinds[field], plain))
            return draft_refuse(draft, field,
                                "a spreadsheet has dropped its last digits. Import the file as "
                                "it was written, or open that with this column as text",
                                error);
        draft_set(draft, field, plain, strlen(plain));
        break;
    case NUMERAL_OTHER:
        break;
    }
    return 0;
}

/* Every number is looked at, also after a fault, since each may teach the style something. */
static int clean_numbers(struct sheet *sheet, struct error *error)
{
    struct draft *draft = &sheet->rows.draft;
    int rc = 0;

    for (enum field field = 0; field < FIELDS; field++) {
        bool is_unused = field == FIELD_DURATION_MS && draft_has(draft, FIELD_DURATION_NS);
        if (draft_has(draft, field) && sheet->kinds[field] != KIND_TEXT &&
            clean_number(sheet, field, error) < 0 && !is_unused)
            rc = -EINVAL;
    }
    return rc;
}

/* Files that were joined have their header again. */
static bool is_header_again(const struct draft *draft)
{
    if (draft->known == UINT64_C(1) << FIELD_NAME)
        return false;
    for (enum field field = 0; field < FIELDS; field++)
        if (draft_has(draft, field) &&
            !field_is_spelled(draft->spelling[field], draft->text[field].data,
                              draft->text[field].len))
            return false;
    return true;
}

static bool may_be_launch(struct sheet *sheet)
{
    if (!sheet->surplus && is_header_again(&sheet->rows.draft))
        return false; /* or a blank row */
    return !sheet->dialect->is_launch || sheet->dialect->is_launch(sheet);
}

/* Learns the decimal mark from all the rows in view, so that the first may rely on later ones. */
static void survey(struct sheet *sheet)
{
    struct input view = input_view(&sheet->rows.reading->input);
    struct csv csv = csv_start(&view, sheet->csv.delimiter, sheet->csv.line);
    struct error unused;

    bool has_more = view.end - view.start >= INPUT_HEAD_SIZE;
    while (read_cells(sheet, &csv, &unused) > 0 && !(has_more && csv.end == CSV_END_FILE))
        if (may_be_launch(sheet))
            clean_numbers(sheet, &unused);
    csv_free(&csv);
}

/* An export has a raw_name in every row, which tells a kernel of this name from a sum. A profiler
 * has no name in its first column. */
static bool is_total(const struct sheet *sheet)
{
    const struct draft *draft = &sheet->rows.draft;

    if (sheet->dialect->columns)
        return sheet->starts_as_total;
    return !draft_has(draft, FIELD_RAW_NAME) && draft_has(draft, FIELD_NAME) &&
           is_total_word(draft->text[FIELD_NAME].data);
}

static void check_encoding(struct sheet *sheet)
{
    const struct draft *draft = &sheet->rows.draft;
    const struct buf *name = &draft->text[FIELD_NAME];
    uint32_t code_point;

    if (sheet->saw_other_encoding || !draft_has(draft, FIELD_NAME))
        return;
    for (size_t at = 0, size = 1; at < name->len && size; at += size) {
        size = text_decode(name->data + at, name->len - at, &code_point);
        sheet->saw_other_encoding = size == 0;
    }
    if (sheet->saw_other_encoding)
        buf_printf(&sheet->rows.reading->notes,
                   "line %" PRIu64 ": bytes that are not UTF-8 are spelled \\xNN; save the file as "
                   "UTF-8 to keep them\n",
                   sheet->csv.row_line);
}

static int use_row(struct sheet *sheet)
{
    struct reading *reading = sheet->rows.reading;
    size_t cells = sheet->csv.column + 1;
    int rc;

    if (!may_be_launch(sheet))
        return 0;
    if (is_total(sheet)) {
        if (!sheet->saw_total)
            buf_printf(&reading->notes,
                       "line %" PRIu64 ": skipped this and any other row of totals\n",
                       sheet->csv.row_line);
        sheet->saw_total = true;
        return 0;
    }
    if (sheet->is_short && sheet->csv.end == CSV_END_FILE)
        return at_row(sheet, -ENODATA, "the file ends early, inside that row");

    check_encoding(sheet);
    if (sheet->surplus || sheet->is_short)
        rc = error_set(reading->error, -EINVAL, "the row has %zu cell%s and the header %zu%s",
                       cells, cells == 1 ? "" : "s", sheet->column_count,
                       sheet->surplus ? ": a cell with the delimiter in it needs quotes" : "");
    else
        rc = clean_numbers(sheet, reading->error);
    if (rc == 0 && sheet->dialect->convert)
        rc = sheet->dialect->convert(sheet, reading->error);
    if (rc == 0)
        rc = rows_add(&sheet->rows);
    if (rc == -EINVAL || rc == -EBADMSG)
        at_row(sheet, rc, reading->error->text);
    return rc == -EINVAL ? reading_refuse(reading) : rc;
}

bool sheet_recognizes(const char *head, size_t len, const struct csv_marks *marks)
{
    struct csv_header header;
    return reading_json_kind(head, len) != JSON_HEAD_TRACE &&
           csv_header_find(head, len, marks, &header);
}

int sheet_read(struct reading *reading, const struct csv_header *header,
               const struct sheet_dialect *dialect, void *context)
{
    struct sheet sheet = {
        .context = context,
        .dialect = dialect,
        .csv = csv_start(&reading->input, header->delimiter, header->line),
        .style = {.custom = header->delimiter == ';' ? ',' : '.'},
    };
    int rc = rows_open(&sheet.rows, reading);
    if (rc < 0)
        return rc;

    reading->input.at += header->offset;
    rc = read_header(&sheet);
    if (rc == 0)
        survey(&sheet);
    while (rc == 0 && (rc = read_cells(&sheet, &sheet.csv, reading->error)) > 0)
        rc = use_row(&sheet);
    free(sheet.columns);
    csv_free(&sheet.csv);
    rows_close(&sheet.rows);
    return rc;
}
