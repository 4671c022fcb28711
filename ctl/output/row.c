#include "ctl/output/row.h"

#include "base/text.h"
#include "proto/record.h"

void row_set(json_t **row, const char *key, json_t *value)
{
    if (json_object_set_new(*row, key, value) < 0) {
        json_decref(*row);
        *row = NULL;
    }
}

void row_set_number(json_t **row, const char *key, int64_t value)
{
    row_set(row, key, value == UNKNOWN ? json_null() : json_integer(value));
}

void row_set_real(json_t **row, const char *key, double value)
{
    row_set(row, key, value == UNKNOWN ? json_null() : json_real(value));
}

void row_set_text(json_t **row, const char *key, const char *text)
{
    if (!text) {
        row_set(row, key, json_null());
        return;
    }
    struct buf repaired = {0};
    text_put_repaired(&repaired, text, strlen(text));
    const char *spelling = buf_text(&repaired);
    row_set(row, key, repaired.failed ? NULL : json_string(spelling));
    buf_free(&repaired);
}

int64_t row_number(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value)
                                                                    : UNKNOWN;
}

const char *row_text(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}
