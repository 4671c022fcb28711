/* The instruction mix and the registers of a function. */
#include "base/array.h"
#include "base/random.h"
#include "tests/unit/ptx_analysed.h"

#define KERNEL(body) MODULE("sm_80") ".entry k() {" REGISTERS body "}"

static void each_instruction_has_its_class(void **state)
{
    static const char *const cases[][2] = {
        {"ld.global.nc.v4.f32", "global_loads"},
        {"ldu.global.f32", "global_loads"},
        {"st.release.gpu.global.u32", "global_stores"},
        {"ld.volatile.shared::cta.u32", "shared_loads"},
        {"ldmatrix.sync.aligned.m8n8.x4.b16", "shared_loads"},
        {"wmma.store.d.sync.aligned.row.m16n16k16.shared.f32", "shared_stores"},
        {"st.local.u8", "local_memory"},
        {"ld.u32", "generic_loads"},
        {"st.u32", "generic_stores"},
        {"red.shared.add.u32", "atomics"},
        {"cp.async.cg.shared.global", "async_copies"},
        {"cp.async.commit_group", "async_commits"},
        {"cp.async.wait_all", "async_waits"},
        {"cp.async.bulk.wait_group.read", "async_waits"},
        {"cp.async.bulk.tensor.2d.shared::cluster.global", "bulk_copies"},
        {"mma.sp.sync.aligned.m16n8k32", "tensor_core"},
        {"wmma.mma.sync", "tensor_core"},
        {"wgmma.mma_async.sync", "tensor_core"},
        {"tcgen05.mma.cta_group::1.kind::f16", "tensor_core"},
        {"fma.rn.f16x2", "fma"},
        {"mad.f32", "fma"},
        {"mad.lo.s32", "arithmetic"},
        {"mov.b64", "mov"},
        {"cvta.to.global.u64", "cvt"},
        {"setp.lt.s32", "setp"},
        {"brx.idx", "branches"},
        {"call.uni", "calls"},
        {"bar.sync", "barriers"},
        {"barrier.cta.red.popc.aligned.u32", "barriers"},
        {"bar.warp.sync", "other"},
        {"barrier.cluster.wait", "other"},
        {"membar.gl", "other"},
        {"mbarrier.arrive.shared.b64", "other"},
        {"wgmma.fence.sync.aligned", "other"},
        {"redux.sync.add.s32", "other"},
        {"ld.param.u64", "other"},
        {"stacksave.u64", "other"},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ptx_mnemonic mnemonic = ptx_mnemonic_of(cases[i][0]);
        const char *found = ptx_class_name(ptx_class_of(&mnemonic));
        if (strcmp(found, cases[i][1]) != 0)
            fail_msg("%s is in %s", cases[i][0], found);
    }
}

static void only_real_branches_and_barriers_count(void **state)
{
    (void)state;
    struct analysed analysed;
    const struct ptx_report *report =
        analyse(&analysed,
                KERNEL("@%p0 st.global.u32 [%d0], 1; membar.gl; barrier.sync 0; @%p0 bra A;"
                       "bra.uni B; A: fence.acq_rel.gpu; B: @%p1 ret; ret;"),
                PTX_OPTIONS_DEFAULT);
    assert_int_equal(report->mix.total, 8);
    assert_int_equal(report->barriers, 1);
    assert_int_equal(report->branches, 2);
    assert_true(report->branch_density == 0.125);
    analysed_free(&analysed);
}

static void untyped_registers_go_by_their_use(void **state)
{
    (void)state;
    struct analysed analysed;
    const struct ptx_report *report = analyse(
        &analysed,
        KERNEL(".reg .b16 %h<9>; .reg .f64 x; ld.global.b32 %r0, [%d0]; add.f32 %r1, %r0, %r0;"
               "cvt.rn.bf16.f32 %h0, %r1; cvt.rn.f16.s32 %h1, %r2; fma.rn.f16x2 %r3, %r4, %r4, %r4;"
               "ld.global.f64 %d1, [%d0]; mov.b64 x, %d1; setp.eq.s16 %p0, %h2, 0;"),
        PTX_OPTIONS_DEFAULT);
    const int64_t expected[PTX_REGISTER_KINDS] = {
        [PTX_REGISTERS_INT16] = 1, [PTX_REGISTERS_INT32] = 1,     [PTX_REGISTERS_INT64] = 1,
        [PTX_REGISTERS_F16] = 3,   [PTX_REGISTERS_BF16] = 1,      [PTX_REGISTERS_F32] = 2,
        [PTX_REGISTERS_F64] = 2,   [PTX_REGISTERS_PREDICATE] = 1,
    };
    assert_memory_equal(report->registers.counts, expected, sizeof(expected));
    assert_int_equal(report->registers.total, 12);
    analysed_free(&analysed);
}

