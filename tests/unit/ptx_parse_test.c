/* The parser and the control-flow graph, on PTX in the manner of each compiler. */
#include <stdlib.h>

#include "base/array.h"
#include "base/buf.h"
#include "base/random.h"
#include "gpu/ptx/dominators.h"
#include "gpu/ptx/parse.h"
#include "tests/unit/unit.h"

#define HEAD ".version 8.0\n.target sm_90\n"
#define KERNEL(body) HEAD ".entry k() {\n.reg .b32 %r<9>; .reg .pred p, q;\n" body "}\n"

static struct ptx_module module;

static int forget(void **state)
{
    (void)state;
    ptx_module_free(&module);
    return 0;
}

/* Returns the last function. */
static const struct ptx_function *parse(const char *text)
{
    struct ptx_lexer input = {text, text + strlen(text), 1};
    struct error error = {""};
    ptx_module_free(&module);
    int rc = ptx_parse(&input, &module, &error);
    assert_string_equal(error.text, "");
    assert_int_equal(rc, 0);
    assert_ptr_equal(input.at, input.end);
    return &module.functions[module.function_count - 1];
}

static void assert_refused(const char *text, size_t len, int line, const char *cause)
{
    struct ptx_lexer input = {text, text + len, 1};
    struct error error;
    assert_int_equal(ptx_parse(&input, &module, &error), -EBADMSG);
    if (!strstr(error.text, cause))
        assert_string_equal(error.text, cause);
    assert_int_equal(input.line, line);
}

/* Each term as its operand's number, then = if it is written, [ if it is in an address, its kind's
 * letter, and its index or value. */
static void assert_terms(const struct ptx_function *function, size_t at, const char *expected)
{
    const struct ptx_instruction *instruction = &function->instructions[at];
    const struct ptx_term *terms = ptx_terms(function, instruction);
    struct buf text = {0};
    for (size_t i = 0; i < instruction->term_count; i++) {
        const struct ptx_term *term = &terms[i];
        buf_printf(&text, "%s%d%s%s%s", i ? " " : "", term->operand, term->written ? "=" : "",
                   term->in_address ? "[" : "", term->negated ? "!" : "");
        if (term->kind == PTX_TERM_NAME)
            buf_puts(&text, term->name);
        else if (term->kind == PTX_TERM_INTEGER)
            buf_printf(&text, "#%lld", (long long)term->value);
        else
            buf_printf(&text, term->value ? "%c%d%+lld" : "%c%d", "rvfltn#x"[term->kind],
                       term -> index, (long long)term -> value);
    }
    assert_string_equal(buf_text(&text), expected);
    buf_free(&text);
}

static void operands_of_every_form_become_terms(void **state)
{
    (void)state;
    const struct ptx_function *k =
        parse(KERNEL(".shared .u32 a[4];\n"
                     "ld.shared::cta.v2.u32 {%r1, %r2}, [%r3+-8];\n"
                     "st.shared.u32 [a+4], %r1;\n"
                     "setp.lt.and.s32 p|q, %tid.x, (1 << 4) - 0x6 * 010, !p;\n"
                     "tex.2d.v4.u32.f32 {%r1, _}, [t, {%r2, 0f3F800000}];\n"
                     "ld.shared.u32 %r1, a[2]; bar.sync %r1, WARP_SZ; bar.red.or.pred p, 0, q;\n"
                     "future.op.e9m9 %r2, -1.5e-3, -%r1;\n"));
    assert_terms(k, 0, "0=r0 0=r1 1[r2-8");
    assert_terms(k, 1, "0[v0+4 1r0");
    assert_terms(k, 2, "0=r3 0=r4 1%tid.x 2#-32 3!r3");
    assert_terms(k, 3, "0=r0 0_ 1[t 1[r1 1[x0");
    assert_terms(k, 4, "0=r0 1[v0+8");
    assert_terms(k, 5, "0r0 1#32");
    assert_terms(k, 6, "0=r3 1#0 2r4");
    assert_terms(k, 7, "0=r1 1x0 2!r0");
    assert_int_equal(k->instructions[0].mnemonic->space, PTX_SPACE_SHARED);
    assert_int_equal(k->instructions[0].mnemonic->vector, 2);
    assert_int_equal(k->instructions[7].line, 11);
}

