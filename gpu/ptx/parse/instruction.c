/* One instruction: its mnemonic, and its operands as a flat list of terms. */
#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

/* Appends the dotted words that follow to `word`. */
static void read_words(struct parser *parser, const struct ptx_token *first)
{
    buf_clear(&parser->word);
    buf_put(&parser->word, first->text, first->len);
    for (; parser->token.kind == PTX_TOKEN_DOTTED; parser_next(parser)) {
        buf_putc(&parser->word, '.');
        buf_put(&parser->word, parser->token.text, parser->token.len);
        if (parser->word.len > first->len + PTX_MNEMONIC_MAX)
            parser_fail(parser, "modifiers run to more than %d bytes", PTX_MNEMONIC_MAX);
    }
    parser_allocated(parser, !parser->word.failed);
}

static const struct ptx_mnemonic *read_mnemonic(struct parser *parser, const struct ptx_token *name)
{
    struct dict *mnemonics = &parser->module->mnemonics;
    bool added = false;
    read_words(parser, name);
    struct ptx_mnemonic *mnemonic =
        parser->status < 0 ? NULL
                           : dict_add(mnemonics, parser->word.data, parser->word.len, &added);
    if (parser_allocated(parser, mnemonic != NULL) && mnemonic && added)
        *mnemonic = ptx_mnemonic_of(dict_key(mnemonics, mnemonics->count - 1, NULL));
    return mnemonic;
}

static void add_term(struct parser *parser, struct ptx_instruction *instruction,
                     const struct ptx_term *term)
{
    struct ptx_function *function = parser->function;
    if (instruction->term_count == PTX_TERMS_MAX)
        parser_fail(parser, "an instruction has more than %d operands", PTX_TERMS_MAX);
    if (parser->status < 0 ||
        !parser_allocated(parser,
                          array_reserve(&function->terms, &parser->term_capacity,
                                        function->term_count + 1, sizeof(*function->terms)) == 0))
        return;
    function->terms[function->term_count++] = *term;
    instruction->term_count++;
}

/* array[3] counts in elements, and array[%r1] is an address of two terms. */
static bool read_index(struct parser *parser, struct ptx_term *term)
{
    bool is_float;
    if (term->kind != PTX_TERM_VARIABLE || !parser_take_sign(parser, '['))
        return false;
    term->in_address = true;
    if (parser->token.kind == PTX_TOKEN_NAME)
        return true;
    uint64_t size = (uint64_t)ptx_type_bytes(parser->module->variables[term->index].type);
    term->value = (int64_t)((uint64_t)parser_expression(parser, &is_float) * size);
    parser_expect_sign(parser, ']');
    return false;
}

static void read_named(struct parser *parser, struct ptx_term *term)
{
    struct ptx_token name = parser->token;
    bool declared = parser_resolve(parser, name.text, name.len, term);
    parser_next(parser);
    read_words(parser, &name);
    term->partial = declared && parser->word.len > name.len;

    int64_t offset = 0;
    bool is_float;
    if (parser_at_sign(parser, '+') || parser_at_sign(parser, '-'))
        offset = parser_expression(parser, &is_float);
    term->value = offset;
    if (declared || parser->status < 0)
        return;

    const struct symbol *symbol = parser_symbol(parser, parser->word.data, parser->word.len);
    term->kind = PTX_TERM_NAME;
    term->name = symbol ? symbol->text : "";
    if (strcmp(term->name, "WARP_SZ") == 0)
        *term = (struct ptx_term){PTX_TERM_INTEGER, term->operand, term->in_address,
                                  .value = (int64_t)((uint64_t)offset + PTX_WARP_SIZE)};
    else if (!strchr(term->name, '.'))
        parser_leave_loose(parser, symbol, false, parser->function->term_count);
}

static bool is_before_name(const struct parser *parser)
{
    struct ptx_lexer ahead = parser->lexer;
    return ptx_lex(&ahead).kind == PTX_TOKEN_NAME;
}

