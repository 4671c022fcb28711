/* A streaming JSON tokenizer. It leaves numbers as text, uses bounded memory whatever the input
 * holds, and mends the kinds of invalid JSON that profilers write. */
#ifndef CTL_IMPORT_TOKENIZER_H
#define CTL_IMPORT_TOKENIZER_H

#include "ctl/import/clip.h"
#include "ctl/input/input.h"

enum {
    TOKENIZER_DEPTH_MAX = 4096,
    TOKENIZER_LOOKAHEAD = 4096, /* in view at each token, and so the longest number */
};

enum token {
    TOKEN_FAILED, /* and from then on */
    TOKEN_END,    /* of the input, between top-level values: there may be several */
    TOKEN_CLOSE,  /* of an object or an array */
    TOKEN_KEY,
    TOKEN_OBJECT, /* this and those below begin a value */
    TOKEN_ARRAY,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_BOOLEAN,
    TOKEN_NULL,
};

enum repair {
    REPAIR_DECIMAL_COMMA,
    REPAIR_LONE_BACKSLASH,
    REPAIR_CONTROL_CHARACTER,
    REPAIR_NOT_UTF8,
    REPAIR_INNER_QUOTES,
    REPAIR_NOT_FINITE,
    REPAIR_MISSING_VALUE,
    REPAIR_TRAILING_COMMA,
    REPAIR_KINDS,
};

struct tokenizer {
    /* Of a key, string, number or boolean. It may hold NULs, ends in none, and lasts until the
     * next call. */
    const char *text;
    size_t len;

    int status; /* 0, -ENODATA (the input ends early), -EBADMSG or -ENOMEM */
    struct error *error;

    struct input *input;
    enum {
        EXPECT_ITEM,
        EXPECT_COLON,
        EXPECT_COMMA,
    } expect;
    size_t depth;
    char closer[TOKENIZER_DEPTH_MAX + 1]; /* what ends each open container; [0] is 0 */
    struct clip string;
    struct {
        uint64_t count;
        struct error first;
    } repairs[REPAIR_KINDS];
};

void tokenizer_init(struct tokenizer *tokenizer, struct input *input, struct error *error);
void tokenizer_free(struct tokenizer *tokenizer);

enum token tokenizer_next(struct tokenizer *tokenizer);

/* Whether nothing but white space is left. */
bool tokenizer_at_end(struct tokenizer *tokenizer);

/* Whether the next value is of that kind. One of another is skipped. */
bool tokenizer_enter(struct tokenizer *tokenizer, enum token kind);

/* Reads past the end of the innermost open object or array. */
void tokenizer_leave(struct tokenizer *tokenizer);

/* Reads past the end of the value that `first`, the latest token, began. */
void tokenizer_skip(struct tokenizer *tokenizer, enum token first);

/* Ends the reading with `status`, and puts the place before the error's text. Only the first
 * failure counts. Returns TOKEN_FAILED. */
enum token tokenizer_fail(struct tokenizer *tokenizer, int status, const char *cause);

/* Adds a line for each kind of repair that was made. */
void tokenizer_report(const struct tokenizer *tokenizer, struct buf *notes);

static inline bool token_is_value(enum token token)
{
    return token >= TOKEN_OBJECT;
}

static inline bool tokenizer_text_is(const struct tokenizer *tokenizer, const char *text)
{
    return tokenizer->len == strlen(text) && memcmp(tokenizer->text, text, strlen(text)) == 0;
}

/* ---- Between tokenizer.c and tokenizer_string.c */

void tokenizer_note_repair(struct tokenizer *tokenizer, enum repair repair);

/* Reads any string from just after its opening quote. Returns `kind` or TOKEN_FAILED. */
enum token tokenizer_read_string(struct tokenizer *tokenizer, enum token kind);

/* The first byte that is a quote, a backslash, a control character or not ASCII. */
static inline char *tokenizer_plain_end(char *at)
{
    typedef int8_t lanes __attribute__((vector_size(INPUT_PADDING)));

    for (;; at += sizeof(lanes)) {
        lanes bytes;
        uint64_t found[2];
        memcpy(&bytes, at, sizeof(bytes));
        bytes = (lanes)((bytes == '"') | (bytes == '\\') | (bytes < ' '));
        memcpy(found, &bytes, sizeof(found));
        if (found[0])
            return at + __builtin_ctzll(found[0]) / 8;
        if (found[1])
            return at + 8 + __builtin_ctzll(found[1]) / 8;
    }
}

#endif
