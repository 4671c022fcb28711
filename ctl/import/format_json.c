/* kstat's JSON export: an array of launches. The same objects are also read one after another, as
 * `jq -c '.[]'` leaves them, and as the "rows" that `kstatctl launches --format json` prints. */
#include "ctl/import/rows.h"

/* Looks at what stands between each two quotes, without telling keys from values. */
static bool recognizes(const char *head, size_t len)
{
    const char *end = head + len;
    bool has_name = false;
    bool has_distinctive = false;

    if (reading_json_kind(head, len) != JSON_HEAD_OTHER)
        return false;
    for (const char *at = memchr(head, '"', len), *next; at; at = next) {
        next = memchr(at + 1, '"', (size_t)(end - at - 1));
        size_t size = next ? (size_t)(next - at - 1) : 0;
        has_name |= field_is_spelled(field_table[FIELD_NAME].column, at + 1, size);
        has_distinctive |= field_is_distinctive(at + 1, size);
        if (has_name && has_distinctive)
            return true;
    }
    return false;
}

static int add_launch(struct rows *rows, struct tokenizer *tokenizer)
{
    int rc = tokenizer->status < 0 ? tokenizer->status : rows_add(rows);
    if (rc != -EINVAL)
        return rc;
    error_format(tokenizer->error, "in the launch that ends there, %s", tokenizer->error->text);
    input_locate(tokenizer->input, tokenizer->error);
    return reading_refuse(rows->reading);
}

static void read_member(struct rows *rows, struct tokenizer *tokenizer)
{
    draft_read_value(&rows->draft, rows_field(rows, tokenizer->text, tokenizer->len), tokenizer);
}

static int read_array(struct rows *rows, struct tokenizer *tokenizer)
{
    enum token token;
    while ((token = tokenizer_next(tokenizer)) == TOKEN_OBJECT) {
        draft_clear(&rows->draft);
        while (tokenizer_next(tokenizer) == TOKEN_KEY)
            read_member(rows, tokenizer);
        int rc = add_launch(rows, tokenizer);
        if (rc < 0)
            return rc;
    }
    if (token != TOKEN_CLOSE)
        tokenizer_fail(tokenizer, -EBADMSG, "a launch must be an object");
    return tokenizer->status;
}

/* Either one launch, or an object with "rows". */
static int read_outer_object(struct rows *rows, struct tokenizer *tokenizer)
{
    bool has_rows = false;

    draft_clear(&rows->draft);
    while (tokenizer_next(tokenizer) == TOKEN_KEY) {
        if (tokenizer_text_is(tokenizer, "coverage")) {
            tokenizer_skip(tokenizer, tokenizer_next(tokenizer));
        } else if (!tokenizer_text_is(tokenizer, "rows")) {
            read_member(rows, tokenizer);
        } else {
            has_rows = true;
            if (tokenizer_next(tokenizer) != TOKEN_ARRAY)
                tokenizer_fail(tokenizer, -EBADMSG, "rows must be an array");
            int rc = read_array(rows, tokenizer);
            if (rc < 0)
                return rc;
        }
    }
    if (has_rows || tokenizer->status < 0)
        return tokenizer->status;
    if (draft_has(&rows->draft, FIELD_NAME) || draft_has(&rows->draft, FIELD_RAW_NAME))
        return add_launch(rows, tokenizer);

    /* Most likely the launches are wrapped in a key of the writer's own. */
    error_format(tokenizer->error, "the object that ends there has no kernel_name: a list of "
                                   "launches must be the whole file, or under the key \"rows\"");
    input_locate(tokenizer->input, tokenizer->error);
    return reading_refuse(rows->reading);
}

static int read_json(struct reading *reading)
{
    struct tokenizer tokenizer;
    struct rows rows;
    int rc = rows_open(&rows, reading);
    if (rc < 0)
        return rc;

    tokenizer_init(&tokenizer, &reading->input, reading->error);
    for (enum token token; rc == 0 && (token = tokenizer_next(&tokenizer)) != TOKEN_END;) {
        if (token == TOKEN_OBJECT) {
            rc = read_outer_object(&rows, &tokenizer);
            continue;
        }
        if (token != TOKEN_ARRAY)
            tokenizer_fail(&tokenizer, -EBADMSG, "a launch must be an object");
        rc = read_array(&rows, &tokenizer);
    }
    tokenizer_report(&tokenizer, &reading->notes);
    tokenizer_free(&tokenizer);
    rows_close(&rows);
    return rc;
}

const struct format format_json = {.name = "json", .recognizes = recognizes, .read = read_json};
