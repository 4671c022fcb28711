/* Constant expressions, with C's operators on 64 bits. Compilers write only numbers, but people
 * write more. */
#include <inttypes.h>

#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

struct evaluation {
    struct parser *parser;
    int depth;
    bool is_float;
};

static const struct binary {
    char text[3];
    int precedence;
} binaries[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
    {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
    {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static const struct binary *binary_here(const struct parser *parser)
{
    const struct ptx_token *token = &parser->token;
    bool more = parser->lexer.at < parser->lexer.end;
    for (size_t i = 0; token->kind == PTX_TOKEN_SIGN && i < ARRAY_LEN(binaries); i++) {
        const char *text = binaries[i].text;
        if (text[0] == token->text[0] && (!text[1] || (more && text[1] == token->text[1])))
            return &binaries[i];
    }
    return NULL;
}

static uint64_t divide(struct evaluation *evaluation, char sign, uint64_t a, uint64_t b)
{
    if (b == 0 && !evaluation->is_float)
        parser_fail(evaluation->parser, "a constant is divided by zero");
    if (b == 0 || (sign == '/' && (int64_t)b == -1))
        return -a;
    return sign == '%' ? a % b : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t apply(struct evaluation *evaluation, const char *sign, uint64_t a, uint64_t b)
{
    switch (sign[0]) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '^':
        return a ^ b;
    case '|':
        return sign[1] ? a || b : a | b;
    case '&':
        return sign[1] ? a && b : a & b;
    case '=':
        return a == b;
    case '!':
        return a != b;
    case '<':
        return sign[1] == '<' ? a << (b & 63) : (int64_t)a < (int64_t)b || (sign[1] && a == b);
    case '>':
        return sign[1] == '>' ? (uint64_t)((int64_t)a >> (b & 63))
                              : (int64_t)a > (int64_t)b || (sign[1] && a == b);
    default:
        return divide(evaluation, sign[0], a, b);
    }
}

/* NOLINTBEGIN(misc-no-recursion): evaluate() bounds the depth. */
static uint64_t evaluate(struct evaluation *evaluation, int precedence);

enum {
    UNARY = 11,
};

static uint64_t unary(struct evaluation *evaluation)
{
    struct parser *parser = evaluation->parser;
    if (parser_take_sign(parser, '-'))
        return -evaluate(evaluation, UNARY);
    if (parser_take_sign(parser, '+'))
        return evaluate(evaluation, UNARY);
    if (parser_take_sign(parser, '~'))
        return ~evaluate(evaluation, UNARY);
    if (parser_take_sign(parser, '!'))
        return !evaluate(evaluation, UNARY);
    if (parser_take_sign(parser, '(')) {
        bool cast = parser_take_dotted(parser, "s64") || parser_take_dotted(parser, "u64");
        uint64_t value = cast ? 0 : evaluate(evaluation, 0);
        parser_expect_sign(parser, ')');
        return cast ? evaluate(evaluation, UNARY) : value;
    }

    struct ptx_token token = parser->token;
    bool warp_size = token.kind == PTX_TOKEN_NAME && token.len == strlen("WARP_SZ") &&
                     memcmp(token.text, "WARP_SZ", token.len) == 0;
    evaluation->is_float |= token.kind == PTX_TOKEN_FLOAT;
    if (token.kind != PTX_TOKEN_INTEGER && token.kind != PTX_TOKEN_FLOAT && !warp_size)
        parser_expected(parser, "a number");
    parser_next(parser);
    return warp_size ? PTX_WARP_SIZE : (uint64_t)token.value;
}

static uint64_t evaluate(struct evaluation *evaluation, int precedence)
{
    struct parser *parser = evaluation->parser;
    if (++evaluation->depth > PTX_NESTING_MAX)
        parser_fail(parser, "an expression is nested more than %d deep", PTX_NESTING_MAX);

    uint64_t value = unary(evaluation);
    for (const struct binary *next;
         (next = binary_here(parser)) && next->precedence > precedence;) {
        for (const char *sign = next->text; *sign; sign++)
            parser_next(parser);
        value = apply(evaluation, next->text, value, evaluate(evaluation, next->precedence));
    }
    if (precedence == 0 && parser_take_sign(parser, '?')) {
        uint64_t then = evaluate(evaluation, 0);
        parser_expect_sign(parser, ':');
        uint64_t otherwise = evaluate(evaluation, 0);
        value = value ? then : otherwise;
    }
    evaluation->depth--;
    return value;
}
/* NOLINTEND(misc-no-recursion) */

int64_t parser_expression(struct parser *parser, bool *is_float)
{
    struct evaluation evaluation = {.parser = parser};
    uint64_t value = evaluate(&evaluation, 0);
    *is_float = evaluation.is_float;
    return evaluation.is_float ? 0 : (int64_t)value;
}

int64_t parser_count(struct parser *parser, int64_t max, const char *what)
{
    /* The sign after the count in %r<10> is no comparison. */
    struct evaluation evaluation = {.parser = parser};
    int64_t count = (int64_t)evaluate(&evaluation, 8);
    if (evaluation.is_float || count < 0 || count > max)
        parser_fail(parser, "%s must be a whole number of at most %" PRId64, what, max);
    return parser->status < 0 ? 0 : count;
}