static void the_peak_is_of_values_that_are_still_needed(void **state)
{
    static const struct {
        const char *text;
        int64_t peak;
    } cases[] = {
        {KERNEL(""), 0},
        {KERNEL("mov.b32 %r0, 1; neg.s32 %r1, %r0; neg.s32 %r2, %r1; nanosleep.u32 %r2;"), 1},
        {KERNEL("mov.b64 %d0, 0; mov.b32 %r0, 1; setp.eq.s32 %p0, 1, 1; @%p0 st.u32 [%d0], %r0;"),
         3},
        {KERNEL("mov.b32 %r0, 1; mov.b32 %r1, 1; mov.b32 %r0, %r1; nanosleep.u32 %r0;"), 1},
        {KERNEL("mov.b32 %r0, 1; mov.b32 %r1, 1; @%p0 mov.b32 %r0, %r1; nanosleep.u32 %r0;"), 2},
        {KERNEL("mov.b32 %r1, 1; @%p0 mov.b32 %r0, %r1; nanosleep.u32 %r0;"), 1},
        {KERNEL("mov.b32 %r0, 1; A: neg.s32 %r1, %r0; nanosleep.u32 %r1; @%p0 bra A;"), 2},
        {KERNEL(".reg .v2 .b32 v; mov.b32 v.x, 1; mov.b32 %r0, 1; mov.b32 v.y, %r0; st.v2.b32 [0], "
                "v;"),
         3},
        {MODULE("sm_80") ".func (.reg .b64 out) f(.reg .b32 in) { mov.b64 out, 1; nanosleep.u32 "
                         "in; ret; }",
         3},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct analysed analysed;
        int64_t peak = analyse(&analysed, cases[i].text, PTX_OPTIONS_DEFAULT)->registers.peak;
        if (peak != cases[i].peak)
            fail_msg("%d live in %s", (int)peak, cases[i].text);
        analysed_free(&analysed);
    }
}

enum {
    LINES = 24,
    NAMES = 12,
};

/* Either a move or a branch. Sets of registers are bits. */
struct line {
    unsigned reads;
    unsigned writes;
    bool guarded;
    int target; /* or -1 */
};

static int below(int limit)
{
    static uint64_t seed = 1;
    return (int)random_below(&seed, (uint32_t)limit);
}

/* The textbook's equations, an instruction at a time, until nothing can change. */
static int peak_by_equations(const struct line *lines)
{
    unsigned needed[LINES + 1] = {0};
    unsigned set[LINES + 1] = {0};
    bool reached[LINES + 1] = {true};
    for (int step = 0; step < 2 * LINES * LINES; step++) {
        int i = step % LINES;
        const struct line *line = &lines[i];
        int next[] = {line->target, line->target < 0 || line->guarded ? i + 1 : -1};
        for (size_t j = 0; reached[i] && j < ARRAY_LEN(next); j++) {
            if (next[j] < 0)
                continue;
            reached[next[j]] = true;
            set[next[j]] |= set[i] | line->writes;
            needed[i] |= line->reads | (needed[next[j]] & ~(line->guarded ? 0 : line->writes));
        }
    }
    int peak = 0;
    for (int i = 0; i < LINES; i++)
        if (__builtin_popcount(needed[i] & set[i]) > peak)
            peak = __builtin_popcount(needed[i] & set[i]);
    return peak;
}

static void the_peak_solves_the_flow_equations(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++) {
        struct line lines[LINES];
        struct buf text = {0};
        buf_puts(&text, MODULE("sm_80") ".entry k() {" REGISTERS);
        for (int i = 0; i < LINES; i++) {
            int from = below(NAMES);
            int to = below(NAMES);
            lines[i] = below(4) ? (struct line){1U << from, 1U << to, below(4) == 0, -1}
                                : (struct line){0, 0, below(4) != 0, below(LINES)};
            buf_printf(&text, "L%d: %s ", i, lines[i].guarded ? "@%p0" : "");
            if (lines[i].target < 0)
                buf_printf(&text, "mov.b32 %%r%d, %%r%d;\n", to, from);
            else
                buf_printf(&text, "bra L%d;\n", lines[i].target);
        }
        buf_puts(&text, "}");
        struct analysed analysed;
        assert_int_equal(analyse(&analysed, buf_text(&text), PTX_OPTIONS_DEFAULT)->registers.peak,
                         peak_by_equations(lines));
        analysed_free(&analysed);
        buf_free(&text);
    }
}

static void many_registers_through_many_blocks_leave_the_peak_unknown(void **state)
{
    (void)state;
    struct buf text = {0};
    buf_puts(&text, MODULE("sm_80") ".entry k() {" REGISTERS);
    for (int i = 0; i < 4000; i++)
        buf_printf(&text, "mov.b32 %%r%d, 1; @%%p0 bra L%d; L%d:", i, i, i);
    for (int i = 0; i < 4000; i++)
        buf_printf(&text, "nanosleep.u32 %%r%d;", i);
    buf_puts(&text, "}");

    struct analysed analysed;
    const struct ptx_report *report = analyse(&analysed, buf_text(&text), PTX_OPTIONS_DEFAULT);
    assert_int_equal(report->registers.peak, PTX_NONE);
    assert_true(report->gave_up[PTX_REGISTER_PRESSURE]);
    assert_int_equal(report->registers.total, 4001);
    analysed_free(&analysed);
    buf_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_has_its_class),
        cmocka_unit_test(only_real_branches_and_barriers_count),
        cmocka_unit_test(untyped_registers_go_by_their_use),
        cmocka_unit_test(the_peak_is_of_values_that_are_still_needed),
        cmocka_unit_test(the_peak_solves_the_flow_equations),
        cmocka_unit_test(many_registers_through_many_blocks_leave_the_peak_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
