#include <stdlib.h>

#include "ctl/nodes/hold.h"
#include "tests/unit/unit.h"

enum {
    PAGES = 40,
    MEMORY = 20000,
};

/* Even ones have rows, and odd ones text. */
static void make_reply(struct buf *reply, size_t number)
{
    buf_clear(reply);
    buf_printf(reply, "{\"number\":%zu%s}\n", number, number % 2 ? "" : ",\"rows\":[]");
    for (size_t i = 0; number % 2 && i < 50 * number; i++)
        buf_putc(reply, (char)(i * number));
}

static int add_reply(struct held *held, struct hold *hold, size_t number, struct error *error)
{
    struct buf reply = {0};
    struct page page;
    make_reply(&reply, number);
    assert_true(page_parse(&page, reply.data, reply.len));
    int rc = held_add(held, hold, &page, reply.data, reply.len, error);
    json_decref(page.head);
    buf_free(&reply);
    return rc;
}

static void pages_come_back_alike_from_memory_and_from_the_file(void **state)
{
    struct hold hold;
    struct held held[2] = {0};
    struct buf reply = {0};
    struct buf scratch = {0};
    struct error error;
    (void)state;
    hold_init(&hold, MEMORY);
    for (size_t i = 0; i < PAGES; i++)
        assert_int_equal(add_reply(&held[i / 2 % 2], &hold, i, &error), 0);
    assert_true(hold.file_len > 0);

    for (size_t i = 0; i < PAGES; i++) {
        size_t index = i / 4 * 2 + i % 2;
        struct page page;
        struct page expected;
        make_reply(&reply, i);
        assert_true(page_parse(&expected, reply.data, reply.len));
        assert_int_equal(held_read(&held[i / 2 % 2], &hold, index, &scratch, &page, &error), 0);
        assert_true(json_equal(page.head, expected.head));
        assert_true(i % 2 == 0 || json_equal(held_head(&held[i / 2 % 2], index), page.head));
        assert_int_equal(page.text_len, expected.text_len);
        assert_memory_equal(page.text, expected.text, page.text_len);
        json_decref(page.head);
        json_decref(expected.head);
    }
    held_free(&held[0], &hold);
    held_free(&held[1], &hold);
    assert_int_equal(hold.room, MEMORY);
    hold_destroy(&hold);
    buf_free(&reply);
    buf_free(&scratch);
}

static void a_folder_that_is_gone_is_named(void **state)
{
    struct hold hold;
    struct held held = {0};
    struct error error;
    (void)state;
    setenv("TMPDIR", "/nonexistent", 1);
    hold_init(&hold, 0);
    assert_int_equal(add_reply(&held, &hold, 1, &error), -EIO);
    assert_non_null(strstr(error.text, "/nonexistent"));
    held_free(&held, &hold);
    hold_destroy(&hold);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_come_back_alike_from_memory_and_from_the_file),
        cmocka_unit_test(a_folder_that_is_gone_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
