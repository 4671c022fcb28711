/* Integer instructions, by values worked out from the PTX manual's definitions. */
#include <inttypes.h>

#include "base/array.h"
#include "base/buf.h"
#include "gpu/ptx/arithmetic.h"
#include "gpu/ptx/parse.h"
#include "tests/unit/unit.h"

/* `u` is not known, and `s` and `z` are shared variables. */
static struct ptx_number work_out(const char *instruction_text)
{
    struct buf text = {0};
    buf_printf(&text,
               ".version 8.0\n.target sm_80\n.shared .b8 s[4], z[4];\n"
               ".entry k() { .reg .b64 d, u; %s; }",
               instruction_text);
    struct ptx_lexer lexer = {text.data, text.data + text.len, 1};
    struct ptx_module module;
    struct error error;
    assert_int_equal(ptx_parse(&lexer, &module, &error), 0);

    const struct ptx_function *function = &module.functions[0];
    struct ptx_formula formula;
    struct ptx_number results[2] = {0};
    struct ptx_number inputs[] = {ptx_plain(0), ptx_plain(0), ptx_plain(0), ptx_plain(0)};
    if (ptx_formula_of(function, function->instructions, &formula)) {
        for (int i = 0; i < formula.input_count; i++) {
            const struct ptx_term *term = &function->terms[formula.result_count + i];
            inputs[i].bits = (uint64_t)term->value;
            if (term->kind == PTX_TERM_VARIABLE)
                inputs[i] = (struct ptx_number){PTX_OFFSET, term->index, inputs[i].bits};
            if (term->kind == PTX_TERM_REGISTER)
                inputs[i].kind = PTX_UNKNOWN;
        }
        ptx_work_out(&formula, inputs, results);
    }
    ptx_module_free(&module);
    buf_free(&text);
    return results[0];
}

struct sum {
    const char *instruction;
    int64_t result;
};

static void expect(const struct sum *sums, size_t count, enum ptx_number_kind kind)
{
    for (size_t i = 0; i < count; i++) {
        struct ptx_number got = work_out(sums[i].instruction);
        if (got.kind != kind || (int64_t)got.bits != sums[i].result)
            fail_msg("%s: %" PRId64 " of kind %d", sums[i].instruction, (int64_t)got.bits,
                     got.kind);
    }
}

static void numbers_keep_their_width_and_sign(void **state)
{
    static const struct sum sums[] = {
        {"add.u32 d, 0xffffffff, 2", 1},
        {"sub.s32 d, 1, 2", -1},
        {"mul.lo.u16 d, 256, 257", 256},
        {"mul.hi.u32 d, -1, 4", 3},
        {"mul.hi.s32 d, -1, 4", -1},
        {"mul.hi.u64 d, -1, 4", 3},
        {"mul.hi.s64 d, -1, 4", -1},
        {"mul.wide.u32 d, -1, 2", 0x1fffffffe},
        {"mad.wide.s32 d, 0xffffffff, 4, 0x100000000", 0xfffffffc},
        {"mul24.lo.s32 d, 0xffffff, 3", -3},
        {"div.s32 d, -7, 2", -3},
        {"div.s64 d, 0x8000000000000000, -1", INT64_MIN},
        {"rem.s32 d, -7, 2", -1},
        {"rem.u32 d, -7, 10", 9},
        {"neg.s32 d, 5", -5},
        {"abs.s16 d, 0xfffe", 2},
        {"min.u32 d, -1, 3", 3},
        {"max.s32 d, -1, 3", 3},
        {"not.b16 d, 1", 0xfffe},
        {"not.pred d, 1", 0},
        {"xor.b32 d, 6, 3", 5},
        {"shl.b32 d, 3, 31", 0x80000000},
        {"shl.b64 d, 1, 64", 0},
        {"shr.s32 d, -8, 99", -1},
        {"shr.u32 d, -8, 28", 15},
        {"bfe.u32 d, 0xabcd, 4, 8", 0xbc},
        {"bfe.s32 d, 0xabcd, 4, 8", -0x44},
        {"bfe.s32 d, -1, 4, 0", 0},
        {"bfi.b32 d, 0xf1, 0xabcd, 4, 4", 0xab1d},
        {"popc.b32 d, -1", 32},
        {"clz.b32 d, 1", 31},
        {"clz.b64 d, 0", 64},
        {"brev.b32 d, 6", 0x60000000},
        {"cvt.s64.s8 d, 0x180", -128},
        {"cvt.u64.u32 d, -1", 0xffffffff},
        {"setp.lt.s32 d, -1, 0", 1},
        {"setp.lt.u32 d, -1, 0", 0},
        {"setp.hs.and.u32 d, 4, 4, 0", 0},
        {"setp.eq.or.u32 d, u, 4, 1", 1},
        {"selp.b32 d, u, 9, 0", 9},
        {"and.pred d, u, 0", 0},
        {"or.pred d, -1, u", 1},
        {"sub.s32 d, s+4, s+12", -8},
        {"setp.lt.u32 d, s-4, s", 1},
    };
    (void)state;
    expect(sums, ARRAY_LEN(sums), PTX_PLAIN);
}

static void an_address_keeps_its_variable(void **state)
{
    static const struct sum sums[] = {
        {"add.u32 d, 0xfffffffc, s", -4}, {"sub.u64 d, s+8, 2", 6},
        {"mad.lo.s32 d, 3, 4, s+1", 13},  {"cvt.u32.u64 d, s+0x100000004", 4},
        {"cvta.to.shared.u64 d, s+4", 4},
    };
    (void)state;
    expect(sums, ARRAY_LEN(sums), PTX_OFFSET);
}

static void what_cannot_be_known_is_not_guessed(void **state)
{
    static const char *const instructions[] = {
        "add.u32 d, u, 1",      "add.sat.s32 d, 1, 1", "add.f32 d, 1, 1",
        "add.u32 d, 1",         "add.u32 d, s, s",     "sub.u32 d, s, z",
        "sub.u32 d, 4, s",      "and.b32 d, s, -16",   "and.pred d, u, 1",
        "xor.b32 d, u, 0",      "div.u32 d, 1, 0",     "rem.s32 d, 1, 0",
        "mov.b64 d, {1, 2}",    "selp.b32 d, 1, 2, u", "cvt.u16.u32 d, s",
        "setp.eq.u32 d, s, 0",  "setp.eq.u32 d, s, z", "cvta.global.u64 d, s",
        "mul.wide.u64 d, 1, 1", "addc.u32 d, 1, 1",
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(instructions); i++)
        if (work_out(instructions[i]).kind != PTX_UNKNOWN)
            fail_msg("%s", instructions[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_width_and_sign),
        cmocka_unit_test(an_address_keeps_its_variable),
        cmocka_unit_test(what_cannot_be_known_is_not_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
