/* The check divergent_barrier on hand-written PTX. tests/cli/ptx_barriers.bats has compilers'. */
#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "gpu/ptx/checks.h"
#include "gpu/ptx/parse.h"
#include "tests/unit/unit.h"

/* Lines 1 to 3. %t is the thread, %n an argument and %out the thread's place in an array. */
#define HEAD ".version 8.0\n.target sm_90\n.address_size 64 .shared .b32 s[1024]; "
#define KERNEL_WITH(directives)                                                                    \
    ".entry k(.param .u64 o, .param .u32 n) " directives " { .reg .pred %p, %q; "                  \
    ".reg .b32 %t, %n, %a, %b; .reg .b64 %out, %d; .reg .f32 %f; mov.u32 %t, %tid.x; "             \
    "ld.param.u32 %n, [n]; ld.param.u64 %out, [o]; mad.wide.u32 %out, %t, 4, %out;\n"
#define KERNEL HEAD KERNEL_WITH("")
#define WORK "st.global.u32 [%out], %t; ret; }"
#define SKIP_UNLESS_P "@!%p bra past;\nbar.sync 0;\npast: " WORK

enum {
    SILENT = -1,
};

struct result {
    int rc;
    int severity;
    int32_t line;
    char message[512];
};

/* The first of the most severe findings of the module's last function. */
static struct result check_in(const char *text, int32_t x, int32_t y)
{
    struct ptx_lexer input = {text, text + strlen(text), 1};
    struct ptx_module module;
    struct error error;
    assert_int_equal(ptx_parse(&input, &module, &error), 0);
    struct ptx_subject subject = {.module = &module,
                                  .function = &module.functions[module.function_count - 1],
                                  .block = {x, y, x > 0}};
    struct ptx_findings findings = {0};
    struct result result = {ptx_check_divergent_barrier(&subject, &findings), .severity = SILENT};
    for (const struct ptx_finding *at = findings.items; at && at < findings.items + findings.count;
         at++) {
        assert_int_equal(at->category, PTX_DIVERGENT_BARRIER);
        if ((int)at->severity <= result.severity)
            continue;
        result.severity = (int)at->severity;
        result.line = at->line;
        strncpy(result.message, at->message, sizeof(result.message) - 1);
    }
    ptx_findings_free(&findings);
    ptx_module_free(&module);
    return result;
}

#define expect_in(x, y, wanted, words, text)                                                       \
    do {                                                                                           \
        struct result got = check_in(text, x, y);                                                  \
        if (got.rc != 0 || got.severity != (wanted) || !strstr(got.message, words))                \
            fail_msg("status %d, severity %d: %s", got.rc, got.severity, got.message);             \
    } while (0)
#define expect(wanted, words, text) expect_in(0, 0, wanted, words, text)

static void finding_names_the_barrier_the_branch_and_the_source(void **state)
{
    (void)state;
    const char *text = KERNEL "setp.lt.u32 %p, %t, %n;\n" SKIP_UNLESS_P;
    expect(PTX_CRITICAL, "the branch at line 5 depends on %tid.x, so thread", text);
    expect(PTX_CRITICAL, "goes past it to the write at line 7", text);
    assert_int_equal(check_in(text, 0, 0).line, 6);
    expect(PTX_CRITICAL, "%laneid",
           KERNEL "mov.u32 %a, %laneid; setp.eq.u32 %p, %a, 19;" SKIP_UNLESS_P);
    expect(PTX_CRITICAL, "a load from",
           KERNEL "ld.global.f32 %f, [%out]; setp.gt.f32 %p, %f, 0f00000000;" SKIP_UNLESS_P);
    expect(PTX_CRITICAL, "an atomic",
           KERNEL "atom.shared.add.u32 %a, [s], 1; setp.eq.u32 %p, %a, 0;" SKIP_UNLESS_P);
}

static void predicated_barrier_is_found(void **state)
{
    (void)state;
    expect(PTX_CRITICAL, "the predicate at line 4",
           KERNEL "setp.lt.u32 %p, %t, 16; @%p bar.sync 0;" WORK);
    expect(PTX_CRITICAL, "", KERNEL "setp.lt.u32 %p, %t, 64; @!%p barrier.cta.sync 0;" WORK);
    expect(PTX_CRITICAL, "", KERNEL "setp.lt.u32 %p, %t, 9; @%p bar.red.popc.u32 %a, 0, %p;" WORK);
    expect(SILENT, "", KERNEL "setp.lt.u32 %p, %n, 16; @%p bar.sync 0;" WORK);
}

