#include "ctl/import/draft.h"

#include <inttypes.h>
#include <stdio.h>

#include "ctl/import/decimal.h"

enum {
    VALUE_SHOWN = 60
};

int draft_init(struct draft *draft, enum field_naming naming, struct error *error)
{
    *draft = (struct draft){0};
    if (field_index_init(&draft->index, naming) == 0)
        return 0;
    field_index_free(&draft->index);
    return error_set(error, -ENOMEM, "out of memory");
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < FIELDS; i++)
        buf_free(&draft->text[i]);
    buf_free(&draft->key);
    field_index_free(&draft->index);
}

void draft_set(struct draft *draft, enum field field, const char *text, size_t len)
{
    struct buf *out = &draft->text[field];
    uint64_t bit = UINT64_C(1) << field;
    const char *end = text + len;

    buf_clear(out);
    for (const char *nul; (nul = memchr(text, 0, (size_t)(end - text))); text = nul + 1) {
        buf_put(out, text, (size_t)(nul - text));
        buf_puts(out, "\\x00");
    }
    buf_put(out, text, (size_t)(end - text));
    buf_text(out);

    draft->failed |= out->failed;
    draft->mentioned |= bit;
    draft->known = len && !out->failed ? draft->known | bit : draft->known & ~bit;
}

void draft_set_integer(struct draft *draft, enum field field, int64_t value)
{
    char text[sizeof("-9223372036854775808")];
    int len = value == UNKNOWN ? 0 : snprintf(text, sizeof(text), "%" PRId64, value);
    draft_set(draft, field, len ? text : "", (size_t)len);
}

/* A container is stood for by a text that no conversion accepts. */
static void set_from_token(struct draft *draft, enum field field, struct tokenizer *tokenizer,
                           enum token token)
{
    bool nested = token == TOKEN_OBJECT || token == TOKEN_ARRAY;
    const char *stand_in = token == TOKEN_OBJECT ? "{...}" : "[...]";

    if (nested && field_table[field].kind != KIND_TEXT)
        draft_set(draft, field, stand_in, strlen(stand_in));
    else if (nested || token == TOKEN_NULL)
        draft_set(draft, field, "", 0);
    else if (token_is_value(token))
        draft_set(draft, field, tokenizer->text, tokenizer->len);
    tokenizer_skip(tokenizer, token);
}

static void read_dimensions(struct draft *draft, enum field first, struct tokenizer *tokenizer)
{
    static const char too_many[] = "[x, y, z, ...]";
    enum token token;

    for (enum field field = first; token_is_value(token = tokenizer_next(tokenizer)); field++) {
        if (field == first + 3) {
            draft_set(draft, first, too_many, strlen(too_many));
            tokenizer_skip(tokenizer, token);
            tokenizer_leave(tokenizer);
            return;
        }
        set_from_token(draft, field, tokenizer, token);
    }
}

void draft_read_value(struct draft *draft, enum field field, struct tokenizer *tokenizer)
{
    enum token token = tokenizer_next(tokenizer);
    if (field >= FIELDS)
        tokenizer_skip(tokenizer, token);
    else if (token == TOKEN_ARRAY && field_table[field].array)
        read_dimensions(draft, field, tokenizer);
    else
        set_from_token(draft, field, tokenizer, token);
}

int draft_refuse(const struct draft *draft, enum field field, const char *problem,
                 struct error *error)
{
    const struct field_info *info = &field_table[field];
    bool as_argument = draft->index.naming == NAMING_ARGUMENTS && info->argument;
    const char *name = as_argument ? info->argument : info->column;
    const struct buf *value = &draft->text[field];

    if (draft->spelling[field])
        name = draft->spelling[field];
    if (!draft_has(draft, field))
        return error_set(error, -EINVAL, "%s is missing: %s", name, problem);
    return error_set(error, -EINVAL, "%s is \"%.*s%s\": %s", name, VALUE_SHOWN, value->data,
                     value->len > VALUE_SHOWN ? "..." : "", problem);
}

int draft_integer(const struct draft *draft, enum field field, int64_t max, int64_t *value,
                  struct error *error)
{
    const struct buf *text = &draft->text[field];
    struct decimal number;

    *value = UNKNOWN;
    if (!draft_has(draft, field))
        return 0;
    if (decimal_parse(text->data, text->len, 0, &number) == 0 && !number.negative &&
        !number.rounded && number.magnitude <= (uint64_t)max) {
        *value = (int64_t)number.magnitude;
        return 0;
    }
    error_format(error, "it must be a whole number from 0 to %" PRId64, max);
    return draft_refuse(draft, field, error->text, error);
}
