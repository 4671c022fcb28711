/* shared_out_of_bounds and unguarded_store, on PTX written by hand. */
#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "base/buf.h"
#include "gpu/ptx/checks.h"
#include "gpu/ptx/parse.h"
#include "tests/unit/unit.h"

/* The block has 64 threads, and `a` is the address of s[t]: threads from 32 on would overrun. `i`
 * is the index in the grid, `g` the address of out[i], and `n` and the predicate `u` are not known.
 */
#define MODULE                                                                                     \
    ".version 8.0\n.target sm_90\n"                                                                \
    ".shared .align 16 .b8 s[128], odd[12]; .extern .shared .b8 dynamic[];\n"                      \
    ".func returns() { ret; } .func exits() { exit; } .func outer() { call exits; }\n"             \
    ".func endless() { call endless; } .extern .func elsewhere();\n"                               \
    "%s {\n.reg .b32 t, a, b, i, n, v, w, x, y; .reg .b64 g, h; .reg .pred p, q, u;\n"             \
    "ld.global.u32 n, [0]; setp.eq.u32 u, n, 0; mov.u32 t, %%tid.x; mov.u32 a, s;\n"               \
    "mad.lo.u32 a, t, 4, a; mov.u32 i, %%ctaid.x; mad.lo.u32 i, i, 64, t;\n"                       \
    "ld.global.u64 h, [8]; mad.wide.u32 g, i, 4, h;\n%s\n}"

#define STORE "st.shared.u32 [a], 0;"
#define SURE                                                                                       \
    "critical thread 32 of 64 writes 4 bytes at offset 128 of shared array s, which has 128"
#define MAYBE "warning thread 32 of 64 writes"

typedef int check_fn(const struct ptx_subject *, struct ptx_findings *);

struct example {
    const char *body;
    const char *start; /* of the only finding's severity and message; NULL for none */
    const char *head;
};

static int check_body(check_fn *check, const struct example *example, struct ptx_findings *findings)
{
    struct buf text = {0};
    buf_printf(&text, MODULE, example->head ? example->head : ".entry k()", example->body);
    struct ptx_lexer lexer = {text.data, text.data + text.len, 1};
    struct ptx_module module;
    struct ptx_flow flow;
    struct error error;
    assert_int_equal(ptx_parse(&lexer, &module, &error), 0);
    const struct ptx_function *function = &module.functions[module.function_count - 1];
    assert_int_equal(ptx_flow_build(&flow, &module, function), 0);

    int rc = check(&(struct ptx_subject){.module = &module,
                                         .function = function,
                                         .flow = &flow,
                                         .block = {64, 1, 1},
                                         .dynamic_shared_bytes = PTX_NONE},
                   findings);
    ptx_flow_free(&flow);
    ptx_module_free(&module);
    buf_free(&text);
    return rc;
}

static void expect(check_fn *check, const struct example *examples, size_t count, int rc)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct ptx_findings findings = {0};
        struct buf got = {0};
        assert_int_equal(check_body(check, example, &findings), rc);
        for (size_t i = 0; i < findings.count; i++)
            buf_printf(&got, "%s %s\n", ptx_severity_name(findings.items[i].severity),
                       findings.items[i].message);
        if (findings.count != (example->start != NULL) ||
            (example->start && strncmp(got.data, example->start, strlen(example->start)) != 0))
            fail_msg("%.300s\ngives: %.*s", example->body, (int)got.len, got.len ? got.data : "");
        buf_free(&got);
        ptx_findings_free(&findings);
    }
}

#define CASE(text, finding)                                                                        \
    {                                                                                              \
        .body = (text), .start = (finding)                                                         \
    }

