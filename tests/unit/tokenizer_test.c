#include "tests/unit/input_fixture.h"

#include "base/array.h"
#include "ctl/import/tokenizer.h"

struct outcome {
    int status;
    struct error error;
    struct buf tokens; /* spelled out, with a space after each */
    struct buf notes;
};

static struct outcome tokenize(const char *json, size_t len)
{
    static const char *const marks[] = {
        [TOKEN_CLOSE] = ")",   [TOKEN_KEY] = "k:",    [TOKEN_OBJECT] = "{",   [TOKEN_ARRAY] = "[",
        [TOKEN_STRING] = "s:", [TOKEN_NUMBER] = "n:", [TOKEN_BOOLEAN] = "b:", [TOKEN_NULL] = "null",
    };
    struct outcome outcome = {0};
    struct tokenizer tokenizer;
    struct input input;

    open_bytes(&input, json, len);
    tokenizer_init(&tokenizer, &input, &outcome.error);
    for (enum token token; (token = tokenizer_next(&tokenizer)) > TOKEN_END;) {
        buf_puts(&outcome.tokens, marks[token]);
        if (strchr(marks[token], ':'))
            buf_put(&outcome.tokens, tokenizer.text, tokenizer.len);
        buf_putc(&outcome.tokens, ' ');
    }
    outcome.status = tokenizer.status;
    tokenizer_report(&tokenizer, &outcome.notes);
    tokenizer_free(&tokenizer);
    input_close(&input);
    return outcome;
}

static void outcome_free(struct outcome *outcome)
{
    buf_free(&outcome->tokens);
    buf_free(&outcome->notes);
}

/* `repair` is a part of the warning, or NULL if there must be none. */
static void expect_tokens(const char *json, const char *tokens, const char *repair)
{
    struct outcome outcome = tokenize(json, strlen(json));
    assert_string_equal(outcome.error.text, "");
    assert_string_equal(buf_text(&outcome.tokens), tokens);
    if (repair)
        assert_non_null(strstr(buf_text(&outcome.notes), repair));
    else
        assert_string_equal(buf_text(&outcome.notes), "");
    outcome_free(&outcome);
}

static void expect_refusal(const char *json, const char *message)
{
    struct outcome outcome = tokenize(json, strlen(json));
    assert_int_equal(outcome.status, -EBADMSG);
    assert_string_equal(outcome.error.text, message);
    outcome_free(&outcome);
}

static const char sample[] = "{\"a\": [1, -2.5e+3, true, null, {}], \"b\\n\" : "
                             "\"x\\u00e9\\ud83d\\ude00\\\"\xe6\xa0\xb8\"\r\n}";
static const char sample_tokens[] = "{ k:a [ n:1 n:-2.5e+3 b:true null { ) ) k:b\n "
                                    "s:x\xc3\xa9\xf0\x9f\x98\x80\"\xe6\xa0\xb8 ) ";

static void valid_json_needs_no_repair(void **state)
{
    (void)state;
    expect_tokens(sample, sample_tokens, NULL);
    expect_tokens("[1,2,\"a\" , \"b\"]\n{}", "[ n:1 n:2 s:a s:b ) { ) ", NULL);
    expect_tokens("[\"C:\\\\temp\\\\\"]", "[ s:C:\\temp\\ ) ", NULL);
}

static void each_repair_is_made_and_named(void **state)
{
    (void)state;
    expect_tokens("{\"a\":3,25,\"b\":[3,25]}", "{ k:a n:3.25 k:b [ n:3 n:25 ) ) ",
                  "line 1, column 6: invalid JSON: read a decimal comma");
    expect_tokens("[\"C:\\Users\\new\\u\\\",1]", "[ s:C:\\Users\\new\\u\\ n:1 ) ",
                  "lone backslash");
    expect_tokens("[\"a\tb\nc\"]", "[ s:a\tb\nc ) ", "control character in a string (and 1 more)");
    expect_tokens("[\"a\xff\"]   ", "[ s:a\xff ) ", "not UTF-8");
    expect_tokens("{\"n\":\"{\"a\": \"b\", \"c\": \"d\"}(1): f\",\"p\":\"\"x\"\"}",
                  "{ k:n s:{\"a\": \"b\", \"c\": \"d\"}(1): f k:p s:\"x\" ) ", "unescaped quotes");
    expect_tokens("[NaN,-inf]", "[ n:NaN n:-inf ) ", "a NaN or an infinity");
    expect_tokens("{\"a\": ,\"b\":}", "{ k:a null k:b null ) ", "missing value");
    expect_tokens("{\"a\":[1,],}", "{ k:a [ n:1 ) ) ", "comma before a closing bracket");
}

static void a_lost_comma_or_quote_is_not_taken_for_a_repair(void **state)
{
    (void)state;
    expect_refusal("{\"a\":\"b\" \"c\":\"d\"}",
                   "line 1, column 10: invalid JSON: expected ',' or '}', found '\"'");
    expect_refusal("{\"a\":\"b\"\"c\":1,\"d\":\"e\"}",
                   "line 1, column 9: invalid JSON: expected ',' or '}', found '\"'");
    expect_refusal("{\"a\":\"b,\"c\":1,\"d\":\"e\"}\n",
                   "line 1, column 10: invalid JSON: expected ',' or '}', found 'c'");
}

