#include <jansson.h>

#include "base/array.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/unit/unit.h"

typedef void put_fn(struct buf *out, const char *text, size_t len);

static void assert_spelled(put_fn *put, const char *text, const char *expected)
{
    struct buf out = {0};
    put(&out, text, strlen(text));
    assert_string_equal(buf_text(&out), expected);
    buf_free(&out);
}

/* Calls `check` with how `put` spells a text, and with the text as it is repaired. */
typedef void check_fn(const char *spelled, const char *repaired);

static void check_text(put_fn *put, check_fn *check, const char *text, size_t len)
{
    struct buf spelled = {0};
    struct buf repaired = {0};
    put(&spelled, text, len);
    text_put_repaired(&repaired, text, len);
    assert_int_equal(strlen(buf_text(&spelled)), spelled.len);
    check(buf_text(&spelled), buf_text(&repaired));
    buf_free(&spelled);
    buf_free(&repaired);
}

/* Every text of up to two bytes, then longer ones of random bytes and troublesome pieces. */
static void check_arbitrary_texts(put_fn *put, check_fn *check)
{
    static const char *const pieces[] = {
        "\"", "\\", ",", "\r\n", "'", "\x1b[2J", "\xc2\x9b", "\xe2\x80", "\xae", "\xf0\x9f\x98\x80",
    };
    check_text(put, check, "", 0);
    for (unsigned i = 0; i <= UINT16_MAX; i++) {
        const char pair[2] = {(char)i, (char)(i >> 8)};
        check_text(put, check, pair, 2);
        if (i <= UINT8_MAX)
            check_text(put, check, pair, 1);
    }

    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        struct buf text = {0};
        while (text.len < 3 || random_below(&seed, 8)) {
            if (random_below(&seed, 3))
                buf_puts(&text, pieces[random_below(&seed, ARRAY_LEN(pieces))]);
            else
                buf_putc(&text, (char)random_next(&seed));
        }
        check_text(put, check, text.data, text.len);
        buf_free(&text);
    }
}

static void check_json(const char *spelled, const char *repaired)
{
    json_t *string = json_loads(spelled, JSON_DECODE_ANY, NULL);
    assert_true(json_is_string(string));
    assert_string_equal(json_string_value(string), repaired);
    json_decref(string);
}

/* Reads the cell as RFC 4180 says, and takes one leading ' off. */
static void check_csv(const char *spelled, const char *repaired)
{
    struct buf cell = {0};
    if (spelled[0] == '"') {
        const char *at = spelled + 1;
        for (; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
            buf_putc(&cell, *at);
        assert_string_equal(at, "\"");
    } else {
        assert_null(strpbrk(spelled, ",\"\r\n"));
        buf_puts(&cell, spelled);
    }
    const char *text = buf_text(&cell);
    assert_int_equal(strspn(text, "=+-@"), 0);
    assert_string_equal(text + (text[0] == '\''), repaired);
    buf_free(&cell);
}

static void check_printable(const char *spelled, const char *repaired)
{
    (void)repaired;
    json_t *if_utf8 = json_string(spelled);
    assert_non_null(if_utf8);
    json_decref(if_utf8);

    for (const uint8_t *at = (const uint8_t *)spelled; *at; at++) {
        assert_true(at[0] >= 0x20 && at[0] != 0x7f);
        assert_false(at[0] == 0xc2 && at[1] < 0xa0);
        assert_false(at[0] == 0xe2 && at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae);
    }
}

static void any_bytes_give_json_that_reads_back(void **state)
{
    (void)state;
    check_arbitrary_texts(text_put_json, check_json);
}

static void any_bytes_give_a_csv_cell_that_reads_back_and_is_no_formula(void **state)
{
    (void)state;
    check_arbitrary_texts(text_put_csv, check_csv);
}

static void any_bytes_give_a_line_that_cannot_steer_a_terminal(void **state)
{
    (void)state;
    check_arbitrary_texts(text_put_printable, check_printable);
}

static void characters_decode_up_to_the_limits_of_each_length(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t code_point;
    } cases[] = {
        {"\x7f", 0x7f},
        {"\xc2\x80", 0x80},
        {"\xdf\xbf", 0x7ff},
        {"\xe0\xa0\x80", 0x800},
        {"\xed\x9f\xbf", 0xd7ff},
        {"\xee\x80\x80", 0xe000},
        {"\xf0\x90\x80\x80", 0x10000},
        {"\xf4\x8f\xbf\xbf", 0x10ffff},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        size_t len = strlen(cases[i].text);
        uint32_t code_point = 0;
        assert_int_equal(text_decode(cases[i].text, len - 1, &code_point), 0);
        assert_int_equal(text_decode(cases[i].text, len, &code_point), len);
        assert_int_equal(code_point, cases[i].code_point);
        assert_spelled(text_put_repaired, cases[i].text, cases[i].text);
    }
}

static void overlong_forms_surrogates_and_stray_bytes_are_spelled_out(void **state)
{
    (void)state;
    assert_spelled(text_put_repaired, "\xc1\xbf", "\\xc1\\xbf");
    assert_spelled(text_put_repaired, "\xe0\x9f\xbf", "\\xe0\\x9f\\xbf");
    assert_spelled(text_put_repaired, "\xed\xa0\x80", "\\xed\\xa0\\x80");
    assert_spelled(text_put_repaired, "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
    assert_spelled(text_put_repaired, "k\xffz\xe2\x82", "k\\xffz\\xe2\\x82");
}

static void each_format_has_its_own_spelling(void **state)
{
    (void)state;
    assert_spelled(text_put_json, "a\"\\\n\x01\xff", "\"a\\\"\\\\\\n\\u0001\\\\xff\"");
    assert_spelled(text_put_csv, "plain<int>", "plain<int>");
    assert_spelled(text_put_csv, "f(\"a\", b)", "\"f(\"\"a\"\", b)\"");
    assert_spelled(text_put_csv, "=1;2", "\"'=1;2\"");
    assert_spelled(text_put_csv, "padded ", "\"padded \"");
    assert_spelled(text_put_printable, "\x1b[0m\t\xc2\x9b\xc3\xa9", "\\x1b[0m\\t\\u009b\xc3\xa9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_give_json_that_reads_back),
        cmocka_unit_test(any_bytes_give_a_csv_cell_that_reads_back_and_is_no_formula),
        cmocka_unit_test(any_bytes_give_a_line_that_cannot_steer_a_terminal),
        cmocka_unit_test(characters_decode_up_to_the_limits_of_each_length),
        cmocka_unit_test(overlong_forms_surrogates_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(each_format_has_its_own_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