static void each_kind_of_access_has_its_extent(void **state)
{
    static const struct example examples[] = {
        CASE(STORE STORE, SURE " bytes (and 1 more like it)"),
        CASE("ld.shared.u32 v, [s+124];", NULL),
        CASE("ld.shared.u32 v, [s+125];", "critical thread 0 of 64 reads 4 bytes at offset 125"),
        CASE("ld.shared.u8 v, [s+-1];", "critical thread 0 of 64 reads 1 byte at offset -1"),
        CASE("st.shared.v2.u32 [odd+8], {n, n};", "critical thread 0 of 64 writes 8 bytes"),
        CASE("ld.shared.v4.u32 {v, w, x, y}, [odd]; add.u32 v, v, x;", NULL),
        CASE("ld.shared.v4.u32 {v, w, x, y}, [odd]; add.u32 v, v, y;", "critical thread 0"),
        CASE("atom.shared.add.u32 v, [a], 1;", "critical thread 32 of 64 updates 4 bytes"),
        CASE("cvt.u64.u32 h, a; cvta.shared.u64 h, h; st.u32 [h], 0;", SURE),
        CASE("cp.async.ca.shared.global [s+120], [g], 8;", NULL),
        CASE("cp.async.ca.shared.global [s+120], [g], 16, 8;", "critical thread 0 of 64 writes 16"),
        CASE("cp.async.bulk.global.shared::cta.bulk_group [g], [s], 144;",
             "critical thread 0 of 64 reads 144"),
        CASE("cp.async.bulk.global.shared::cta.bulk_group [g], [s], n;", NULL),
        CASE("mbarrier.init.shared.b64 [odd+8], 1;", "critical thread 0 of 64 updates 8"),
        CASE("mov.u32 b, s; mad.lo.u32 b, %laneid, 16, b;"
             "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {v}, [b];",
             NULL),
        CASE("mov.u32 b, s; mad.lo.u32 b, %laneid, 16, b;"
             "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {v, w}, [b];",
             "critical thread 8 of 64 reads 16"),
        CASE("st.shared.u32 [dynamic+4096], 0;", NULL),
        CASE("add.u32 a, a, n;" STORE, NULL),
    };
    (void)state;
    expect(ptx_check_shared_bounds, examples, ARRAY_LEN(examples), 0);
}

static void only_conditions_that_are_known_make_it_critical(void **state)
{
    static const struct example examples[] = {
        CASE("setp.lt.u32 p, t, 32; @p " STORE, NULL),
        CASE("setp.lt.u32 p|q, t, 32; @!q " STORE, NULL),
        CASE("setp.le.u32 p, t, 32; @p " STORE, SURE),
        CASE("setp.ge.u32 p, t, 32; @p ret;" STORE, NULL),
        CASE("setp.ge.u32 p, t, 32; @p mov.u32 a, s;" STORE, NULL),
        CASE("setp.lt.u32 p, t, 32; @p mov.u32 a, s;" STORE, SURE),
        CASE("@u mov.u32 a, s;" STORE, NULL),
        CASE("@u " STORE, MAYBE),
        CASE("@u exit;" STORE, MAYBE),
        CASE("setp.lt.u32 p, t, n; @p " STORE, NULL),
        CASE("setp.lt.u32 p, i, n; @p " STORE, MAYBE),
        CASE("@u bra L; st.shared.u32 [s], 0; L:" STORE, SURE),
        CASE("@u bra L; mov.u32 a, s; L:" STORE, NULL),
        CASE("@u bra L; H: bra H; L:" STORE, MAYBE),
        CASE("T: .branchtargets A, B; brx.idx n, T; A: ret; B:" STORE, MAYBE),
        CASE("L: sub.u32 a, a, 4; ld.global.u32 v, [h]; setp.eq.u32 p, v, 0; @p bra L;" STORE,
             NULL),
        CASE("call returns;" STORE, SURE),
        CASE("call outer;" STORE, MAYBE),
        CASE("call endless;" STORE, MAYBE),
        CASE("@u bra L; call elsewhere; L:" STORE, MAYBE),
        CASE("setp.eq.u32 p, t, 5; @p trap;" STORE, NULL),
    };
    (void)state;
    expect(ptx_check_shared_bounds, examples, ARRAY_LEN(examples), 0);
}

