/* The state that the parts of the parser share.
 *
 * The first failure is kept, and after it every token is the end. So a part checks nothing but that
 * its loops stop there. */
#ifndef GPU_PTX_PARSE_PARSER_H
#define GPU_PTX_PARSE_PARSER_H

#include "base/buf.h"
#include "gpu/ptx/parse.h"

enum {
    PTX_NESTING_MAX = 200,
    PTX_NAME_MAX = 1 << 20,
    PTX_MNEMONIC_MAX = 512,
    PTX_TERMS_MAX = 4096, /* of one instruction */
};

/* What a name stands for in one scope. */
struct binding {
    struct symbol *symbol;
    int32_t hidden; /* the binding that it hides, counted from 1; or 0 */
    bool family;    /* %r<100>: `value` registers whose names end in a number */
    uint8_t kind;   /* enum ptx_term_kind */
    int32_t index;  /* as in a term. A register gets it at its first use */
    int64_t value;
    uint32_t serial;
    struct ptx_register declared;
};

/* A name, with its innermost bindings counted from 1. */
struct symbol {
    const char *text;
    int32_t plain;
    int32_t family;
};

/* A name that may be a label further down. */
struct loose_end {
    const struct symbol *symbol;
    bool is_target; /* `place` is in the function's targets, and not its terms */
    uint32_t place;
    int32_t line;
};

struct scope {
    size_t first_binding;
    size_t first_loose_end;
};

struct parser {
    struct ptx_lexer lexer;
    struct ptx_lexer before; /* the token */
    struct ptx_token token;
    int status;
    int32_t failed_line;
    struct error *error;

    struct ptx_module *module;
    size_t function_capacity;
    size_t variable_capacity;
    struct buf word;
    bool linked;           /* the module's present statement has a linking directive */
    bool skipped_function; /* set on skipping a function's name */

    struct binding *bindings;
    size_t binding_count;
    size_t binding_capacity;
    uint32_t serials;
    struct idmap members; /* of families: a register's index plus 1, by serial and number */
    struct loose_end *loose_ends;
    size_t loose_end_count;
    size_t loose_end_capacity;

    /* The function being read. No other is added meanwhile, so it stays where it is. */
    struct ptx_function *function;
    size_t instruction_capacity;
    size_t term_capacity;
    size_t register_capacity;
    size_t target_capacity;
    struct ptx_place source;
};

/* parser.c: tokens and failures. */
void parser_fail(struct parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void parser_expected(struct parser *parser, const char *what);

/* Returns whether `done`; if not, the parser has failed for want of memory. */
bool parser_allocated(struct parser *parser, bool done);

void parser_next(struct parser *parser);
bool parser_at_sign(const struct parser *parser, char sign);
bool parser_at_dotted(const struct parser *parser, const char *word);
bool parser_take_sign(struct parser *parser, char sign);
bool parser_take_dotted(struct parser *parser, const char *word);
void parser_expect_sign(struct parser *parser, char sign);

/* From an opening bracket to past its partner, or up to and past a semicolon. Either notes the
 * functions that are named on the way. */
void parser_skip_group(struct parser *parser);
void parser_skip_statement(struct parser *parser);

/* expression.c: a constant expression. One with a float in it has no value. */
int64_t parser_expression(struct parser *parser, bool *is_float);
int64_t parser_count(struct parser *parser, int64_t max, const char *what);

/* scope.c: names. Those that return a pointer give NULL after a failure. */
struct symbol *parser_symbol(struct parser *parser, const char *text, size_t len);
struct symbol *parser_take_name(struct parser *parser, const char *what);
struct binding *parser_bind(struct parser *parser, struct symbol *symbol, bool family,
                            enum ptx_term_kind kind, int32_t index);
struct scope parser_open_scope(const struct parser *parser);
void parser_close_scope(struct parser *parser, struct scope scope);
void parser_leave_loose(struct parser *parser, const struct symbol *symbol, bool is_target,
                        size_t place);

/* Fills in the term's kind and index. Returns false if the name is not declared. */
bool parser_resolve(struct parser *parser, const char *text, size_t len, struct ptx_term *term);

/* declaration.c: at a state space or .reg. `external` is from the words before it. */
bool parser_at_declaration(const struct parser *parser);
void parser_declaration(struct parser *parser, bool external);
void parser_parameters(struct parser *parser);

/* body.c */
void parser_body(struct parser *parser);

/* instruction.c: `name` is its first word, which has been taken. */
void parser_instruction(struct parser *parser, struct ptx_instruction instruction,
                        const struct ptx_token *name);

/* ../parse.c: .file, which old compilers also put inside functions. */
void parser_file(struct parser *parser);

#endif
