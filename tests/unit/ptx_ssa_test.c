/* SSA form, against running the function on its registers. */
#include <errno.h>

#include "base/buf.h"
#include "gpu/ptx/parse.h"
#include "gpu/ptx/ssa.h"
#include "tests/unit/unit.h"

#define HEAD ".version 8.0\n.target sm_80\n.entry k() {\n.reg .b32 %%r<9999>; .reg .pred %%p<2>;\n"

struct program {
    struct ptx_module module;
    const struct ptx_function *function;
    struct ptx_flow flow;
    struct ptx_ssa ssa;
};

static int program_build(struct program *program, struct buf *text)
{
    buf_printf(text, "}\n");
    struct ptx_lexer lexer = {text->data, text->data + text->len, 1};
    struct error error;
    assert_int_equal(ptx_parse(&lexer, &program->module, &error), 0);
    buf_free(text);
    program->function = &program->module.functions[0];
    assert_int_equal(ptx_flow_build(&program->flow, &program->module, program->function), 0);
    return ptx_ssa_build(&program->ssa, program->function, &program->flow);
}

static void program_free(struct program *program)
{
    ptx_ssa_free(&program->ssa);
    ptx_flow_free(&program->flow);
    ptx_module_free(&program->module);
}

static int32_t below(int32_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)((state >> 33) % (uint64_t)limit);
}

static void write_at_random(struct buf *text, int32_t lines, int32_t registers)
{
    buf_printf(text, HEAD);
    for (int32_t i = 0; i < lines; i++) {
        int32_t kind = below(8);
        buf_printf(text, "L%d: %s ", i, below(3) == 0 || kind == 0 ? "@%p0" : "");
        if (kind < 2)
            buf_printf(text, "bra L%d;\n", below(lines));
        else if (kind == 2)
            buf_printf(text, "setp.eq.u32 %%p0|%%p1, %%r%d, 0;\n", below(registers));
        else
            buf_printf(text, "add.u32 %%r%d, %%r%d, 1;\n", below(registers), below(registers));
    }
}

/* Each write leaves a new stamp, both in its register and in its value. */
struct run {
    int32_t registers[32];
    int32_t values[1024];
    int32_t stamps;
};

static void run_instruction(struct run *run, const struct program *program, int32_t index)
{
    const struct ptx_instruction *instruction = &program->function->instructions[index];
    const struct ptx_term *terms = ptx_terms(program->function, instruction);
    const int32_t *of_term = program->ssa.of_term + instruction->first_term;
    bool skipped = instruction->guard != PTX_NONE && below(2);
    if (instruction->guard != PTX_NONE)
        assert_int_equal(run->values[program->ssa.of_guard[index]],
                         run->registers[instruction->guard]);
    for (int32_t i = instruction->term_count - 1; i >= 0; i--) {
        if (terms[i].kind != PTX_TERM_REGISTER)
            assert_int_equal(of_term[i], PTX_NONE);
        else if (!terms[i].written)
            assert_int_equal(run->values[of_term[i]], run->registers[terms[i].index]);
        else if (skipped)
            run->values[of_term[i]] = run->values[program->ssa.values[of_term[i]].kept];
        else
            run->values[of_term[i]] = run->registers[terms[i].index] = ++run->stamps;
    }
}

static void walk_at_random(const struct program *program)
{
    const struct ptx_ssa *ssa = &program->ssa;
    struct run run = {0};
    assert_in_range(ssa->count, 0, 1024);
    for (int32_t steps = 0, from = PTX_NONE, at = 0; steps < 50; steps++) {
        const struct ptx_block *block = &program->flow.blocks[at];
        int32_t slot = 0;
        while (slot < block->previous.count && block->previous.blocks[slot] != from)
            slot++;
        for (int32_t phi = ssa->first_phi[at]; phi < ssa->first_phi[at + 1]; phi++)
            run.values[phi] = run.values[ssa->values[phi].inputs[slot]];
        for (int32_t i = block->first; i < block->end; i++)
            run_instruction(&run, program, i);
        if (block->next.count == 0)
            return;
        from = at;
        at = block->next.blocks[below(block->next.count)];
    }
}

static void each_read_sees_the_last_write_on_any_path(void **state)
{
    (void)state;
    for (int i = 0; i < 2000; i++) {
        struct buf text = {0};
        struct program program;
        write_at_random(&text, 1 + below(40), 1 + below(20));
        assert_int_equal(program_build(&program, &text), 0);
        for (int walks = 0; walks < 10; walks++)
            walk_at_random(&program);
        program_free(&program);
    }
}

static void deep_nests_take_no_stack_and_too_many_phis_are_refused(void **state)
{
    (void)state;
    for (int32_t registers = 1; registers <= 9000; registers *= 9000) {
        struct buf text = {0};
        struct program program;
        buf_printf(&text, HEAD);
        for (int32_t i = 0; i < 50000; i++)
            buf_printf(&text, "@%%p0 bra L%d;\n", i);
        for (int32_t i = 0; i < registers; i++)
            buf_printf(&text, "mov.u32 %%r%d, 1;\n", i);
        for (int32_t i = 49999; i >= 0; i--)
            buf_printf(&text, "L%d: st.u32 [0], %%r%d;\n", i, i % registers);
        assert_int_equal(program_build(&program, &text), registers == 1 ? 0 : -E2BIG);
        program_free(&program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_read_sees_the_last_write_on_any_path),
        cmocka_unit_test(deep_nests_take_no_stack_and_too_many_phis_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
