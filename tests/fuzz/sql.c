/* The bytes choose a statement from a grammar, since changes to its text rarely leave one that
 * compiles. Its condition is asked twice: as it is, and inside CASE, where no view hears of it and
 * so none narrows its scan. Both must select the same rows. */
#include "base/array.h"
#include "base/random.h"
#include "daemon/sql/heap.h"
#include "daemon/store/upkeep.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/node.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define WHOSE "a.process_id", "a.rank", "a.job", "a.pid", "a.uid"

enum {
    DEPTH_MAX = 4,
    FAVOURITES = 3, /* no list is shorter */
};

struct source {
    const char *from;
    const char *const *columns; /* the first one tells rows apart */
};

static const struct source sources[] = {
    {"launches a", WORDS("a.start_ns", WHOSE, "a.gpu_id", "a.gpu_index", "a.end_ns", "a.stream",
                         "a.kernel_name", "a.theoretical_occupancy")},
    {"timeline a", WORDS("a.start_ns", "a.rank", "a.job", "a.gpu_index", "a.time", "a.grid")},
    {"minutes a", WORDS("a.total_ns", "a.minute_ns", WHOSE, "a.gpu_id", "a.shape_id", "a.p99_ns")},
    {"processes a", WORDS(WHOSE, "a.state", "a.host", "a.imported", "a.first_ns", "a.dropped")},
    {"gpus a", WORDS("a.total_ns", "a.gpu_id", "a.gpu_uuid", "a.sm_count", "a.node_index")},
    {"kernels a", WORDS("a.kernel_id", "a.uid", "a.name", "a.p50_ns")},
    {"shapes a", WORDS("a.shape_id", "a.kernel_id", "a.grid_x", "a.folded", "a.kernel_name")},
    {"holes a", WORDS("a.first_ns", WHOSE, "a.cause", "a.last_ns")},
    {"processes b, launches a", WORDS("a.start_ns", WHOSE, "b.process_id", "b.job", "b.first_ns")},
    {"gpus b LEFT JOIN launches a USING (gpu_id)",
     WORDS("a.start_ns", WHOSE, "a.gpu_id", "b.gpu_id", "b.end_ns")},
    {"minutes a JOIN shapes b USING (shape_id)",
     WORDS("a.total_ns", "a.minute_ns", WHOSE, "b.shape_id", "b.kernel_id")},
};

/* In these, @ is a column, $ a value, ? a condition, ~ a comparison and # a time. */
static const char *const *const conditions =
    WORDS("@ ~ $", "$ ~ @", "@ ~ @", "@ BETWEEN $ AND $", "@ IN ($, $, $)", "@ NOT IN ($, $)",
          "(? AND ?)", "(? OR ?)", "(? OR ? OR ?)", "NOT (?)", "@ COLLATE NOCASE ~ $", "@ LIKE $",
          "@ GLOB $", "(@, @) ~ ($, $)", "@ IN (SELECT job FROM processes)",
          "@ IN (SELECT rank FROM processes)", "@ IN (SELECT first_ns FROM shapes)");

static const char *const *const values = WORDS(
    "1", "#", "'#'", "0", "2", "#.0", "NULL", "1.5", "-1", "'1'", "' 2 '", "'01'", "'train'",
    "'TRAIN'", "'%'", "''", "x'31'", "9e999", "-9e999", "9223372036854775807",
    "-9223372036854775808", "@", "($ + $)", "($ || $)", "CAST($ AS TEXT)", "CAST($ AS INTEGER)",
    "CAST($ AS REAL)", "CAST($ AS BLOB)", "trim($, $)", "instr($, $)", "replace($, $, $)",
    "printf('%5.2s', $)", "(SELECT max(start_ns) FROM launches WHERE rank ~ 1)");

static const char *const *const comparisons = WORDS("=", "<=", ">=", "<", ">", "!=", "IS");

struct grammar {
    const uint8_t *data;
    size_t len;
    const struct source *source;
    struct buf text;
};

static size_t choose(struct grammar *grammar, size_t count)
{
    if (grammar->len == 0)
        return 0;
    grammar->len--;
    return *grammar->data++ % count;
}

