/* The findings that come from measures, each beside a twin that is just within its threshold. */
#include "base/array.h"
#include "tests/unit/ptx_analysed.h"

enum {
    QUIET = -1,
};

/* Only lines 2 and up have instructions. Unset fields are not known. */
struct trial {
    int severity; /* of the worst finding of the category, or QUIET */
    int32_t line;
    const char *says;
    const char *text;
    int32_t threads;
    int64_t dynamic;
    struct ptx_physical physical;
};

static void run_trial(enum ptx_category category, const struct trial *trial)
{
    struct ptx_options options = PTX_OPTIONS_DEFAULT;
    options.physical = &trial->physical;
    options.dynamic_shared_bytes = trial->dynamic ? trial->dynamic : PTX_NONE;
    options.block[0] = trial->threads;
    options.block[1] = options.block[2] = trial->threads > 0;

    struct analysed analysed;
    const struct ptx_findings *findings = &analyse(&analysed, trial->text, options)->findings;
    const struct ptx_finding *worst = NULL;
    for (size_t i = 0; !worst && i < findings->count; i++)
        if (findings->items[i].category == category)
            worst = &findings->items[i];
    if (!worst && trial->severity != QUIET)
        fail_msg("nothing for %.300s", trial->text);
    if (worst && ((int)worst->severity != trial->severity || worst->line != trial->line ||
                  !strstr(worst->message, trial->says)))
        fail_msg("%s at %d, \"%s\" for %.300s", ptx_severity_name(worst->severity), worst->line,
                 worst->message, trial->text);
    analysed_free(&analysed);
}

#define KERNEL(target, tuning, body)                                                               \
    MODULE(target) ".entry k() " tuning " {" REGISTERS "\n" body "}"
