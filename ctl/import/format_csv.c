/* kstat's CSV export, also after a spreadsheet has saved it. */
#include <inttypes.h>

#include "base/array.h"
#include "base/text.h"
#include "ctl/import/csv.h"
#include "ctl/import/csv_header.h"
#include "ctl/import/decimal.h"
#include "ctl/import/numeral.h"
#include "ctl/import/rows.h"

/* From here on a spreadsheet shows, and saves, only the first digits of a number. */
#define SHORTENED_FROM UINT64_C(100000000000)

enum {
    COLUMNS_MAX = 1024
};

struct sheet {
    struct rows rows;
    struct csv csv;
    struct numeral_style style;
    enum field columns[COLUMNS_MAX];
    size_t column_count;
    size_t columns_needed; /* up to the last that is a field */
    size_t surplus;        /* the number of a cell with text beyond the header, or 0 */
    bool saw_other_encoding;
    bool saw_total;
};

static bool recognizes(const char *head, size_t len)
{
    struct csv_header header;
    return reading_json_kind(head, len) != JSON_HEAD_TRACE && csv_header_find(head, len, &header);
}

static int at_row(const struct sheet *sheet, int code, const char *cause)
{
    return error_set(sheet->rows.reading->error, code, "line %" PRIu64 ": %s", sheet->csv.row_line,
                     cause);
}

static int read_header(struct sheet *sheet)
{
    struct error *error = sheet->rows.reading->error;
    struct csv *csv = &sheet->csv;
    uint64_t seen = 0;

    do {
        int rc = csv_next(csv, error);
        if (rc < 0)
            return rc;
        if (csv->column == COLUMNS_MAX)
            return at_row(sheet, -EBADMSG, "there are more than 1,024 columns");
        enum field field = rows_field(&sheet->rows, csv->text, csv->len);
        sheet->columns[sheet->column_count++] = field;
        if (field >= FIELDS)
            continue;
        if (seen >> field & 1) {
            error_format(error, "two columns are %s: remove one", field_table[field].column);
            return at_row(sheet, -EBADMSG, error->text);
        }
        seen |= UINT64_C(1) << field;
        sheet->columns_needed = sheet->column_count;
    } while (csv->end == CSV_END_CELL);
    return 0;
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
        if (csv->column >= sheet->column_count) {
            sheet->surplus = csv->len ? csv->column + 1 : sheet->surplus;
        } else if (sheet->columns[csv->column] < FIELDS) {
            size_t guard = csv->text[0] == '\'';
            draft_set(&sheet->rows.draft, sheet->columns[csv->column], csv->text + guard,
                      csv->len - guard);
        }
    } while (csv->end == CSV_END_CELL);
    return 1;
}

static bool is_shortened(enum field field, const char *plain)
{
    struct decimal number;
    return field_table[field].kind == KIND_INTEGER && strpbrk(plain, "eE") &&
           decimal_parse(plain, strlen(plain), 0, &number) == 0 && number.padded &&
           number.magnitude >= SHORTENED_FROM;
}

/* What is no number is left for the draft to refuse. */
static int clean_number(struct sheet *sheet, enum field field, struct error *error)
{
    struct draft *draft = &sheet->rows.draft;
    char plain[NUMERAL_SIZE];

    switch (numeral_read(&sheet->style, field_table[field].kind, draft->text[field].data, plain)) {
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
        if (is_shortened(field, plain))
            return draft_refuse(draft, field,
                                "a spreadsheet has dropped its last digits. Import the file as "
                                "kstat wrote it, or open that with this column as text",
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
        if (draft_has(draft, field) && field_table[field].kind != KIND_TEXT &&
            clean_number(sheet, field, error) < 0 && !is_unused)
            rc = -EINVAL;
    }
    return rc;
}

/* Learns the decimal mark from all the rows in view, so that the first may rely on later ones. */
static void survey(struct sheet *sheet)
{
    struct input view = input_view(&sheet->rows.reading->input);
    struct csv csv = csv_start(&view, sheet->csv.delimiter, sheet->csv.line);
    struct error unused;

    bool has_more = view.end - view.start >= INPUT_HEAD_SIZE;
    while (read_cells(sheet, &csv, &unused) > 0 && !(has_more && csv.end == CSV_END_FILE))
        clean_numbers(sheet, &unused);
    csv_free(&csv);
}

/* Files that were joined have their header again. */
static bool is_header_again(const struct draft *draft)
{
    if (draft->known == UINT64_C(1) << FIELD_NAME)
        return false;
    for (enum field field = 0; field < FIELDS; field++)
        if (draft_has(draft, field) &&
            !field_has_column(field, draft->text[field].data, draft->text[field].len))
            return false;
    return true;
}

/* An export has a raw_name in every row, which tells a kernel of this name from a sum. */
static bool is_total(const struct draft *draft)
{
    static const char *const names[] = {"Total", "TOTAL", "Totals", "Grand Total"};

    for (size_t i = 0; i < ARRAY_LEN(names) && !draft_has(draft, FIELD_RAW_NAME); i++)
        if (draft_is(draft, FIELD_NAME, names[i]))
            return true;
    return false;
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
    const struct draft *draft = &sheet->rows.draft;
    size_t cells = sheet->csv.column + 1;
    int rc;

    if (!sheet->surplus && is_header_again(draft))
        return 0; /* or a blank row */
    if (is_total(draft)) {
        if (!sheet->saw_total)
            buf_printf(&reading->notes,
                       "line %" PRIu64 ": skipped this and any other row of totals\n",
                       sheet->csv.row_line);
        sheet->saw_total = true;
        return 0;
    }
    if (cells < sheet->columns_needed && sheet->csv.end == CSV_END_FILE)
        return at_row(sheet, -ENODATA, "the file ends early, inside that row");

    check_encoding(sheet);
    if (sheet->surplus || cells < sheet->columns_needed)
        rc = error_set(reading->error, -EINVAL, "the row has %zu cells and the header %zu%s", cells,
                       sheet->column_count,
                       sheet->surplus ? ": a cell with the delimiter in it needs quotes" : "");
    else if ((rc = clean_numbers(sheet, reading->error)) == 0)
        rc = rows_add(&sheet->rows);
    if (rc != -EINVAL)
        return rc;
    at_row(sheet, rc, reading->error->text);
    return reading_refuse(reading);
}

static int read_csv(struct reading *reading)
{
    struct input *input = &reading->input;
    struct csv_header header = {0};

    csv_header_find(input->at, (size_t)(input->end - input->at), &header);
    input->at += header.offset;
    struct sheet sheet = {
        .csv = csv_start(input, header.delimiter, header.line),
        .style = {.custom = header.delimiter == ';' ? ',' : '.'},
    };
    int rc = rows_open(&sheet.rows, reading);
    if (rc < 0)
        return rc;

    rc = read_header(&sheet);
    if (rc == 0)
        survey(&sheet);
    while (rc == 0 && (rc = read_cells(&sheet, &sheet.csv, reading->error)) > 0)
        rc = use_row(&sheet);
    csv_free(&sheet.csv);
    rows_close(&sheet.rows);
    return rc;
}

const struct format format_csv = {.name = "csv", .recognizes = recognizes, .read = read_csv};