/* Returns whether it has opened a bracket. */
static bool read_term(struct parser *parser, struct ptx_instruction *instruction,
                      struct ptx_term term)
{
    if ((parser_at_sign(parser, '!') || parser_at_sign(parser, '-')) && is_before_name(parser)) {
        term.negated = true;
        parser_next(parser);
    }
    bool opened = false;
    if (parser->token.kind == PTX_TOKEN_NAME) {
        read_named(parser, &term);
        opened = parser->status == 0 && read_index(parser, &term);
    } else {
        bool is_float;
        term.value = parser_expression(parser, &is_float);
        term.kind = is_float ? PTX_TERM_FLOAT : PTX_TERM_INTEGER;
    }
    term.written = term.written && term.kind == PTX_TERM_REGISTER && !term.in_address;
    if (term.kind == PTX_TERM_FUNCTION && instruction->mnemonic->control != PTX_CALLS)
        parser->module->functions[term.index].address_taken = true;
    add_term(parser, instruction, &term);
    return opened;
}

/* The brackets that are open within an operand, as their closing signs. */
struct brackets {
    char closers[8];
    size_t depth;
};

static void open_bracket(struct parser *parser, struct brackets *open, char closer)
{
    if (open->depth == sizeof(open->closers))
        parser_fail(parser, "an operand has more than %zu nested brackets", sizeof(open->closers));
    else
        open->closers[open->depth++] = closer;
}

/* Parentheses are a list in a call, and anywhere else part of an expression. */
static void read_operand(struct parser *parser, struct ptx_instruction *instruction,
                         struct ptx_term blank)
{
    bool call = instruction->mnemonic->control == PTX_CALLS;
    struct brackets open = {0};
    while (parser->status == 0) {
        blank.in_address = memchr(open.closers, ']', open.depth) != NULL;
        if (parser_take_sign(parser, '[')) {
            open_bracket(parser, &open, ']');
            continue;
        }
        if (parser_at_sign(parser, '{') || (call && !open.depth && parser_at_sign(parser, '('))) {
            open_bracket(parser, &open, parser_at_sign(parser, '{') ? '}' : ')');
            parser_next(parser);
            continue;
        }
        bool empty = call && open.depth && parser_at_sign(parser, ')');
        if (!empty && read_term(parser, instruction, blank)) {
            open_bracket(parser, &open, ']');
            continue;
        }

        while (open.depth && parser_take_sign(parser, open.closers[open.depth - 1]))
            open.depth--;
        while (parser->token.kind == PTX_TOKEN_DOTTED && !open.depth)
            parser_next(parser);
        if (parser_take_sign(parser, '|'))
            continue;
        if (!open.depth)
            return;
        if (!parser_take_sign(parser, ','))
            parser_expect_sign(parser, open.closers[open.depth - 1]);
    }
}

void parser_instruction(struct parser *parser, struct ptx_instruction instruction,
                        const struct ptx_token *name)
{
    struct ptx_function *function = parser->function;
    instruction.mnemonic = read_mnemonic(parser, name);
    instruction.first_term = (uint32_t)function->term_count;
    if (!instruction.mnemonic)
        return;

    bool writes = instruction.mnemonic->control == PTX_CALLS ? parser_at_sign(parser, '(')
                                                             : instruction.mnemonic->writes_first;
    for (int operand = 0; !parser_at_sign(parser, ';') && parser->status == 0; operand++) {
        if (operand > 0 && !parser_take_sign(parser, ','))
            parser_expected(parser, "',' or ';'");
        if (operand > UINT8_MAX)
            parser_fail(parser, "an instruction has more than %d operands", UINT8_MAX);
        read_operand(parser, &instruction,
                     (struct ptx_term){.operand = (uint8_t)operand, .written = writes && !operand});
    }
    parser_next(parser);

    if (parser->status == 0 &&
        parser_allocated(parser,
                         array_reserve(&function->instructions, &parser->instruction_capacity,
                                       function->instruction_count + 1,
                                       sizeof(*function->instructions)) == 0))
        function->instructions[function->instruction_count++] = instruction;
}