#define TILE(target, size)                                                                         \
    KERNEL(target, "", ".shared .u8 a[1], tile[" #size " - 1]; mov.b32 %r0, a;\nmov.b32 %r0, tile;")
#define DYNAMIC(body)                                                                              \
    MODULE("sm_80") ".extern .shared .u8 d[]; .entry k() {" REGISTERS "\n" body "}"
#define ONE_LIVE "mov.b32 %r0, 1;\nnanosleep.u32 %r0;"

static void shared_memory_is_critical_only_if_it_stops_the_launch(void **state)
{
    static const struct trial trials[] = {
        {QUIET, .text = TILE("sm_80", 16384)},
        {PTX_INFO, 3, "if a block has 128 threads", .text = TILE("sm_80", 49152)},
        {PTX_WARNING, 3, "at 40960 bytes", TILE("sm_80", 49152), .threads = 128},
        {QUIET, .text = TILE("sm_80", 49152), .threads = 512},
        {PTX_CRITICAL, 3, "at most 49152", .text = TILE("sm_80", 49153)},
        {PTX_INFO, 3, "occupancy", .text = TILE("sm_90a", 232448)},
        {PTX_CRITICAL, 3, "can have 232448 on sm_90", .text = TILE("sm_90a", 232449)},
        {PTX_CRITICAL, 3, "cannot launch", .text = TILE("sm_35", 1099511627776)},
        {PTX_WARNING, 3, "on sm_121", .text = TILE("sm_990a", 232449)},
        {PTX_INFO, 2, "166912 bytes", DYNAMIC("mov.b32 %r0, d;"), .dynamic = 166912},
        {PTX_CRITICAL, 2, "needs 166913", DYNAMIC("mov.b32 %r0, d;"), .dynamic = 166913},
        {QUIET, .text = DYNAMIC("ret;"), .dynamic = 166913},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(trials); i++)
        run_trial(PTX_SHARED_MEMORY, &trials[i]);
}

static void physical_registers_are_judged_by_the_block(void **state)
{
    static const struct trial trials[] = {
        {QUIET, .text = KERNEL("sm_80", "", ONE_LIVE), 1024, .physical.registers = 64},
        {PTX_CRITICAL, 3, "1024 threads of 65", KERNEL("sm_80", "", ONE_LIVE), 1024,
         .physical.registers = 65},
        {PTX_INFO, 3, "if a block has 256", KERNEL("sm_80", ".maxntid 256", ONE_LIVE), 1024,
         .physical.registers = 200},
        {PTX_INFO, 3, "at 64 registers instead of 72", KERNEL("sm_80", "", ONE_LIVE), 256,
         .physical.registers = 72},
        {QUIET, .text = KERNEL("sm_75", "", ONE_LIVE), 256, .physical.registers = 72},
        {PTX_WARNING, 3, "12.5%", KERNEL("sm_80", "", ONE_LIVE), 256, .physical.registers = 200},
        {PTX_INFO, 3, "12.5%", KERNEL("sm_80", "", ONE_LIVE "mma.sync;"), 256,
         .physical.registers = 200},
        {PTX_WARNING, 3, "8 bytes stored, 16 loaded", KERNEL("sm_80", "", ONE_LIVE),
         .physical = {32, 8, 16}},
        {QUIET, .text = MODULE("sm_80") ".func f() {" REGISTERS ONE_LIVE "}",
         .physical = {0, 8, 8}},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(trials); i++)
        run_trial(PTX_REGISTER_PRESSURE, &trials[i]);
}

static void try_live(int live, const char *tuning, struct trial trial)
{
    struct buf text = {0};
    buf_printf(&text, MODULE("sm_80") ".entry k() %s {%s\n", tuning, REGISTERS);
    for (int i = 0; i < live; i++)
        buf_printf(&text, "mov.b32 %%r%d, 1;", i);
    for (int i = 0; i < live; i++)
        buf_printf(&text, "\nnanosleep.u32 %%r%d;", i);
    buf_puts(&text, "}");
    trial.text = buf_text(&text);
    run_trial(PTX_REGISTER_PRESSURE, &trial);
    buf_free(&text);
}

static void an_estimate_says_so_and_yields_to_ptxas(void **state)
{
    (void)state;
    try_live(64, "", (struct trial){.severity = QUIET});
    try_live(200, "", (struct trial){PTX_INFO, 3, "an estimated 200", .threads = 256});
    try_live(300, "", (struct trial){PTX_WARNING, 3, "may spill", .threads = 1024});
    try_live(300, "", (struct trial){QUIET, .physical.registers = 32});
    try_live(32, ".maxntid 1024 .minnctapersm 2", (struct trial){.severity = QUIET});
    try_live(33, ".maxntid 1024 .minnctapersm 2",
             (struct trial){PTX_INFO, 3, .says = "launch bounds"});
}

static void named_barriers_limit_only_where_they_are_scarce(void **state)
{
    static const struct trial trials[] = {
        {PTX_INFO, 3, "16 named barriers",
         .text = KERNEL("sm_90", "", "bar.sync 0;\nbar.sync 15;")},
        {PTX_WARNING, 2, "16 named", KERNEL("sm_90", "", "bar.sync %r0;"), .threads = 64},
        {QUIET, .text = KERNEL("sm_90", "", "bar.red.popc.u32 %r0, 1, %p0;"), .threads = 64},
        {QUIET, .text = KERNEL("sm_80", "", "bar.sync 15;")},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(trials); i++)
        run_trial(PTX_BARRIERS, &trials[i]);
}

/* One on line 2, far from the others, which are on line 3. `total` counts all instructions. */
static void try_density(enum ptx_category category, const char *instruction, int count, int total,
                        int severity)
{
    struct buf text = {0};
    buf_printf(&text, MODULE("sm_80") ".entry k() {%s\nA: %s", REGISTERS, instruction);
    for (int i = count; i < total; i++)
        buf_puts(&text, "mov.b32 %r0, 1;");
    buf_puts(&text, "\n");
    for (int i = 1; i < count; i++)
        buf_puts(&text, instruction);
    buf_puts(&text, "}");
    run_trial(category, &(struct trial){severity, 3, "most closely here", .text = buf_text(&text)});
    buf_free(&text);
}

static void dense_branches_and_barriers_are_found_where_they_crowd(void **state)
{
    (void)state;
    try_density(PTX_BRANCH_DENSITY, "@%p0 bra A;", 10, 81, QUIET);
    try_density(PTX_BRANCH_DENSITY, "@%p0 bra A;", 10, 80, PTX_INFO);
    try_density(PTX_BRANCH_DENSITY, "@%p0 bra A;", 10, 40, PTX_WARNING);
    try_density(PTX_BRANCH_DENSITY, "@%p0 bra A;", 7, 8, QUIET);
    try_density(PTX_BRANCH_DENSITY, "@%p0 st.u32 [%d0], 1;", 10, 20, QUIET);
    try_density(PTX_BARRIERS, "bar.sync 0;", 10, 171, QUIET);
    try_density(PTX_BARRIERS, "bar.sync 0;", 10, 170, PTX_INFO);
    try_density(PTX_BARRIERS, "bar.sync 0;", 10, 60, PTX_WARNING);
    try_density(PTX_BARRIERS, "membar.cta;", 10, 20, QUIET);
}

static void a_finding_has_the_source_line(void **state)
{
    (void)state;
    struct analysed analysed;
    const struct ptx_report *report =
        analyse(&analysed,
                KERNEL("sm_80", "",
                       ".shared .u8 a[50000];\n.loc 1 77 3\nmov.b32 %r0, a;") ".file 1 \"k.cu\"",
                PTX_OPTIONS_DEFAULT);
    assert_int_equal(report->severities[PTX_CRITICAL], 1);
    assert_int_equal(report->findings.items[0].source.line, 77);
    assert_string_equal(ptx_file_name(&analysed.module, report->findings.items[0].source.file),
                        "k.cu");
    analysed_free(&analysed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_memory_is_critical_only_if_it_stops_the_launch),
        cmocka_unit_test(physical_registers_are_judged_by_the_block),
        cmocka_unit_test(an_estimate_says_so_and_yields_to_ptxas),
        cmocka_unit_test(named_barriers_limit_only_where_they_are_scarce),
        cmocka_unit_test(dense_branches_and_barriers_are_found_where_they_crowd),
        cmocka_unit_test(a_finding_has_the_source_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