/* Half of the choices are among the first few words, which are those that narrow a scan. */
static const char *choose_word(struct grammar *grammar, const char *const *words)
{
    size_t count = 1;
    while (words[count])
        count++;
    return words[choose(grammar, choose(grammar, 2) ? count : FAVOURITES)];
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it */
static void expand(struct grammar *grammar, const char *pattern, int depth)
{
    for (const char *at = pattern; *at; at++) {
        const char *const *words = *at == '?' ? conditions : *at == '$' ? values : NULL;
        if (words)
            expand(grammar, depth < DEPTH_MAX ? choose_word(grammar, words) : words[0], depth + 1);
        else if (*at == '@')
            buf_puts(&grammar->text, choose_word(grammar, grammar->source->columns));
        else if (*at == '~')
            buf_puts(&grammar->text, choose_word(grammar, comparisons));
        else if (*at == '#')
            buf_put_i64(&grammar->text, BASE_NS + (int64_t)choose(grammar, 9) * 20 * NS_PER_SECOND +
                                            (int64_t)choose(grammar, 3) - 1);
        else
            buf_putc(&grammar->text, *at);
    }
}

/* Returns NULL if the statement fails. */
static json_t *ask(struct grammar *grammar, const char *before, const char *after)
{
    struct buf statement = {0};
    struct buf pages = {0};
    json_t *rows = NULL;

    buf_printf(&statement, "SELECT count(*), total(%s %% 1000003) FROM %s WHERE %s %s %s",
               grammar->source->columns[0], grammar->source->from, before, buf_text(&grammar->text),
               after);
    if (node_ask(json_pack("{s:s, s:s}", "op", "sql", "statement", buf_text(&statement)), 0,
                 &pages) == 0) {
        json_t *head = json_loadb(pages.data, pages.len, JSON_DISABLE_EOF_CHECK, NULL);
        rows = json_incref(json_object_get(head, "rows"));
        assert_int_equal(json_array_size(rows), 1);
        json_decref(head);
    }
    buf_free(&statement);
    buf_free(&pages);
    return rows;
}

void fuzz_one(const uint8_t *data, size_t len)
{
    struct grammar grammar = {.data = data, .len = len};
    grammar.source = &sources[choose(&grammar, ARRAY_LEN(sources))];
    expand(&grammar, "?", 0);

    json_t *narrowed = ask(&grammar, "", "");
    json_t *plain = ask(&grammar, "CASE WHEN", "THEN 1 END");
    if (!json_equal(narrowed, plain))
        fail_msg("FROM %s WHERE %s: %s against %s", grammar.source->from, buf_text(&grammar.text),
                 narrowed ? json_dumps(narrowed, 0) : "failure",
                 plain ? json_dumps(plain, 0) : "failure");
    json_decref(narrowed);
    json_decref(plain);
    buf_free(&grammar.text);
}

/* Launches lie on the times that # stands for, and each is there twice. */
static void send_launches(struct rig *rig, int sender, int first_step)
{
    struct launch launches[8];
    for (size_t i = 0; i < ARRAY_LEN(launches); i++) {
        int step = first_step + (int)i / 2;
        launches[i] = plain_launch(BASE_NS + step * (20 * NS_PER_SECOND), 100 * step + sender);
        launches[i].shape = 1 + (uint32_t)(step + sender) % SHAPES;
        launches[i].gpu = (uint16_t)((step + sender) % (GPUS + 1));
    }
    rig_send(rig, sender, launches, ARRAY_LEN(launches), ARRAY_LEN(launches));
}

void fuzz_start(void)
{
    static const char *const renames[] = {"UPDATE processes SET job = '1' WHERE rank = 0",
                                          "UPDATE processes SET job = '01' WHERE rank = 1",
                                          "UPDATE processes SET job = 'train' WHERE rank = 2"};
    struct hole hole = {BASE_NS, BASE_NS + NS_PER_SECOND, 3, HOLE_BUFFER_FULL};
    struct buf seed = {0};

    sql_heap_install();
    struct rig *rig = node_open();
    for (int sender = 0; sender < SENDERS; sender++)
        send_launches(rig, sender, sender);
    rig_roll_up(rig, UPKEEP_EVERYTHING);
    send_launches(rig, 0, 4);
    rig_begin(rig, 1, rig->positions[1]);
    assert_true(wire_put(&rig->batch, &(struct wire_record){WIRE_HOLE, .hole = {1, hole}}));
    assert_int_equal(rig_apply(rig, 1, rig->uids[1]), 0);
    for (size_t i = 0; i < ARRAY_LEN(renames); i++)
        rig_execute(rig, renames[i]);

    /* SQLite's own code is not instrumented, so long seeds do what coverage cannot. */
    uint64_t random = 1;
    for (int i = 0; i < 400; i++) {
        for (int j = 0; j < 48; j++)
            buf_putc(&seed, (char)random_below(&random, 256));
        fuzz_seed(&seed);
    }
}
