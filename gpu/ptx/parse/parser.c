#include "gpu/ptx/parse/parser.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/arith.h"

enum {
    QUOTED_MAX = 40,
};

static void stop(struct parser *parser, int status)
{
    parser->status = status;
    parser->failed_line = parser->token.line;
    parser->token.kind = PTX_TOKEN_END;
}

void parser_fail(struct parser *parser, const char *format, ...)
{
    if (parser->status < 0)
        return;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(parser->error->text, sizeof(parser->error->text), format, args);
    va_end(args);
    stop(parser, -EBADMSG);
}

void parser_expected(struct parser *parser, const char *what)
{
    const struct ptx_token *token = &parser->token;
    if (token->kind == PTX_TOKEN_END && parser->function)
        parser_fail(parser, "the file is cut off inside the function %.200s",
                    parser->function->name);
    else if (token->kind == PTX_TOKEN_END)
        parser_fail(parser, "the file is cut off: expected %s", what);
    else
        parser_fail(parser, "expected %s, not '%s%.*s'", what,
                    token->kind == PTX_TOKEN_DOTTED ? "." : "",
                    (int)min_size(token->len, QUOTED_MAX), token->text);
}

bool parser_allocated(struct parser *parser, bool done)
{
    if (!done && parser->status == 0) {
        error_format(parser->error, "out of memory");
        stop(parser, -ENOMEM);
    }
    return done;
}

void parser_next(struct parser *parser)
{
    if (parser->status < 0)
        return;
    int32_t line = parser->token.line;
    parser->before = parser->lexer;
    parser->token = ptx_lex(&parser->lexer);
    if (parser->token.kind == PTX_TOKEN_END)
        parser->token.line = line;
    else if (parser->token.kind == PTX_TOKEN_BAD)
        parser_fail(parser, "found %s", parser->token.text);
    else if (parser->token.len > PTX_NAME_MAX)
        parser_fail(parser, "a word is longer than %d bytes", PTX_NAME_MAX);
}

bool parser_at_sign(const struct parser *parser, char sign)
{
    return parser->token.kind == PTX_TOKEN_SIGN && parser->token.text[0] == sign;
}

bool parser_at_dotted(const struct parser *parser, const char *word)
{
    const struct ptx_token *token = &parser->token;
    return token->kind == PTX_TOKEN_DOTTED && token->len == strlen(word) &&
           memcmp(token->text, word, token->len) == 0;
}

bool parser_take_sign(struct parser *parser, char sign)
{
    bool there = parser_at_sign(parser, sign);
    if (there)
        parser_next(parser);
    return there;
}

bool parser_take_dotted(struct parser *parser, const char *word)
{
    bool there = parser_at_dotted(parser, word);
    if (there)
        parser_next(parser);
    return there;
}

void parser_expect_sign(struct parser *parser, char sign)
{
    if (!parser_take_sign(parser, sign))
        parser_expected(parser, (char[]){'\'', sign, '\'', '\0'});
}

static void skip_token(struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    const struct symbol *symbol = token->kind == PTX_TOKEN_NAME
                                      ? dict_find(&parser->module->texts, token->text, token->len)
                                      : NULL;
    const struct binding *named =
        symbol && symbol->plain ? &parser->bindings[symbol->plain - 1] : NULL;
    if (named && named->kind == PTX_TERM_FUNCTION)
        parser->skipped_function = parser->module->functions[named->index].address_taken = true;
    parser_next(parser);
}

static bool at_one_of(const struct parser *parser, const char *signs)
{
    return parser->token.kind == PTX_TOKEN_SIGN && strchr(signs, parser->token.text[0]);
}

void parser_skip_group(struct parser *parser)
{
    int depth = 0;
    do {
        depth += at_one_of(parser, "({[") - at_one_of(parser, ")}]");
        if (parser->token.kind == PTX_TOKEN_END)
            parser_expected(parser, "a closing bracket");
        else if (depth > PTX_NESTING_MAX)
            parser_fail(parser, "brackets are nested more than %d deep", PTX_NESTING_MAX);
        skip_token(parser);
    } while (depth > 0 && parser->status == 0);
}

void parser_skip_statement(struct parser *parser)
{
    while (parser->token.kind != PTX_TOKEN_END && !at_one_of(parser, ";)}]"))
        parser_skip_group(parser);
    parser_expect_sign(parser, ';');
}
