/* Declarations of registers, variables and parameters. */
#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

#define VARIABLE_BYTES_MAX (INT64_C(1) << 40)

enum {
    FAMILY_MAX = 999999999,
    ALIGNMENT_MAX = 1 << 20,
};

/* The words that come before the names. */
struct head {
    bool is_register;
    int32_t vector;
    struct ptx_variable variable;
};

bool parser_at_declaration(const struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    return parser_at_dotted(parser, "reg") ||
           (token->kind == PTX_TOKEN_DOTTED &&
            ptx_space_named(token->text, token->len) != PTX_SPACE_GENERIC);
}

static int64_t read_alignment(struct parser *parser)
{
    int64_t alignment = parser_count(parser, ALIGNMENT_MAX, "an alignment");
    if (alignment == 0 || (alignment & (alignment - 1)))
        parser_fail(parser, "an alignment must be a power of two");
    return alignment;
}

/* After .ptr, the space and the alignment are those of what a parameter points to. */
static struct head read_head(struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    struct head head = {parser_at_dotted(parser, "reg"),
                        1,
                        {.space = ptx_space_named(token->text, token->len), .line = token->line}};
    bool pointer = false;
    for (parser_next(parser); token->kind == PTX_TOKEN_DOTTED || parser_at_sign(parser, '[') ||
                              parser_at_sign(parser, '(');) {
        enum ptx_type type = ptx_type_named(token->text, token->len);
        if (parser_take_dotted(parser, "align")) {
            int64_t alignment = read_alignment(parser);
            head.variable.alignment = pointer ? head.variable.alignment : alignment;
            continue;
        }
        pointer |= parser_at_dotted(parser, "ptr");
        if (type != PTX_TYPE_NONE)
            head.variable.type = type;
        if (token->len == 2 && token->text[0] == 'v' && strchr("248", token->text[1]))
            head.vector = token->text[1] - '0';
        parser_skip_group(parser);
    }

    head.variable.bytes = (int64_t)ptx_type_bytes(head.variable.type) * head.vector;
    if (!head.variable.alignment)
        head.variable.alignment = head.variable.bytes ? head.variable.bytes : 1;
    return head;
}

static int64_t read_dimensions(struct parser *parser, int64_t bytes)
{
    while (parser_take_sign(parser, '[')) {
        int64_t count = parser_at_sign(parser, ']')
                            ? 0
                            : parser_count(parser, VARIABLE_BYTES_MAX, "the length of an array");
        if (__builtin_mul_overflow(bytes, count, &bytes) || bytes > VARIABLE_BYTES_MAX)
            parser_fail(parser, "a variable is larger than 1 TiB");
        parser_expect_sign(parser, ']');
    }
    return bytes;
}

static int32_t add_variable(struct parser *parser, const struct ptx_variable *variable)
{
    struct ptx_module *module = parser->module;
    if (!parser_allocated(parser, array_reserve(&module->variables, &parser->variable_capacity,
                                                module->variable_count + 1,
                                                sizeof(*module->variables)) == 0))
        return 0;
    module->variables[module->variable_count] = *variable;
    return (int32_t)module->variable_count++;
}

static void declare_one(struct parser *parser, const struct head *head)
{
    struct symbol *symbol = parser_take_name(parser, "a name");
    struct ptx_variable variable = head->variable;
    int64_t members = 1;
    bool family = parser_take_sign(parser, '<');
    if (family) {
        members = parser_count(parser, FAMILY_MAX, "a number of registers");
        parser_expect_sign(parser, '>');
    }
    /* A family of variables, such as s<4>, is kept as one. */
    variable.bytes = read_dimensions(parser, variable.bytes * members);
    if (head->is_register && !parser->function)
        parser_fail(parser, "a register is declared outside a function");
    if (parser->status < 0 || !symbol)
        return;

    variable.name = symbol->text;
    variable.function =
        parser->function ? (int32_t)(parser->function - parser->module->functions) : PTX_NONE;
    struct binding *binding = head->is_register
                                  ? parser_bind(parser, symbol, family, PTX_TERM_REGISTER, PTX_NONE)
                                  : parser_bind(parser, symbol, family, PTX_TERM_VARIABLE,
                                                add_variable(parser, &variable));
    if (binding) {
        binding->value = members;
        binding->declared = (struct ptx_register){variable.type, head->vector, variable.parameter};
    }
}

void parser_declaration(struct parser *parser, bool external)
{
    struct head head = read_head(parser);
    head.variable.external = external;
    head.variable.linked = parser->linked && !parser->function;
    do {
        declare_one(parser, &head);
        parser->skipped_function = false;
        bool has_value = parser_take_sign(parser, '=');
        while (has_value && parser->token.kind != PTX_TOKEN_END && !parser_at_sign(parser, ',') &&
               !parser_at_sign(parser, ';'))
            parser_skip_group(parser);
        if (parser->skipped_function && !head.is_register && parser->status == 0)
            parser->module->variables[parser->module->variable_count - 1].holds_function = true;
    } while (parser_take_sign(parser, ','));
    parser_expect_sign(parser, ';');
}

void parser_parameters(struct parser *parser)
{
    parser_expect_sign(parser, '(');
    while (parser_at_declaration(parser)) {
        struct head head = read_head(parser);
        head.variable.parameter = true;
        declare_one(parser, &head);
        if (!parser_take_sign(parser, ','))
            break;
    }
    while (parser_take_sign(parser, '.'))
        continue;
    parser_expect_sign(parser, ')');
}