static void only_barrier_0_without_a_count_is_block_wide(void **state)
{
    (void)state;
    expect(SILENT, "",
           KERNEL "setp.lt.u32 %p, %t, 32; @%p bar.sync 1; @%p bar.sync 0, 32; @%p membar.gl;"
                  "@%p bar.arrive 2, 64; @%p bar.warp.sync -1; @%p barrier.cluster.wait;"
                  "@%p bar.red.or.pred %q, 0, 32, %p;" WORK);
    expect(SILENT, "",
           KERNEL "setp.lt.u32 %p, %t, 32; @%p bra a; bar.arrive 0, 64; bra past;"
                  "a: bar.sync 0; past:" WORK);
}

static void threads_that_have_exited_are_not_waited_for(void **state)
{
    (void)state;
    expect(SILENT, "", KERNEL "setp.ge.u32 %p, %t, %n; @%p ret; bar.sync 0;" WORK);
    expect(SILENT, "", KERNEL "setp.ge.u32 %p, %t, %n; @%p exit; bar.sync 0;" WORK);
    expect(SILENT, "", KERNEL "setp.ge.u32 %p, %t, %n; @%p trap; bar.sync 0;" WORK);
    expect(SILENT, "",
           KERNEL "setp.ge.u32 %p, %t, %n; @%p bra end; bar.sync 0; st.global.u32 [%out], 1;"
                  "end: ret; }");
    expect(SILENT, "",
           KERNEL "setp.ge.u32 %p, %t, %n; mov.u32 %a, 1; @%p bra tidy; bar.sync 0; mov.u32 %a, 0;"
                  "tidy: setp.ne.u32 %q, %a, 0; @%q bra end; bar.sync 0; end: ret; }");
    expect(PTX_CRITICAL, "goes past it and waits",
           KERNEL "setp.ge.u32 %p, %t, %n; @%p ret; setp.eq.u32 %p, %t, 0; @%p bar.sync 0;"
                  "bar.sync 0; ret; }");
}

static void reused_register_counts_by_its_last_value(void **state)
{
    (void)state;
    expect(SILENT, "", KERNEL "mov.u32 %t, %ctaid.x; setp.lt.u32 %p, %t, %n;" SKIP_UNLESS_P);
    expect(PTX_CRITICAL, "a value set under a condition on %tid.x",
           KERNEL "mov.u32 %a, 0; setp.eq.u32 %q, %t, 0; @%q mov.u32 %a, 1;"
                  "setp.ne.u32 %p, %a, 0;" SKIP_UNLESS_P);
}

static void block_size_settles_a_condition(void **state)
{
    (void)state;
    const char *rows = KERNEL "mov.u32 %a, %tid.y; setp.eq.u32 %p, %a, 0;" SKIP_UNLESS_P;
    expect_in(64, 1, SILENT, "", rows);
    expect_in(64, 2, PTX_CRITICAL, "%tid.y", rows);
    expect(PTX_WARNING, "give its size", rows);

    const char *half = KERNEL "setp.lt.u32 %p, %t, 512;" SKIP_UNLESS_P;
    expect_in(512, 1, SILENT, "", half);
    expect_in(513, 1, PTX_CRITICAL, "thread 512", half);
    expect(PTX_WARNING, "give its size", half);
    expect(SILENT, "", HEAD KERNEL_WITH(".maxntid 64") "setp.lt.u32 %p, %t, 64;" SKIP_UNLESS_P);
    expect(SILENT, "", KERNEL "setp.lt.u32 %p, %t, 1024;" SKIP_UNLESS_P);

    const char *loop = KERNEL "mov.u32 %a, %t; again: bar.sync 0; add.u32 %a, %a, 64;"
                              "setp.lt.u32 %p, %a, 256; @%p bra again;" WORK;
    expect_in(64, 1, SILENT, "", loop);
    expect_in(128, 1, PTX_CRITICAL, "", loop);
    expect(PTX_WARNING, "give its size", loop);
}

static void values_that_all_threads_share_are_uniform(void **state)
{
    (void)state;
    expect(
        SILENT, "",
        KERNEL
        "and.b32 %a, %t, 31; setp.lt.u32 %q, %a, %n; vote.sync.any.pred %p, %q, -1;" SKIP_UNLESS_P);
    expect(SILENT, "", KERNEL "setp.lt.u32 %q, %t, %n; bar.red.or.pred %p, 0, %q;" SKIP_UNLESS_P);
    expect(SILENT, "",
           KERNEL "setp.eq.u32 %q, %t, 0; @%q st.shared.u32 [s], %t; bar.sync 0;"
                  "ld.shared.u32 %a, [s]; setp.lt.u32 %p, %a, %n;" SKIP_UNLESS_P);
    expect(SILENT, "",
           KERNEL "add.u32 %a, %t, %n; sub.u32 %a, %a, %t; setp.lt.u32 %p, %a, 5;" SKIP_UNLESS_P);
}