static void the_block_counts_only_where_it_can_be_meant(void **state)
{
    static const struct example examples[] = {
        {STORE, SURE, ".entry k() .maxntid 64"},
        {STORE, NULL, ".entry k() .maxntid 32"},
        {"st.shared.u32 [s+128], 0;", "critical thread 0 writes", ".entry k() .maxntid 32"},
        {"mov.u32 y, %tid.y;" STORE, MAYBE, ".entry k()"},
        {"mov.u32 y, %tid.y;" STORE, SURE, ".entry k() .reqntid 64"},
        {"mad.lo.u32 y, %tid.y, %ntid.x, t;" STORE, SURE, ".entry k()"},
        {STORE, NULL, ".func f()"},
        {"st.shared.u32 [s+128], 0;", "warning a thread writes", ".func f()"},
    };
    (void)state;
    expect(ptx_check_shared_bounds, examples, ARRAY_LEN(examples), 0);
}

static void an_array_has_the_name_that_its_source_gives_it(void **state)
{
#define NAMED(symbol, name)                                                                        \
    CASE(".shared .b8 " symbol "[1]; st.shared.u8 [" symbol "+1], 0;",                             \
         "critical thread 0 of 64 writes 1 byte at offset 1 of shared array " name ",")
    static const struct example examples[] = {
        NAMED("_ZZ4gemmILi8EEvPfS0_iE4tile", "tile"),
        NAMED("_ZZ1kE4tile_0", "tile"),
        NAMED("_ZZ1kE6tile_0", "tile_0"),
        NAMED("_ZZ1kE6TILE1a", "TILE1a"),
        NAMED("_ZZ1kE9tile", "_ZZ1kE9tile"),
        NAMED("TILE1a", "TILE1a"),
    };
    (void)state;
    expect(ptx_check_shared_bounds, examples, ARRAY_LEN(examples), 0);
}

static void a_loop_without_end_is_given_up_and_what_came_before_is_kept(void **state)
{
    struct example example =
        CASE("L: " STORE "add.u32 a, a, 4; bra L;", "critical thread 63 of 64");
    (void)state;
    expect(ptx_check_shared_bounds, &example, 1, -E2BIG);
}

static void a_web_of_unknown_branches_is_not_followed_path_by_path(void **state)
{
    struct buf body = {0};
    (void)state;
    for (int i = 0; i < 5000; i++)
        buf_printf(&body, "L%d: st.shared.u32 [s], 0; @u bra L%d; @u ret;\n", i, i + 2);
    buf_printf(&body, "L5000: L5001:" STORE);
    expect(ptx_check_shared_bounds, &(struct example)CASE(body.data, MAYBE), 1, 0);
    buf_free(&body);
}

static void a_store_needs_a_test_of_its_own_index(void **state)
{
#define GLOBAL "st.global.u32 [g], 0;"
    static const struct example examples[] = {
        CASE(GLOBAL, "info a global store is indexed by blockIdx.x and threadIdx.x with no"),
        CASE(GLOBAL "st.u32 [g+4], 0;", "info this global store and 1 more are"),
        CASE("@u " GLOBAL, "info"),
        CASE("setp.eq.u32 p, t, 0; @p " GLOBAL, "info"),
        CASE("setp.lt.u32 p, i, n; @p " GLOBAL, NULL),
        CASE("setp.ge.u32 p, i, n; @p ret;" GLOBAL, NULL),
        CASE("setp.ge.u32 p, i, n; @p bra L; mov.u32 v, 1; L:" GLOBAL, "info"),
        CASE("setp.ge.u32 p, i, n; @p mov.u64 g, h;" GLOBAL, NULL),
        CASE("min.u32 v, i, n; setp.lt.u32 p, v, 9; @p " GLOBAL, NULL),
        CASE("st.local.u32 [g], 0;", NULL),
    };
    (void)state;
    expect(ptx_check_unguarded_stores, examples, ARRAY_LEN(examples), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_access_has_its_extent),
        cmocka_unit_test(only_conditions_that_are_known_make_it_critical),
        cmocka_unit_test(the_block_counts_only_where_it_can_be_meant),
        cmocka_unit_test(an_array_has_the_name_that_its_source_gives_it),
        cmocka_unit_test(a_loop_without_end_is_given_up_and_what_came_before_is_kept),
        cmocka_unit_test(a_web_of_unknown_branches_is_not_followed_path_by_path),
        cmocka_unit_test(a_store_needs_a_test_of_its_own_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
