/* The statements of a function, and its nested scopes. */
#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

/* It has no semicolon. What follows the column tells where the code was inlined. */
static void read_location(struct parser *parser)
{
    int32_t line = parser->token.line;
    parser_next(parser);
    parser->source.file = (int32_t)parser_count(parser, INT32_MAX - 1, "a file's number");
    parser->source.line = (int32_t)parser_count(parser, INT32_MAX, "a line number");
    if (parser->token.kind == PTX_TOKEN_INTEGER)
        parser_next(parser);
    if (parser_at_sign(parser, ','))
        while (parser->token.kind != PTX_TOKEN_END && parser->token.line == line)
            parser_next(parser);
}

static void read_targets(struct parser *parser, struct symbol *name)
{
    struct ptx_function *function = parser->function;
    size_t first = function->target_count;
    do {
        const struct symbol *label = parser_take_name(parser, "a label");
        if (!parser_allocated(parser, array_reserve(&function->targets, &parser->target_capacity,
                                                    function->target_count + 1,
                                                    sizeof(*function->targets)) == 0))
            return;
        parser_leave_loose(parser, label, true, function->target_count);
        function->targets[function->target_count++] = PTX_NONE;
    } while (parser_take_sign(parser, ','));
    parser_expect_sign(parser, ';');

    struct binding *binding = parser_bind(parser, name, false, PTX_TERM_TARGETS, (int32_t)first);
    if (binding)
        binding->value = (int64_t)(function->target_count - first);
}

static void read_label(struct parser *parser, const struct ptx_token *name)
{
    struct symbol *symbol = parser_symbol(parser, name->text, name->len);
    if (parser_take_dotted(parser, "branchtargets"))
        read_targets(parser, symbol);
    else if (parser_at_dotted(parser, "callprototype") || parser_at_dotted(parser, "calltargets"))
        parser_skip_statement(parser);
    else
        parser_bind(parser, symbol, false, PTX_TERM_LABEL,
                    (int32_t)parser->function->instruction_count);
}

static void read_guard(struct parser *parser, struct ptx_instruction *instruction)
{
    const struct ptx_token *token = &parser->token;
    struct ptx_term term = {0};
    instruction->guard_negated = parser_take_sign(parser, '!');
    if (token->kind != PTX_TOKEN_NAME || !parser_resolve(parser, token->text, token->len, &term) ||
        term.kind != PTX_TERM_REGISTER)
        parser_expected(parser, "a predicate register that has been declared");
    instruction->guard = term.index;
    parser_next(parser);
}

static void read_statement(struct parser *parser)
{
    struct ptx_instruction instruction = {
        .line = parser->token.line, .source = parser->source, .guard = PTX_NONE};
    if (parser_take_sign(parser, '@'))
        read_guard(parser, &instruction);

    struct ptx_token name = parser->token;
    if (name.kind != PTX_TOKEN_NAME)
        parser_expected(parser, "an instruction");
    parser_next(parser);
    if (instruction.guard == PTX_NONE && parser_take_sign(parser, ':'))
        read_label(parser, &name);
    else
        parser_instruction(parser, instruction, &name);
}

static void read_directive(struct parser *parser)
{
    bool external = parser_take_dotted(parser, "extern");
    if (parser_at_declaration(parser))
        parser_declaration(parser, external);
    else if (parser_at_dotted(parser, "loc"))
        read_location(parser);
    else if (parser_at_dotted(parser, "file"))
        parser_file(parser);
    else if (parser_at_dotted(parser, "entry") || parser_at_dotted(parser, "version") ||
             parser_at_dotted(parser, "visible") || parser_at_dotted(parser, "func"))
        parser_fail(parser, "the function %.200s is not closed", parser->function->name);
    else
        parser_skip_statement(parser);
}

/* Names that are still loose are special registers, or not ours to judge, unless one is branched
 * to. */
static void check_branches(struct parser *parser)
{
    const struct ptx_function *function = parser->function;
    for (size_t i = 0; i < parser->loose_end_count; i++) {
        const struct loose_end *end = &parser->loose_ends[i];
        if (end->is_target && parser->status == 0) {
            parser->token.line = end->line;
            parser_fail(parser, "there is no label %.200s", end->symbol->text);
        }
    }
    for (size_t i = 0; parser->status == 0 && i < function->instruction_count; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_term *target = ptx_operand(function, instruction, 0);
        if (instruction->mnemonic->control != PTX_BRANCHES ||
            (target && target->kind != PTX_TERM_NAME))
            continue;
        parser->token.line = instruction->line;
        parser_fail(parser, "there is no label %.200s", target ? target->name : "to branch to");
    }
    parser->loose_end_count = 0;
}

void parser_body(struct parser *parser)
{
    struct scope scopes[PTX_NESTING_MAX];
    size_t depth = 0;
    parser->source = (struct ptx_place){PTX_NONE, 0};
    do {
        if (parser_at_sign(parser, '{') && depth == PTX_NESTING_MAX)
            parser_fail(parser, "scopes are nested more than %d deep", PTX_NESTING_MAX);
        else if (parser_take_sign(parser, '{'))
            scopes[depth++] = parser_open_scope(parser);
        else if (depth && parser_take_sign(parser, '}'))
            parser_close_scope(parser, scopes[--depth]);
        else if (parser->token.kind == PTX_TOKEN_DOTTED)
            read_directive(parser);
        else if (!parser_take_sign(parser, ';'))
            read_statement(parser);
    } while (depth && parser->status == 0);
    check_branches(parser);
}
