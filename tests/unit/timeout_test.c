#include <stdlib.h>

#include "base/clock.h"
#include "ctl/arguments.h"
#include "tests/unit/unit.h"

#define TIMEOUT_S(...) timeout_s((char *[]){"kstatctl", __VA_ARGS__, NULL})

static int64_t timeout_s(char **argv)
{
    int argc = 0;
    while (argv[argc])
        argc++;
    const struct command *command;
    struct options options = options_default(0);
    struct error error;
    assert_int_equal(arguments_parse(argc, argv, &command, &options, &error), 0);
    dict_free(&options.service.nodes);
    return options.service.timeout_ns / NS_PER_SECOND;
}

static void nodes_are_waited_for_beyond_the_time_limit_of_a_statement(void **state)
{
    (void)state;
    setenv("KSTAT_TLS_CERT", "crt", 1);
    setenv("KSTAT_TLS_KEY", "key", 1);
    setenv("KSTAT_TLS_CA", "ca", 1);

    assert_int_equal(TIMEOUT_S("kernels", "--nodes=localhost"), 30);
    assert_int_equal(TIMEOUT_S("sql", "--nodes=localhost"), 60);
    assert_int_equal(TIMEOUT_S("sql", "--nodes=localhost", "--time-limit=5m"), 330);
    assert_int_equal(TIMEOUT_S("sql", "--nodes=localhost", "--time-limit=5m", "--timeout=9s"), 9);
    assert_int_equal(TIMEOUT_S("sql", "--time-limit=5m"), 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_are_waited_for_beyond_the_time_limit_of_a_statement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
