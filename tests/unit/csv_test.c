#include "tests/unit/input_fixture.h"

#include <inttypes.h>

#include "ctl/import/csv.h"
#include "ctl/import/csv_header.h"
#include "ctl/import/field.h"

/* Spells each row as its line and its cells in <>, and ends with the error if there is one. */
static void expect_cells(const char *text, char delimiter, const char *expected)
{
    struct input input;
    struct error error;
    struct buf cells = {0};
    int rc;

    open_bytes(&input, text, strlen(text));
    struct csv csv = csv_start(&input, delimiter, 1);
    while ((rc = csv_next(&csv, &error)) > 0) {
        if (csv.column == 0)
            buf_printf(&cells, "%" PRIu64, csv.row_line);
        buf_printf(&cells, "<%s>", csv.text);
    }
    if (rc < 0)
        buf_puts(&cells, error.text);
    assert_string_equal(buf_text(&cells), expected);
    buf_free(&cells);
    csv_free(&csv);
    input_close(&input);
}

static void quotes_protect_delimiters_line_ends_and_spaces(void **state)
{
    (void)state;
    expect_cells("\"a,b\",\"say \"\"hi\"\"\",\" x\r\ny \"\r\nnext,\"\"\r\n", ',',
                 "1<a,b><say \"hi\">< x\r\ny >3<next><>");
    expect_cells(" a , \"b\" ,5\" disk", ',', "1<a><b><5\" disk>");
}

static void every_line_end_and_delimiter_is_read(void **state)
{
    (void)state;
    expect_cells("a;1,5\rb;\n\nc;", ';', "1<a><1,5>2<b><>3<>4<c><>");
    expect_cells("\xef\xbb\xbf\ta\t\tb \n", '\t', "1<><a><><b>");
}

static void bad_quotes_are_refused_with_their_line(void **state)
{
    (void)state;
    expect_cells("a\n\"b\nc", ',',
                 "1<a>line 2: the file ends early, inside the quotes that open there");
    expect_cells("a,\"b\"c", ',',
                 "1<a>line 1: cell 2 has text after its closing quote; a quote inside a cell is "
                 "written twice");
}

static void cells_are_whole_wherever_the_window_ends(void **state)
{
    (void)state;
    struct buf text = {0};
    struct buf expected = {0};

    /* Rows of 11 bytes meet the end of a window at each of their bytes. */
    for (unsigned row = 1; row <= 250000; row++) {
        buf_puts(&text, "\"a\"\"b\",cd\r\n");
        buf_printf(&expected, "%u<a\"b><cd>", row);
    }
    expect_cells(buf_text(&text), ',', buf_text(&expected));
    buf_free(&text);
    buf_free(&expected);
}

static const struct csv_marks marks = {.all = CSV_NAMES("kernel_name"), .any = field_distinctive};

static void the_header_is_found_below_titles(void **state)
{
    (void)state;
    static const char text[] = "sep=;\r\nBy kernel_name, 2026\r\n\"Elapsed (ms)\";Kernel Name\r\n";
    struct csv_header header;

    assert_true(csv_header_find(text, strlen(text), &marks, &header));
    assert_int_equal(header.line, 3);
    assert_int_equal(header.delimiter, ';');
    assert_int_equal(header.offset, strchr(text, '"') - text);
}

static void the_table_of_another_profiler_is_not_ours(void **state)
{
    (void)state;
    static const char text[] = "Kernel_Name,Start_Timestamp,Grid_Size_X\nk,1,64\n";
    struct csv_header header;
    assert_false(csv_header_find(text, strlen(text), &marks, &header));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_protect_delimiters_line_ends_and_spaces),
        cmocka_unit_test(every_line_end_and_delimiter_is_read),
        cmocka_unit_test(bad_quotes_are_refused_with_their_line),
        cmocka_unit_test(cells_are_whole_wherever_the_window_ends),
        cmocka_unit_test(the_header_is_found_below_titles),
        cmocka_unit_test(the_table_of_another_profiler_is_not_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
