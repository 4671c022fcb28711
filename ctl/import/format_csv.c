/* kstat's CSV export, also after a spreadsheet has saved it. */
#include "ctl/import/sheet.h"

static const struct csv_marks marks = {.all = CSV_NAMES("kernel_name"), .any = field_distinctive};

static bool recognizes(const char *head, size_t len)
{
    return sheet_recognizes(head, len, &marks);
}

static int read_csv(struct reading *reading)
{
    static const struct sheet_dialect own = {0};
    const struct input *input = &reading->input;
    struct csv_header header;

    csv_header_find(input->at, (size_t)(input->end - input->at), &marks, &header);
    return sheet_read(reading, &header, &own, NULL);
}

const struct format format_csv = {.name = "csv", .recognizes = recognizes, .read = read_csv};
