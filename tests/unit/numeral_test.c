#include "ctl/import/numeral.h"
#include "tests/unit/unit.h"

static const struct numeral_style commas = {.custom = '.'};
static const struct numeral_style semicolons = {.custom = ','};

static void expect(struct numeral_style style, enum field_kind kind, const char *text,
                   const char *expected)
{
    static const char *const words[] = {
        [NUMERAL_BLANK] = "blank", [NUMERAL_OTHER] = "other", [NUMERAL_AMBIGUOUS] = "ambiguous"};
    char plain[NUMERAL_SIZE];
    enum numeral_result result = numeral_read(&style, kind, text, plain);
    assert_string_equal(result == NUMERAL_PLAIN ? plain : words[result], expected);
}

static void most_numerals_show_their_mark(void **state)
{
    (void)state;
    expect(commas, KIND_REAL, "1,234.5", "1234.5");
    expect(commas, KIND_REAL, "1.234,5", "1234.5");
    expect(commas, KIND_REAL, "0,125", "0.125");
    expect(semicolons, KIND_REAL, "1234.500", "1234.500");
    expect(semicolons, KIND_REAL, "1\u202f234,5", "1234.5");
    expect(semicolons, KIND_REAL, "1,5E-03", "1.5E-03");
    expect(semicolons, KIND_INTEGER, "1.000.000", "1000000");
    expect(commas, KIND_INTEGER, "12,34,567", "1234567");
    expect(commas, KIND_INTEGER, "49'152", "49152");
    expect(semicolons, KIND_INTEGER, "49,152", "49152");
    expect(commas, KIND_INTEGER, "=\"1766650000000000001\"", "1766650000000000001");
    expect(semicolons, KIND_FRACTION, "62,5 %", "62.5e-2");
    expect(semicolons, KIND_FRACTION, "1.000", "1.000");
}

static void custom_decides_only_what_is_usual(void **state)
{
    (void)state;
    expect(commas, KIND_REAL, "1.500", "1.500");
    expect(semicolons, KIND_REAL, "1,500", "1.500");
    expect(commas, KIND_INTEGER, "1,000", "1000");
    expect(semicolons, KIND_INTEGER, "1.000", "1000");
    expect(commas, KIND_REAL, "1,500", "ambiguous");
    expect(semicolons, KIND_REAL, "1.500", "ambiguous");
    expect(commas, KIND_INTEGER, "1.000", "ambiguous");
}

static void other_numbers_of_the_file_decide_first(void **state)
{
    (void)state;
    struct numeral_style style = semicolons;
    char plain[NUMERAL_SIZE];

    numeral_read(&style, KIND_REAL, "0.5", plain);
    expect(style, KIND_REAL, "1.500", "1.500");
    expect(style, KIND_REAL, "1,500", "1500");
    numeral_read(&style, KIND_REAL, "0,5", plain);
    expect(style, KIND_REAL, "1,500", "ambiguous");
}

static void words_and_misplaced_separators_are_no_numbers(void **state)
{
    (void)state;
    expect(commas, KIND_REAL, "N/A", "blank");
    expect(commas, KIND_REAL, "NaN", "other");
    expect(commas, KIND_REAL, "3 ms", "other");
    expect(commas, KIND_REAL, "50%", "other");
    expect(commas, KIND_INTEGER, "4,1,1", "other");
    expect(commas, KIND_INTEGER, "12 34", "other");
    expect(commas, KIND_REAL, "25.12.2026", "other");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_numerals_show_their_mark),
        cmocka_unit_test(custom_decides_only_what_is_usual),
        cmocka_unit_test(other_numbers_of_the_file_decide_first),
        cmocka_unit_test(words_and_misplaced_separators_are_no_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