/* Inline assembly repeats its own names in scope after scope. */
static void each_scope_has_its_own_registers_and_labels(void **state)
{
    (void)state;
    const struct ptx_function *k = parse(KERNEL("mov.b32 %r1, 0;\n"
                                                "{ .reg .b64 %r<2>; add.u64 %r1, %r1, %r5; bra L;\n"
                                                "  { bra L; bra OUT; L: } mov.b32 %r5, 0; L: }\n"
                                                "{ L: bra L; } OUT: mov.b32 %r1, 0;\n"));
    assert_terms(k, 1, "0=r1 1r1 2r2");
    assert_terms(k, 2, "0l6");
    assert_terms(k, 3, "0l5");
    assert_terms(k, 4, "0l7");
    assert_terms(k, 6, "0l6");
    assert_terms(k, 7, "0=r0 1#0");
    assert_int_equal(k->registers[1].type, PTX_B64);
}

static void calls_name_their_callee_and_results(void **state)
{
    (void)state;
    const struct ptx_function *k =
        parse(HEAD ".func (.reg .b32 out) f(.reg .b32 in);\n.func g();\n"
                   ".global .u64 table[] = {g};\n"
                   ".func (.reg .b32 out) f(.reg .b32 in) { mov.b32 out, in; ret; }\n"
                   ".entry k() { .reg .b32 a; call.uni (a), f, (a); call g, (); call a, (a), p;\n"
                   "p: .callprototype _ (.reg .b32 _); }\n"
                   ".section .debug_info { .b64 f }\n");
    assert_int_equal(module.function_count, 3);
    assert_true(module.functions[0].has_body && !module.functions[1].has_body);
    assert_true(module.functions[0].registers[0].parameter);
    assert_true(!module.functions[0].address_taken && module.functions[1].address_taken);
    assert_terms(k, 0, "0=r0 1f0 2r0");
    assert_terms(k, 1, "0f1");
    assert_terms(k, 2, "0r0 1r0 2p");
}

static void ptx_1_4_is_read(void **state)
{
    (void)state;
    const struct ptx_function *k =
        parse("// nvopencc\r\n.version 1.4\r\n.target sm_13, map_f64_to_f32\r\n"
              ".file 28 \"k.cu\"\r\n.tex .u32 image;\r\n.const[2] .f32 c[2] = {1.0, 2e3};\r\n"
              ".entry k {\r\n.param .u32 n; .reg .u16 %rh<3>; .shared .v4 .f32 s[2][3];\r\n"
              ".loc 28 7 0\r\n$LBB1_k: mov.u16 %rh1, %ctaid.x; exit;\r\n}\r\n"
              "@@DWARF .byte 0x01, \"\r\n");
    assert_string_equal(module.target, "sm_13");
    assert_int_equal(module.variables[3].bytes, 96);
    assert_int_equal(module.variables[3].alignment, 16);
    assert_int_equal(k->instructions[1].line, 10);
    assert_int_equal(k->instructions[1].source.line, 7);
    assert_string_equal(ptx_file_name(&module, k->instructions[1].source.file), "k.cu");
}

static void the_manner_of_triton_and_rust_is_read(void **state)
{
    (void)state;
    const struct ptx_function *k =
        parse(HEAD ".address_size 64\n.extern .shared .align 16 .b8 global_smem[];\n"
                   ".visible .entry _ZN1k3run$LT$T$GT$17h00E(\n"
                   "  .param .u64 .ptr .global .align 1 p0, .param .align 64 .b8 p1[128])\n"
                   ".reqntid 128 .pragma \"nounroll\"; .explicitcluster .reqnctapercluster 2, 1\n"
                   "{ .reg .pred %p<2>; .reg.b32 %r<3>;\n"
                   ".loc 1 5 2, function_name $L__s, inlined_at 2 9 1\n"
                   "// begin inline asm\n"
                   "@%p1 ld.global.L1::evict_last.b32 { %r1 }, [ %r2 + 0 ];\n"
                   "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r1,%r2}, 1, 2, %p1; }\n"
                   ".file 1 \"/src\" \"k.py\", 0, 0\n.section .debug_macinfo { }\n");
    assert_memory_equal(k->required_block, ((int32_t[]){128, 1, 1}), 12);
    assert_true(module.variables[0].external && module.variables[0].bytes == 0);
    assert_int_equal(module.variables[1].alignment, 8);
    assert_int_equal(k->instructions[0].guard, 0);
    assert_true(k->instructions[1].mnemonic->reads_first);
    assert_string_equal(ptx_file_name(&module, k->instructions[0].source.file), "/src/k.py");
}

