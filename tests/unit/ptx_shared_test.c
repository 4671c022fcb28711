/* Static shared memory. The figures are those of ptxas 13.0, which tests/cli/ptx_corpus.bats asks
 * itself where there is one. */
#include "base/array.h"
#include "tests/unit/ptx_analysed.h"

#define PLAIN MODULE("sm_80")
#define DEBUG MODULE("sm_80, debug")
#define SHARED(name, alignment, size) " .shared .align " #alignment " .b8 " #name "[" #size "];"
#define USE(name) "st.volatile.shared.u8 [" #name "], 1;"
#define USED(name, alignment, size) SHARED(name, alignment, size) USE(name)
#define CALL_THROUGH_POINTER ".reg .b64 f; any: .callprototype _(); call f, (), any;"

/* Of the last function. */
static const struct {
    const char *text;
    int64_t bytes;
} cases[] = {
    {PLAIN ".entry k() {" USED(a, 1, 1) USED(b, 16, 32) USED(c, 4, 100) "}", 148},
    {PLAIN ".entry k() {" SHARED(a, 1, 1) USED(b, 16, 32) "}", 33},
    {PLAIN ".entry k() { .shared .u8 a; .shared .v4 .f32 b[2]; }", 48},
    {PLAIN SHARED(m, 1, 1) SHARED(idle, 4, 1000) ".visible .entry k() {" USED(a, 8, 200) USE(m) "}",
     201},
    {PLAIN SHARED(m, 1, 1) ".entry k() {" USED(a, 8, 200) USE(m) "}", 208},
    {PLAIN ".extern" SHARED(d, 4, ) ".entry k() {" USED(a, 1, 1) USE(d) "}", 16},
    {PLAIN ".extern" SHARED(d, 64, ) ".entry k() {" USED(a, 1, 1) "}", 64},
    {PLAIN ".extern" SHARED(d, 64, ) ".entry k() {" USE(d) "}", 0},
    {PLAIN ".func f() {" USED(a, 4, 40) "call f; } .entry k() { call f; call f; }", 40},
    {PLAIN ".func f() {" USED(a, 4, 40) "} .func g(); .alias g, f; .entry k() { call g; }", 40},
    {PLAIN ".func g() {" SHARED(a, 128, 24) "} .func f() {" SHARED(
         b, 32, 64) "} .entry k() { call g; call f; }",
     152},
    {PLAIN ".func f() {" USED(a, 4, 40) "} .func g() {" USED(
         a, 4, 400) "} .global .u64 t[1] = {f};"
                    ".entry k() {" CALL_THROUGH_POINTER "}",
     40},
    {PLAIN
     ".func f() {" USED(a, 4, 40) "} .global .u64 t[1] = {f}; .global .u64 u[1] = {generic(t)};"
                                  ".entry k() { .reg .b64 d; ld.volatile.global.u64 d, [u]; }",
     0},
    {PLAIN
     ".func f() {" USED(a, 4, 40) "} .global .u64 t[1] = {f};"
                                  ".entry k() { .reg .b64 d; ld.volatile.global.u64 d, [t]; }",
     40},
    {DEBUG ".entry k() {" USED(a, 4, 5) USED(b, 8, 64) USED(c, 16, 1) "}", 77},
    {DEBUG SHARED(m, 1, 1) SHARED(n, 16, 32) ".entry i() {" USE(m)
         USE(n) "} .entry j() {" USE(n) "}"
                                        ".entry k() {" USE(m) USED(a, 8, 200) "}",
     240},
    {DEBUG ".extern" SHARED(d, 64, ) ".entry j() {" USED(a, 4, 100)
         USE(d) "} .entry k() {" USE(d) "}",
     112},
    {DEBUG SHARED(m, 64, 35) SHARED(n, 8, 216) ".func uncalled() {" USED(
         a, 1, 287) "}"
                    ".entry j() {" USE(m) USE(n) "} .entry k() {" USE(m) USE(n) "}",
     355},
};

static void variables_are_laid_out_as_by_ptxas(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct analysed analysed;
        int64_t bytes = analyse(&analysed, cases[i].text, PTX_OPTIONS_DEFAULT)->shared_bytes;
        if (bytes != cases[i].bytes)
            fail_msg("%d bytes in %s", (int)bytes, cases[i].text);
        analysed_free(&analysed);
    }
}

static void a_long_chain_of_calls_is_followed(void **state)
{
    (void)state;
    struct buf text = {0};
    buf_puts(&text, PLAIN ".extern" SHARED(d, 4, ) ".func f0() {" USED(a, 4, 48) USE(d) "}");
    for (int i = 1; i <= 10000; i++)
        buf_printf(&text, ".func f%d() { call f%d; }", i, i - 1);
    for (int i = 0; i < 2000; i++)
        buf_printf(&text, ".entry k%d() {" USED(a, 4, 16) "call f10000; }", i);

    struct analysed analysed;
    const struct ptx_report *report = analyse(&analysed, buf_text(&text), PTX_OPTIONS_DEFAULT);
    assert_int_equal(report->shared_bytes, 64);
    assert_true(report->dynamic_shared);
    analysed_free(&analysed);
    buf_free(&text);
}

/* Every function of the chain has the variables of all below it, which is quadratic. */
static void a_size_that_is_too_costly_is_unknown_and_never_wrong(void **state)
{
    enum {
        LINKS = 4000
    };
    (void)state;
    struct buf text = {0};
    buf_puts(&text, PLAIN ".func f0() {}");
    for (int i = 1; i <= LINKS; i++)
        buf_printf(&text, ".func f%d() {" USED(a, 1, 1) "call f%d; }", i, i - 1);
    buf_puts(&text, ".entry apart() {" USED(a, 4, 16) "}");

    struct analysed analysed;
    assert_int_equal(analyse(&analysed, buf_text(&text), PTX_OPTIONS_DEFAULT)->shared_bytes, 16);
    const struct ptx_report *reports = analysed.analysis.reports;
    for (int i = 0; i <= LINKS; i++)
        assert_int_equal(reports[i].shared_bytes,
                         reports[i].gave_up[PTX_SHARED_MEMORY] ? PTX_NONE : i);
    assert_int_equal(reports[100].shared_bytes, 100);
    assert_int_equal(reports[LINKS].shared_bytes, PTX_NONE);
    analysed_free(&analysed);
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_are_laid_out_as_by_ptxas),
        cmocka_unit_test(a_long_chain_of_calls_is_followed),
        cmocka_unit_test(a_size_that_is_too_costly_is_unknown_and_never_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
