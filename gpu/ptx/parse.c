/* A module's own statements, and the heads of its functions. */
#include <stdlib.h>

#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

/* Lines and indexes are 32 bits wide. */
#define TEXT_MAX (INT64_C(1) << 30)

static void read_version(struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    if (token->kind == PTX_TOKEN_END && parser->status == 0)
        parser_fail(parser, "it is empty, not PTX");
    if (!parser_take_dotted(parser, "version")) {
        parser->status = parser->status == -EBADMSG && token->len ? 0 : parser->status;
        parser_fail(parser, "it is not PTX, which starts with .version");
    }

    const char *dot = token->kind == PTX_TOKEN_FLOAT ? memchr(token->text, '.', token->len) : NULL;
    if (!dot || dot > token->text + 2 || dot + 1 == token->text + token->len)
        parser_expected(parser, "a version such as 8.5");
    parser_next(parser);
}

static void read_target(struct parser *parser)
{
    do {
        const struct symbol *word = parser_take_name(parser, "a target such as sm_90");
        if (word && strncmp(word->text, "sm_", strlen("sm_")) == 0)
            parser->module->target = word->text;
        parser->module->debug |= word && strcmp(word->text, "debug") == 0;
    } while (parser_take_sign(parser, ','));
}

/* LLVM can give the folder and the name apart. */
void parser_file(struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    parser_next(parser);
    int64_t number = parser_count(parser, INT32_MAX - 1, "a file's number");
    if (token->kind != PTX_TOKEN_STRING)
        parser_expected(parser, "a file's name");

    buf_clear(&parser->word);
    for (; token->kind == PTX_TOKEN_STRING; parser_next(parser)) {
        if (token->len && token->text[0] == '/')
            buf_clear(&parser->word);
        buf_puts(&parser->word, parser->word.len ? "/" : "");
        buf_put(&parser->word, token->text, token->len);
    }
    while (parser_take_sign(parser, ','))
        parser_next(parser);

    const char *text = buf_text(&parser->word);
    const struct symbol *name = parser_symbol(parser, text, strlen(text));
    if (name)
        parser_allocated(parser, !parser->word.failed &&
                                     idmap_put_pointer(&parser->module->files, (uint64_t)number + 1,
                                                       (char *)name->text) == 0);
}

static void read_block(struct parser *parser, int32_t size[3])
{
    size[0] = size[1] = size[2] = 1;
    size_t i = 0;
    do {
        size[i] = (int32_t)parser_count(parser, 1 << 20, "a block's size");
    } while (++i < 3 && parser_take_sign(parser, ','));
}

/* What stands between the parameters and the body. One that is not known has numbers or strings. */
static void read_tuning(struct parser *parser)
{
    struct ptx_function *function = parser->function;
    const struct ptx_token *token = &parser->token;
    while (token->kind == PTX_TOKEN_DOTTED) {
        bool pragma = parser_at_dotted(parser, "pragma");
        function->no_return |= parser_at_dotted(parser, "noreturn");
        if (parser_take_dotted(parser, "reqntid")) {
            read_block(parser, function->required_block);
        } else if (parser_take_dotted(parser, "maxntid")) {
            read_block(parser, function->largest_block);
        } else if (parser_take_dotted(parser, "minnctapersm")) {
            function->blocks_per_sm_min = (int32_t)parser_count(parser, 1 << 20, ".minnctapersm");
        } else if (parser_take_dotted(parser, "maxnreg")) {
            function->registers_max = (int32_t)parser_count(parser, 1 << 20, ".maxnreg");
        } else {
            do {
                parser_skip_group(parser);
            } while (token->kind == PTX_TOKEN_INTEGER || token->kind == PTX_TOKEN_STRING ||
                     parser_at_sign(parser, ',') || parser_at_sign(parser, '('));
            if (pragma)
                parser_expect_sign(parser, ';');
        }
    }
}

/* A function that was declared before keeps its place, so that calls to it stay right. */
static struct ptx_function *find_function(struct parser *parser, struct symbol *name)
{
    struct ptx_module *module = parser->module;
    if (name->plain && parser->bindings[name->plain - 1].kind == PTX_TERM_FUNCTION)
        return &module->functions[parser->bindings[name->plain - 1].index];

    if (!parser_allocated(parser, array_reserve(&module->functions, &parser->function_capacity,
                                                module->function_count + 1,
                                                sizeof(*module->functions)) == 0) ||
        !parser_bind(parser, name, false, PTX_TERM_FUNCTION, (int32_t)module->function_count))
        return NULL;
    module->functions[module->function_count] =
        (struct ptx_function){.name = name->text, .line = parser->token.line, .alias_of = PTX_NONE};
    return &module->functions[module->function_count++];
}

