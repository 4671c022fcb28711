/* The analysis of a module that a test has written. */
#ifndef TESTS_UNIT_PTX_ANALYSED_H
#define TESTS_UNIT_PTX_ANALYSED_H

#include <string.h>

#include "base/buf.h"
#include "gpu/ptx/analysis.h"
#include "gpu/ptx/parse.h"
#include "tests/unit/unit.h"

/* Takes one line, so that the next is line 2. */
#define MODULE(target) ".version 8.8 .target " target " .address_size 64 "
#define REGISTERS ".reg .b32 %r<99999>; .reg .b64 %d<9>; .reg .pred %p<9>;"

struct analysed {
    struct ptx_module module;
    struct ptx_analysis analysis;
};

/* Returns the report on the last function that has a body. */
static inline const struct ptx_report *analyse(struct analysed *out, const char *text,
                                               struct ptx_options options)
{
    struct ptx_lexer lexer = {text, text + strlen(text), 1};
    struct error error;
    assert_int_equal(ptx_parse(&lexer, &out->module, &error), 0);
    assert_int_equal(ptx_analyse(&out->module, &options, &out->analysis), 0);
    assert_true(out->analysis.count > 0);
    return &out->analysis.reports[out->analysis.count - 1];
}

static inline void analysed_free(struct analysed *analysed)
{
    ptx_analysis_free(&analysed->analysis);
    ptx_module_free(&analysed->module);
}

#endif