static void local_memory_is_followed(void **state)
{
    (void)state;
    expect(PTX_CRITICAL, "%tid.x",
           KERNEL ".local .b32 l[2]; st.local.v2.u32 [l], {%n, %t}; ld.local.u32 %a, [l+4];"
                  "setp.lt.u32 %p, %a, 5;" SKIP_UNLESS_P);
    expect(SILENT, "",
           KERNEL ".local .b32 l[2]; st.local.v2.u32 [l], {%n, %t}; ld.local.u32 %a, [l];"
                  "setp.lt.u32 %p, %a, 5;" SKIP_UNLESS_P);
}

static void what_cannot_be_known_is_a_warning_that_says_so(void **state)
{
    (void)state;
    expect(PTX_WARNING, "vote or shuffle",
           KERNEL "setp.lt.u32 %q, %t, %n; vote.sync.any.pred %p, %q, -1;" SKIP_UNLESS_P);
    expect(PTX_WARNING, "divisor",
           KERNEL "div.u32 %a, %t, %n; setp.eq.u32 %p, %a, 0;" SKIP_UNLESS_P);
    expect(PTX_WARNING, "not worked out",
           KERNEL "cvt.rn.f32.u32 %f, %t; setp.ge.f32 %p, %f, 0f00000000;" SKIP_UNLESS_P);
    expect(PTX_WARNING, "left in memory",
           KERNEL "mov.u32 %a, s; mad.lo.u32 %a, %t, 4, %a; ld.shared.u32 %a, [%a];"
                  "setp.lt.u32 %p, %a, %n;" SKIP_UNLESS_P);
    expect(PTX_WARNING, "early return",
           KERNEL "mov.u32 %a, 0; setp.lt.u32 %p, %t, %n; @!%p bra past; bar.sync 0;"
                  "ld.shared.u32 %a, [s]; past: st.global.u32 [%out], %a; ret; }");
    expect(PTX_WARNING, "no input was found",
           KERNEL "mul.lo.u32 %a, %n, 977; setp.ne.u32 %q, %a, 123456789; @%q ret;"
                  "setp.lt.u32 %p, %t, 5;" SKIP_UNLESS_P);
}

static void loop_over_the_grid_for_one_block_size_may_be_padded(void **state)
{
    (void)state;
#define GRID_LOOP                                                                                  \
    "mov.u32 %a, %ctaid.x; mad.lo.u32 %a, %a, 256, %t; again: bar.sync 0;"                         \
    "add.u32 %a, %a, 256; setp.lt.u32 %p, %a, %n; @%p bra again;" WORK
#define GRID_TEST                                                                                  \
    "mov.u32 %a, %ctaid.x; mad.lo.u32 %a, %a, 256, %t; setp.lt.u32 %p, %a, %n;" SKIP_UNLESS_P
    expect_in(256, 1, PTX_WARNING, "multiple of the block",
              HEAD KERNEL_WITH(".maxntid 256") GRID_LOOP);
    expect_in(256, 1, PTX_CRITICAL, "", HEAD KERNEL_WITH(".maxntid 256") GRID_TEST);
}

static void barriers_in_two_arms_are_a_fault_unless_they_are_copies(void **state)
{
    (void)state;
#define ARMS(first, second)                                                                        \
    KERNEL "setp.lt.u32 %p, %t, 16; @%p bra a;\n" first "\nbra past; a:\n" second "\npast:" WORK
    expect(PTX_CRITICAL, "waits on the other path", ARMS("bar.sync 0;", "bar.sync 0;"));
    expect(PTX_CRITICAL, "", ARMS("bar.sync 0;", "st.shared.u32 [s], 1; bar.sync 0;"));
    expect(PTX_CRITICAL, "", ARMS(".loc 1 5 0\nbar.sync 0;", ".loc 1 7 0\nbar.sync 0;"));
    expect(PTX_WARNING, "copies", ARMS(".loc 1 5 0\nbar.sync 0;", ".loc 1 5 0\nbar.sync 0;"));
    expect(PTX_WARNING, "copies",
           ARMS("bar.sync 0;", "st.shared.u32 [s], 1; bar.sync 0; st.global.u32 [%out], 1;"));
    expect(PTX_INFO, "barrier.sync allows", ARMS("barrier.sync 0;", "barrier.sync 0;"));
}