static void read_definition(struct parser *parser, int32_t line)
{
    struct ptx_function *function = parser->function;
    if (!parser_at_sign(parser, '{'))
        parser_expected(parser, "a body or ';'");
    if (function->has_body)
        parser_fail(parser, "the function %.200s has two bodies", function->name);
    if (parser->status < 0)
        return;
    function->has_body = true;
    function->line = line;
    parser->instruction_capacity = parser->term_capacity = 0;
    parser->register_capacity = parser->target_capacity = 0;
    parser_body(parser);
    idmap_free(&parser->members);
}

/* The results stand before the name but belong to the function, so they are read second. */
static void read_function(struct parser *parser)
{
    int32_t line = parser->token.line;
    bool entry = parser_at_dotted(parser, "entry");
    parser_next(parser);
    if (parser_take_dotted(parser, "attribute"))
        parser_skip_group(parser);
    struct ptx_lexer results = parser->before;
    bool has_results = parser_at_sign(parser, '(');
    if (has_results)
        parser_skip_group(parser);

    struct symbol *name = parser_take_name(parser, "a function's name");
    parser->function = name ? find_function(parser, name) : NULL;
    if (!parser->function)
        return;
    parser->function->entry = entry;
    parser->function->linked |= parser->linked;
    struct scope scope = parser_open_scope(parser);
    if (has_results) {
        struct ptx_lexer rest = parser->before;
        parser->lexer = results;
        parser_next(parser);
        parser_parameters(parser);
        parser->lexer = rest;
        parser_next(parser);
    }
    if (parser_at_sign(parser, '('))
        parser_parameters(parser);
    read_tuning(parser);
    if (!parser_take_sign(parser, ';'))
        read_definition(parser, line);
    parser_close_scope(parser, scope);
    parser->function = NULL;
}

static int32_t take_function(struct parser *parser)
{
    struct ptx_term term = {0};
    if (parser->token.kind != PTX_TOKEN_NAME ||
        !parser_resolve(parser, parser->token.text, parser->token.len, &term) ||
        term.kind != PTX_TERM_FUNCTION)
        parser_expected(parser, "a function that has been declared");
    parser_next(parser);
    return term.index;
}

static void read_alias(struct parser *parser)
{
    int32_t alias = take_function(parser);
    parser_expect_sign(parser, ',');
    int32_t function = take_function(parser);
    parser_expect_sign(parser, ';');
    if (parser->status == 0)
        parser->module->functions[alias].alias_of = function;
}

/* Debug data names every function, which is not the taking of its address. */
static void skip_section(struct parser *parser)
{
    while (parser->token.kind != PTX_TOKEN_END && !parser_at_sign(parser, '}'))
        parser_next(parser);
    parser_expect_sign(parser, '}');
}

static void read_statement(struct parser *parser)
{
    bool external = false;
    parser->linked = false;
    while (parser_at_dotted(parser, "extern") || parser_at_dotted(parser, "visible") ||
           parser_at_dotted(parser, "weak") || parser_at_dotted(parser, "common")) {
        external |= parser_at_dotted(parser, "extern");
        parser->linked = true;
        parser_next(parser);
    }

    if (parser_at_dotted(parser, "entry") || parser_at_dotted(parser, "func"))
        read_function(parser);
    else if (parser_at_declaration(parser))
        parser_declaration(parser, external);
    else if (parser_take_dotted(parser, "target"))
        read_target(parser);
    else if (parser_take_dotted(parser, "address_size"))
        (void)parser_count(parser, 64, "the address size");
    else if (parser_at_dotted(parser, "file"))
        parser_file(parser);
    else if (parser_take_dotted(parser, "alias"))
        read_alias(parser);
    else if (parser_take_dotted(parser, "section"))
        skip_section(parser);
    else if (parser->token.kind == PTX_TOKEN_DOTTED)
        parser_skip_statement(parser);
    else if (!parser_take_sign(parser, ';'))
        parser_expected(parser, "a directive");
}

int ptx_parse(struct ptx_lexer *input, struct ptx_module *module, struct error *error)
{
    *module = (struct ptx_module){
        .texts = DICT_OF(struct symbol),
        .mnemonics = DICT_OF(struct ptx_mnemonic),
    };
    struct parser parser = {*input, .token.line = input->line, .error = error, .module = module};
    if (input->end - input->at > TEXT_MAX)
        return error_set(error, -EBADMSG, "it is larger than 1 GiB");

    parser_next(&parser);
    read_version(&parser);
    while (parser.token.kind != PTX_TOKEN_END && !parser_at_dotted(&parser, "version"))
        read_statement(&parser);

    *input = parser.token.kind == PTX_TOKEN_END ? parser.lexer : parser.before;
    free(parser.bindings);
    free(parser.loose_ends);
    idmap_free(&parser.members);
    buf_free(&parser.word);
    if (parser.status < 0) {
        input->line = parser.failed_line;
        ptx_module_free(module);
    }
    return parser.status;
}