static void modules_that_follow_each_other_are_read_in_turn(void **state)
{
    (void)state;
    static const char text[] = KERNEL("ret;\n") "\0\n" KERNEL("exit;\n");
    struct ptx_lexer input = {text, text + sizeof(text), 1};
    struct error error;
    for (int line = 5; line <= 12; line += 7) {
        ptx_module_free(&module);
        assert_int_equal(ptx_parse(&input, &module, &error), 0);
        assert_int_equal(module.functions[0].instructions[0].line, line);
    }
    assert_ptr_equal(input.at, input.end);
}

static void faults_have_a_line_and_a_cause(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int line;
        const char *cause;
    } cases[] = {
        {"", 1, "empty"},
        {"\177ELF", 1, "not PTX"},
        {"\n__global__ void k() {}", 2, "not PTX"},
        {".version x", 1, "a version"},
        {KERNEL("mov.b32 %r1 %r2;\n"), 5, "expected ',' or ';', not '%r2'"},
        {KERNEL("\nbra nowhere;\nret;\n"), 6, "there is no label nowhere"},
        {KERNEL("t: .branchtargets gone;\n"), 5, "there is no label gone"},
        {KERNEL("@z ret;\n"), 5, "a predicate register"},
        {KERNEL("mov.b32 %r1, 1 / 0;\n"), 5, "divided by zero"},
        {KERNEL("mov.b64 %r1, 99999999999999999999;\n"), 5, "64 bits"},
        {KERNEL(".shared .b8 a[1000000][1000000][1000000];\n"), 5, "larger than"},
        {KERNEL(".reg .b32 %x<4000000000>;\n"), 5, "at most"},
        {KERNEL(".shared .align 3 .b8 a[1];\n"), 5, "power of two"},
        {HEAD ".entry a() { ret;\n.entry b() { ret; }", 4, "a is not closed"},
        {HEAD ".entry a() {}\n.entry a() {}", 4, "two bodies"},
        {HEAD "/* a\nb", 4, "inside a comment"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_refused(cases[i].text, strlen(cases[i].text), cases[i].line, cases[i].cause);
}

static void a_function_that_is_cut_anywhere_is_refused(void **state)
{
    (void)state;
    static const char text[] =
        HEAD ".visible .entry k(.param .u64 a) .maxntid 1, 2 { .reg .b32 %r<3>; .reg .pred p; "
             "L: @!p ld.param.v2.u32 {%r1, %r2}, [a+4]; { bra L; } .pragma \"x\"; }";
    for (size_t len = strlen(HEAD ".visible"); len < strlen(text); len++)
        assert_refused(text, len, 3, "");
    assert_refused(text, strlen(text) - 1, 3, "cut off inside the function k");
}

static void repeat(struct buf *text, const char *piece, int count)
{
    for (int i = 0; i < count; i++)
        buf_puts(text, piece);
}

static void absurd_nesting_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {".entry k() ", "{"},
        {".entry k() { mov.b32 a, ", "("},
        {".entry k() { mov.b32 a, ", "-"},
        {".entry k() { mov.b32 a, ", "{"},
        {".global .b8 a[1] = ", "{"},
        {".entry k() { mov.b32 a, ", "1?"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct buf text = {0};
        buf_printf(&text, HEAD "%s", cases[i][0]);
        repeat(&text, cases[i][1], 100000);
        assert_refused(text.data, text.len, 3, "nested");
        buf_free(&text);
    }
}

static void a_billion_declared_registers_cost_nothing(void **state)
{
    (void)state;
    assert_int_equal(
        parse(KERNEL(".reg .b32 %x<999999999>; mov.b32 %x999999998, %x0;"))->register_count, 2);
}

