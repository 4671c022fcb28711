#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse.h"
#include "tests/tools/puppet/puppet.h"

struct kstat_client *client;
static struct kstat_client *other_client;

void give_up(const char *condition)
{
    fprintf(stderr, "puppet: not so: %s\n", condition);
    _exit(1);
}

static int64_t open_import(int64_t id)
{
    struct kstat_import import = KSTAT_IMPORT_INIT;
    memcpy(import.id, &id, sizeof(id));
    import.pid = 4242;
    import.command = "train.py";
    import.host = "elsewhere";
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.import = &import;
    options.buffer_bytes = 1;
    return kstat_open(&client, &options);
}

static int64_t open_client(void)
{
    return kstat_open(&client, NULL);
}

static int64_t close_client(void)
{
    kstat_close(client);
    client = NULL;
    return 0;
}

static int64_t switch_clients(void)
{
    struct kstat_client *present = client;
    client = other_client;
    other_client = present;
    return 0;
}

static int64_t disable(void)
{
    return kstat_disable(client);
}

static int64_t enable(void)
{
    return kstat_enable(client);
}

static int64_t exit_now(void)
{
    exit(0);
}

static int64_t open_with_options(int64_t rank, int64_t buffer_bytes)
{
    struct kstat_options options = KSTAT_OPTIONS_INIT;
    options.job = "from-options";
    options.source = "puppet";
    options.rank = (int32_t)rank;
    options.buffer_bytes = (size_t)buffer_bytes;
    return kstat_open(&client, &options);
}

static int64_t flush(int64_t timeout_ms)
{
    return kstat_flush(client, (int)timeout_ms);
}

static int64_t toggle(int64_t times)
{
    for (int64_t i = 0; i < times; i++)
        require(kstat_disable(client) == 0 && kstat_enable(client) == 0);
    return 0;
}

static const struct {
    const char *name;
    command0 *none; /* by how many numbers it takes */
    command1 *one;
    command2 *two;
} commands[] = {
    {"open", .none = open_client},
    {"open-import", .one = open_import},
    {"close", .none = close_client},
    {"switch", .none = switch_clients},
    {"disable", .none = disable},
    {"enable", .none = enable},
    {"exit", .none = exit_now},
    {"open-with-options", .two = open_with_options},
    {"flush", .one = flush},
    {"toggle", .one = toggle},
    {"record", .one = record},
    {"threads", .two = record_in_threads},
    {"passing-threads", .two = record_in_passing_threads},
    {"new-shapes", .one = record_new_shapes},
    {"start-background", .one = start_background},
    {"stop-background", .none = stop_background},
    {"long-names", .one = record_long_names},
    {"system-calls", .two = count_system_calls},
    {"fork", .none = fork_and_hand_over},
    {"fork-exec", .none = fork_and_exec},
    {"fork-many", .two = fork_many},
    {"end-main-thread", .none = end_main_thread},
    {"reuse-descriptors", .none = reuse_descriptors},
    {"disturbed", .none = count_disturbed},
    {"thread-count", .none = count_threads},
    {"socket-count", .none = count_sockets},
    {"resident-kib", .none = resident_kib},
    {"heap-kib", .none = heap_kib},
};

/* Words that ask for one number. */
static int64_t look_up(const char *word)
{
    struct kstat_counters counters = KSTAT_COUNTERS_INIT;
    require(!client || kstat_get_counters(client, &counters) == 0);
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {
        {"pid", getpid()},
        {"accepted", tally.accepted},
        {"accepted-ns", tally.total_ns},
        {"turned-away", tally.dropped},
        {"recorded", (int64_t)counters.recorded},
        {"stored", (int64_t)counters.stored},
        {"already-stored", (int64_t)counters.already_stored},
        {"dropped", (int64_t)counters.dropped},
        {"connections", (int64_t)counters.connections},
    };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (strcmp(word, numbers[i].name) == 0)
            return numbers[i].value;
    give_up("the command is known");
}

static int64_t obey(const char *word, int64_t first, int64_t second)
{
    for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
        if (strcmp(word, commands[i].name) != 0)
            continue;
        if (commands[i].none)
            return commands[i].none();
        return commands[i].one ? commands[i].one(first) : commands[i].two(first, second);
    }
    return look_up(word);
}

static int64_t next_number(void)
{
    const char *text = strtok(NULL, " \n");
    int64_t number = 0;
    require(!text || parse_i64(text, &number) == 0);
    return number;
}

int main(void)
{
    /* Unbuffered, so that a forked child can take over the conversation. */
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (char line[128]; fgets(line, sizeof(line), stdin);) {
        const char *word = strtok(line, " \n");
        require(word);
        int64_t first = next_number();
        int64_t answer = obey(word, first, next_number());
        if (answer < 0)
            puts(strerrorname_np((int)-answer));
        else
            printf("%" PRId64 "\n", answer);
    }
    return 0;
}
