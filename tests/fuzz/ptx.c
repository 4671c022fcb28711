/* PTX text, through the parser and every measure and check. */
#include "gpu/ptx/analysis.h"
#include "gpu/ptx/parse.h"
#include "tests/fuzz/fuzz.h"

void fuzz_start(void)
{
}

static void check_term(const struct ptx_module *module, const struct ptx_function *function,
                       const struct ptx_term *term)
{
    size_t index = (size_t)term->index;
    if (term->kind == PTX_TERM_REGISTER)
        assert_true(index < function->register_count);
    else if (term->kind == PTX_TERM_VARIABLE)
        assert_true(index < module->variable_count);
    else if (term->kind == PTX_TERM_FUNCTION)
        assert_true(index < module->function_count);
    else if (term->kind == PTX_TERM_LABEL)
        assert_true(index <= function->instruction_count);
    else if (term->kind == PTX_TERM_TARGETS)
        assert_true(index + (size_t)term->value <= function->target_count);
    else if (term->kind == PTX_TERM_NAME)
        assert_non_null(term->name);
}

static void check_module(const struct ptx_module *module, size_t len, int32_t last_line)
{
    for (size_t i = 0; i < module->function_count; i++)
        for (size_t j = 0; j < module->functions[i].term_count; j++)
            check_term(module, &module->functions[i], &module->functions[i].terms[j]);

    struct ptx_options options = PTX_OPTIONS_DEFAULT;
    struct ptx_analysis analysis;
    if (len % 2)
        options = (struct ptx_options){.block = {16, 4, 1}, .dynamic_shared_bytes = 64};
    assert_int_equal(ptx_analyse(module, &options, &analysis), 0);
    for (size_t i = 0; i < analysis.count; i++) {
        const struct ptx_report *report = &analysis.reports[i];
        assert_true(report->shared_bytes >= 0);
        assert_true((size_t)(report->branches + report->barriers) <=
                    report->function->instruction_count);
        for (size_t j = 0; j < report->findings.count; j++)
            assert_in_range(report->findings.items[j].line, 1, last_line);
    }
    ptx_analysis_free(&analysis);
}

void fuzz_one(const uint8_t *data, size_t len)
{
    struct ptx_lexer input = {(const char *)data, (const char *)data + len, 1};
    do {
        struct ptx_module module;
        struct error error = {""};
        const char *start = input.at;
        int rc = ptx_parse(&input, &module, &error);
        if (rc < 0) {
            assert_int_equal(rc, -EBADMSG);
            assert_true(error.text[0] && input.line >= 1 && (size_t)input.line <= len + 1);
            return;
        }
        assert_true(input.at > start);
        check_module(&module, len, input.line);
        ptx_module_free(&module);
    } while (input.at < input.end);
}
