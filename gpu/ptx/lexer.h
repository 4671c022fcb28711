/* The tokens of PTX. They point into the text, which need not end with a NUL. */
#ifndef GPU_PTX_LEXER_H
#define GPU_PTX_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ptx_token_kind {
    PTX_TOKEN_END,
    PTX_TOKEN_NAME,   /* vector_add, %r1, $L__BB0_2, _ */
    PTX_TOKEN_DOTTED, /* .reg, .shared::cta, .2d; the text is without the dot */
    PTX_TOKEN_INTEGER,
    PTX_TOKEN_FLOAT,
    PTX_TOKEN_STRING, /* the text is without the quotes */
    PTX_TOKEN_SIGN,   /* one character of punctuation */
    PTX_TOKEN_BAD,    /* the text says why, and ends with a NUL */
};

struct ptx_token {
    enum ptx_token_kind kind;
    const char *text;
    size_t len;
    int32_t line;
    int64_t value; /* of an integer, modulo 2^64 */
};

struct ptx_lexer {
    const char *at;
    const char *end;
    int32_t line;
};

/* Skips space, comments and the preprocessor's lines. After a bad token there is only the end. */
struct ptx_token ptx_lex(struct ptx_lexer *lexer);

#endif