static void jump_table_is_followed(void **state)
{
    (void)state;
#define TABLE(index)                                                                               \
    KERNEL "and.b32 %a, " index ", 1; list: .branchtargets a, past; brx.idx %a, list;"             \
           "a: bar.sync 0; past:" WORK
    expect(PTX_CRITICAL, "%tid.x", TABLE("%t"));
    expect(SILENT, "", TABLE("%n"));
}

static void function_is_judged_by_its_caller(void **state)
{
    (void)state;
#define FUNCTION                                                                                   \
    HEAD ".func f(.param .b32 x) { .reg .b32 %x; .reg .pred %p; ld.param.b32 %x, [x];"             \
         "setp.gt.u32 %p, %x, 3; @%p ret; bar.sync 0; ret; }"
#define CALL(argument) ".param .b32 x; st.param.b32 [x], " argument "; call f, (x);" WORK
    expect(PTX_CRITICAL, "the barrier at line 3 through this call",
           FUNCTION KERNEL_WITH("") CALL("%t"));
    expect(SILENT, "", FUNCTION KERNEL_WITH("") CALL("%n"));
    expect(SILENT, "", FUNCTION);
    expect(PTX_WARNING, "how the function is called",
           HEAD ".func f() { .reg .b32 %t; .reg .pred %p; mov.u32 %t, %tid.x;"
                "setp.eq.u32 %p, %t, 0; @%p bar.sync 0; st.shared.u32 [s], 1; ret; }");
}

static void endless_loops_and_recursion_end_the_trial(void **state)
{
    (void)state;
    expect(SILENT, "", KERNEL "setp.eq.u32 %p, %t, 0; spin: @%p bra spin; @!%p bar.sync 0;" WORK);
    expect(SILENT, "",
           HEAD ".func f() { bar.sync 0; call f; ret; }" KERNEL_WITH("") "call f;" WORK);
}

static void long_loop_is_run_to_its_end_or_left_unchecked(void **state)
{
    (void)state;
#define LOOP_TO(bound)                                                                             \
    KERNEL "mov.u32 %a, %t; again: bar.sync 0; add.u32 %a, %a, 32;"                                \
           "setp.lt.u32 %p, %a, " bound "; @%p bra again;" WORK
    expect_in(32, 1, PTX_CRITICAL, "", LOOP_TO("6416"));
    expect_in(32, 1, SILENT, "", LOOP_TO("6400"));
    assert_int_equal(check_in(LOOP_TO("64000016"), 32, 1).rc, -E2BIG);
}

static void work_out_of_proportion_is_refused(void **state)
{
    (void)state;
    enum {
        DEPTH = 20000
    };
    struct buf text = {0};
    buf_puts(&text, KERNEL "setp.lt.u32 %p, %t, %n;");
    for (int i = 0; i < DEPTH; i++)
        buf_printf(&text, "@%%p bra out%d;\n", i);
    for (int i = DEPTH; i-- > 0;)
        buf_printf(&text, "bar.sync 0; out%d:\n", i);
    buf_puts(&text, WORK);
    assert_int_equal(check_in(buf_text(&text), 0, 0).rc, -E2BIG);
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finding_names_the_barrier_the_branch_and_the_source),
        cmocka_unit_test(predicated_barrier_is_found),
        cmocka_unit_test(only_barrier_0_without_a_count_is_block_wide),
        cmocka_unit_test(threads_that_have_exited_are_not_waited_for),
        cmocka_unit_test(reused_register_counts_by_its_last_value),
        cmocka_unit_test(block_size_settles_a_condition),
        cmocka_unit_test(values_that_all_threads_share_are_uniform),
        cmocka_unit_test(local_memory_is_followed),
        cmocka_unit_test(what_cannot_be_known_is_a_warning_that_says_so),
        cmocka_unit_test(loop_over_the_grid_for_one_block_size_may_be_padded),
        cmocka_unit_test(barriers_in_two_arms_are_a_fault_unless_they_are_copies),
        cmocka_unit_test(jump_table_is_followed),
        cmocka_unit_test(function_is_judged_by_its_caller),
        cmocka_unit_test(endless_loops_and_recursion_end_the_trial),
        cmocka_unit_test(long_loop_is_run_to_its_end_or_left_unchecked),
        cmocka_unit_test(work_out_of_proportion_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