static void an_error_has_its_place_and_cause(void **state)
{
    (void)state;
    expect_refusal("[1,\n 2}", "line 2, column 3: invalid JSON: expected ',' or ']', found '}'");
    expect_refusal("{\"a\" 1}", "line 1, column 6: invalid JSON: expected ':', found '1'");
    expect_refusal("{a:1}", "line 1, column 2: invalid JSON: expected a key, found 'a'");
    expect_refusal("[1.2.3]", "line 1, column 2: invalid JSON: expected a value, found '1'");
    expect_refusal("[\x01]",
                   "line 1, column 2: invalid JSON: expected a value, found the byte 0x01");

    struct buf json = {0};
    buf_putc(&json, '[');
    put_repeated(&json, "1,\n", 1000000);
    put_repeated(&json, "22,", 1000000);
    buf_putc(&json, '?');
    expect_refusal(buf_text(&json),
                   "line 1000001, column 3000001: invalid JSON: expected a value, found '?'");
    buf_free(&json);
}

static void a_cut_anywhere_is_an_early_end(void **state)
{
    (void)state;
    for (size_t len = 1; len < strlen(sample); len++) {
        struct outcome outcome = tokenize(sample, len);
        assert_int_equal(outcome.status, -ENODATA);
        outcome_free(&outcome);
    }
}

static void tokens_are_whole_wherever_the_window_ends(void **state)
{
    (void)state;
    struct buf json = {0};
    struct buf tokens = {0};
    for (size_t i = 0; i < 50000; i++) {
        put_repeated(&json, " ", i % 7);
        buf_puts(&json, sample);
        buf_puts(&tokens, sample_tokens);
    }
    put_repeated(&json, " ", 300000);
    expect_tokens(buf_text(&json), buf_text(&tokens), NULL);
    buf_free(&json);
    buf_free(&tokens);
}

static struct outcome tokenize_huge_string(const char *tail)
{
    struct buf json = {0};
    buf_puts(&json, "\"");
    put_repeated(&json, "abcdef\\u00e9\\ud83d\\ude00\xe6\xa0\xb8", 150000);
    buf_printf(&json, "%s\"", tail);
    struct outcome outcome = tokenize(json.data, json.len);
    assert_int_equal(outcome.status, 0);
    assert_int_equal(outcome.notes.len, 0);
    buf_free(&json);
    return outcome;
}

static void huge_strings_are_cut_and_stay_distinct(void **state)
{
    (void)state;
    struct outcome outcomes[] = {tokenize_huge_string("a"), tokenize_huge_string("\\u0061"),
                                 tokenize_huge_string("b")};
    size_t len = outcomes[0].tokens.len;

    assert_in_range(len, CLIP_MAX, CLIP_MAX + 32);
    assert_memory_equal(outcomes[0].tokens.data, outcomes[1].tokens.data, len);
    assert_memory_not_equal(outcomes[0].tokens.data, outcomes[2].tokens.data, len);
    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
        outcome_free(&outcomes[i]);
}

static void depth_and_numbers_have_limits(void **state)
{
    (void)state;
    struct buf json = {0};
    put_repeated(&json, "[", 100000);
    expect_refusal(buf_text(&json), "line 1, column 4097: the JSON is nested more than 4,096 deep");
    buf_clear(&json);
    put_repeated(&json, "7", 2000000);
    expect_refusal(buf_text(&json),
                   "line 1, column 1: a number or word is longer than 4,095 bytes");
    buf_free(&json);
}

static void utf16_is_read_in_both_orders(void **state)
{
    (void)state;
    static const char little[] = "\xff\xfe[\0\"\0\xe9\0\x3d\xd8\0\xde\"\0]\0";
    static const char big_without_mark[] = "\0[\0\"\0\xe9\xd8\x3d\xde\0\0\"\0]";
    struct outcome outcomes[] = {tokenize(little, sizeof(little) - 1),
                                 tokenize(big_without_mark, sizeof(big_without_mark) - 1)};

    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++) {
        assert_string_equal(buf_text(&outcomes[i].tokens), "[ s:\xc3\xa9\xf0\x9f\x98\x80 ) ");
        outcome_free(&outcomes[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_json_needs_no_repair),
        cmocka_unit_test(each_repair_is_made_and_named),
        cmocka_unit_test(a_lost_comma_or_quote_is_not_taken_for_a_repair),
        cmocka_unit_test(an_error_has_its_place_and_cause),
        cmocka_unit_test(a_cut_anywhere_is_an_early_end),
        cmocka_unit_test(tokens_are_whole_wherever_the_window_ends),
        cmocka_unit_test(huge_strings_are_cut_and_stay_distinct),
        cmocka_unit_test(depth_and_numbers_have_limits),
        cmocka_unit_test(utf16_is_read_in_both_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
