#include "base/address.h"
#include "base/array.h"
#include "ctl/nodes/hostlist.h"
#include "ctl/output/absence.h"
#include "tests/unit/unit.h"

static void expect(const char *list, const char *expected)
{
    struct dict hosts = DICT_OF(struct address);
    struct buf got = {0};
    struct error error = {0};
    if (hostlist_expand(list, &hosts, &error) < 0)
        fail_msg("%s: %s", list, error.text);
    for (size_t i = 0; i < hosts.count; i++) {
        const struct address *address = dict_value(&hosts, i);
        buf_printf(&got, "%s%s/%u", i ? " " : "", address->host, address->port);
    }
    assert_string_equal(buf_text(&got), expected);
    buf_free(&got);
    dict_free(&hosts);
}

static void ranges_expand_as_slurms_do(void **state)
{
    (void)state;
    expect("gpu[009-011]", "gpu009/15783 gpu010/15783 gpu011/15783");
    expect("n[9-10,007],login:1", "n9/15783 n10/15783 n007/15783 login/1");
    expect("r[1-2]n[3,5].ib:7", "r1n3.ib/7 r1n5.ib/7 r2n3.ib/7 r2n5.ib/7");
    expect("h:[80-81]", "h/80 h/81");
    expect(" a, b\na,,", "a/15783 b/15783");
}

static void brackets_with_colons_are_an_address(void **state)
{
    (void)state;
    expect("[::1],[fe80::1%ib0]:[5-6]", "::1/15783 fe80::1%ib0/5 fe80::1%ib0/6");
}

static void bad_lists_are_refused(void **state)
{
    static const char *const lists[] = {
        ",",
        "gpu[",
        "gpu[]",
        "gpu[1-]",
        "gpu[2-1]",
        "gpu[1,]",
        "gpu[a-b]",
        "gpu[1]]",
        "gpu[[1]]",
        "gpu[1-2-3]",
        "h:0",
        "h:65536",
        "h:",
        ":1",
        "::1",
        "[::1",
        "tls+tcp://h",
        "15783",
        "a;b",
        "n[0-16384]",
        "@",
        "@/",
        "n[1-9999999999]",
        "a[1][1][1][1][1][1][1][1][1]",
        "a[0-999][0-999][0-999]",
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        struct dict hosts = DICT_OF(struct address);
        struct error error = {0};
        if (hostlist_expand(lists[i], &hosts, &error) != -EINVAL || !error.text[0])
            fail_msg("%s was taken", lists[i]);
        dict_free(&hosts);
    }
}

static void missing_nodes_are_told_in_ranges_by_reason(void **state)
{
    static const char *const nodes[] = {"gpu008", "gpu009", "gpu010", "gpu011", "gpu012", "login"};
    struct absences absences = {.asked = 64};
    struct buf words = {0};
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(nodes); i++)
        assert_int_equal(absences_add(&absences, nodes[i], "", i == 3 ? "slow" : "dead"), 0);
    absences_put_words(&words, &absences);
    assert_string_equal(buf_text(&words), "6 of 64 nodes are missing. gpu[008-010], gpu012, "
                                          "login: dead. gpu011: slow.");
    buf_free(&words);
    absences_free(&absences);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_expand_as_slurms_do),
        cmocka_unit_test(brackets_with_colons_are_an_address),
        cmocka_unit_test(bad_lists_are_refused),
        cmocka_unit_test(missing_nodes_are_told_in_ranges_by_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