static void assert_next(const struct ptx_flow *flow, int32_t block, int32_t count,
                        const int32_t *next)
{
    assert_int_equal(flow->blocks[block].next.count, count);
    assert_memory_equal(flow->blocks[block].next.blocks, next, (size_t)count * sizeof(*next));
}

static void blocks_end_at_real_branches_only(void **state)
{
    (void)state;
    const struct ptx_function *k =
        parse(HEAD ".func stop() .noreturn;\n.entry k() { .reg .pred p; .reg .b32 i;\n"
                   "@p st.u32 [0], i; UNUSED: @p ret;\n"
                   "LOOP: t: .branchtargets A, LOOP; brx.idx i, t;\n"
                   "trap;\n"
                   "A: @p bra END;\n"
                   "call stop; END: }");
    struct ptx_flow flow;
    assert_int_equal(ptx_flow_build(&flow, &module, k), 0);
    assert_int_equal(flow.count, 6);
    assert_next(&flow, 0, 2, (int32_t[]){5, 1});
    assert_next(&flow, 1, 2, (int32_t[]){3, 1});
    assert_next(&flow, 3, 2, (int32_t[]){5, 4});
    assert_next(&flow, 4, 1, (int32_t[]){5});
    assert_int_equal(flow.blocks[2].rank, PTX_NONE);
    assert_int_equal(flow.blocks[4].dominator, 3);
    assert_int_equal(flow.blocks[5].dominator, 0);
    ptx_flow_free(&flow);
}

enum {
    NODES = 12,
};

struct graph {
    int32_t edges[2][NODES][3 * NODES];
    int32_t counts[2][NODES];
};

static struct ptx_edges edges_of(const void *argument, int32_t node, bool forward)
{
    struct graph *graph = (struct graph *)argument;
    return (struct ptx_edges){graph->edges[forward][node], graph->counts[forward][node]};
}

/* The nodes that can be reached from node 0 without passing one, as bits. */
static uint32_t reached_without(const struct graph *graph, int32_t barred)
{
    uint32_t reached = barred != 0;
    for (int round = 0; round < NODES; round++)
        for (int32_t node = 0; node < NODES; node++)
            for (int32_t i = 0; (reached >> node & 1) && i < graph->counts[1][node]; i++)
                if (graph->edges[1][node][i] != barred)
                    reached |= 1U << graph->edges[1][node][i];
    return reached;
}

static void dominators_are_the_nodes_that_every_path_passes(void **state)
{
    (void)state;
    for (uint64_t seed = 1, round = 0; round < 500; round++) {
        struct graph graph = {0};
        for (uint32_t left = random_below(&seed, 3 * NODES); left > 0; left--) {
            int32_t from = (int32_t)random_below(&seed, NODES);
            int32_t to = (int32_t)random_below(&seed, NODES);
            graph.edges[1][from][graph.counts[1][from]++] = to;
            graph.edges[0][to][graph.counts[0][to]++] = from;
        }
        struct ptx_dominators found;
        assert_int_equal(ptx_dominators_find(&found, edges_of, &graph, NODES, 0), 0);
        uint32_t all = reached_without(&graph, PTX_NONE);
        assert_int_equal(found.reached, __builtin_popcount(all));

        for (int32_t barred = 0; barred < NODES; barred++) {
            uint32_t dominated = 0;
            for (int32_t node = 0; node < NODES; node++)
                for (int32_t up = node; up != PTX_NONE; up = found.immediate[up])
                    dominated |= (uint32_t)(up == barred) << node;
            assert_int_equal(dominated & all, all & ~reached_without(&graph, barred));
        }
        free(found.immediate);
        free(found.order);
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, forget)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(operands_of_every_form_become_terms),
        TEST(each_scope_has_its_own_registers_and_labels),
        TEST(calls_name_their_callee_and_results),
        TEST(ptx_1_4_is_read),
        TEST(the_manner_of_triton_and_rust_is_read),
        TEST(modules_that_follow_each_other_are_read_in_turn),
        TEST(faults_have_a_line_and_a_cause),
        TEST(a_function_that_is_cut_anywhere_is_refused),
        TEST(absurd_nesting_is_refused),
        TEST(a_billion_declared_registers_cost_nothing),
        TEST(blocks_end_at_real_branches_only),
        TEST(dominators_are_the_nodes_that_every_path_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
