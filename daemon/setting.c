#include "daemon/setting.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/address.h"
#include "base/parse.h"
#include "base/parse_time.h"
#include "base/suggestion.h"
#include "base/text.h"

static const char *const number_kinds[] = {
    [SETTING_SIZE] = "a size",
    [SETTING_DURATION] = "a length of time",
    [SETTING_COUNT] = "a whole number",
};

static const char *example_of(const struct setting *setting)
{
    return setting->example ? setting->example : setting->fallback;
}

static bool holds_text(const struct setting *setting)
{
    return setting->type == SETTING_TEXT || setting->type == SETTING_PATH ||
           setting->type == SETTING_ADDRESS;
}

static bool is_printable(const char *text)
{
    struct buf shown = {0};
    text_put_printable(&shown, text, strlen(text));
    bool same = strcmp(buf_text(&shown), text) == 0;
    buf_free(&shown);
    return same;
}

static int set_text(const struct setting *setting, char *field, const char *text,
                    struct error *error)
{
    if (strlen(text) >= setting->size)
        return error_set(error, -EINVAL, "%s holds at most %zu bytes: shorten it", setting->name,
                         setting->size - 1);
    if (setting->type == SETTING_TEXT && !is_printable(text))
        return error_set(error, -EINVAL, "%s must be printable UTF-8, such as %s", setting->name,
                         example_of(setting));
    struct address address;
    if (setting->type == SETTING_ADDRESS && *text && address_parse(text, 0, &address, error) < 0)
        return error_set(error, -EINVAL, "%s must be like %s: %s", setting->name,
                         example_of(setting), error->text);
    memcpy(field, text, strlen(text) + 1);
    return 0;
}

static int set_choice(const struct setting *setting, int64_t *field, const char *text,
                      struct error *error)
{
    struct suggestion suggestion = suggestion_for(text, strlen(text));
    const char *word = setting->words;
    for (int64_t place = 0; *word; place++) {
        size_t len = strcspn(word, "|");
        if (len == suggestion.len && strncasecmp(word, text, len) == 0) {
            *field = place;
            return 0;
        }
        suggestion_offer(&suggestion, word, len);
        word += len + (word[len] == '|');
    }
    error_format(error, "%s must be one of %s, not '%.64s'", setting->name, setting->words, text);
    if (suggestion.best)
        error_format(error, "%s: did you mean '%.*s'?", error->text, (int)suggestion.best_len,
                     suggestion.best);
    return -EINVAL;
}

/* "10 GiB" is as plain as "10GiB". */
static int parse_spaced_size(const char *text, uint64_t *bytes)
{
    char joined[64];
    size_t number_len = strspn(text, "0123456789.");
    const char *unit = text + number_len + strspn(text + number_len, " \t");
    if (strlen(text) >= sizeof(joined) || strpbrk(unit, "0123456789."))
        return -EINVAL;
    (void)snprintf(joined, sizeof(joined), "%.*s%s", (int)number_len, text, unit);
    return parse_size(joined, bytes);
}

static int parse_number(enum setting_type type, const char *text, int64_t *value)
{
    if (type == SETTING_COUNT)
        return parse_i64(text, value);
    if (type == SETTING_DURATION)
        return parse_duration(strcmp(text, "0") == 0 ? "0s" : text, value);

    uint64_t bytes = 0;
    int rc = parse_spaced_size(text, &bytes);
    *value = (int64_t)bytes;
    return rc == 0 && bytes > INT64_MAX ? -ERANGE : rc;
}

static int64_t bound_of(const struct setting *setting, const char *text)
{
    int64_t value = 0;
    int rc = parse_number(setting->type, text, &value);
    assert(rc == 0);
    (void)rc;
    return value;
}

static int set_number(const struct setting *setting, int64_t *field, const char *text,
                      struct error *error)
{
    if (setting->words && strcasecmp(text, setting->words) == 0) {
        *field = SETTING_AUTO;
        return 0;
    }

    int64_t value = 0;
    int rc = parse_number(setting->type, text, &value);
    if (rc == 0 && value >= bound_of(setting, setting->least) &&
        value <= bound_of(setting, setting->most)) {
        *field = value;
        return 0;
    }
    return error_set(error, -EINVAL, "%s must be %s%s%s from %s to %s, such as %s, not '%.64s'",
                     setting->name, setting->words ? setting->words : "",
                     setting->words ? " or " : "", number_kinds[setting->type], setting->least,
                     setting->most, example_of(setting), text);
}

int setting_set(const struct setting *setting, void *settings, const char *text,
                struct error *error)
{
    void *field = (char *)settings + setting->offset;
    if (setting->type == SETTING_SWITCH) {
        *(bool *)field = true;
        return text ? error_set(error, -EINVAL, "%s takes no value", setting->name) : 0;
    }
    if (!text || (!text[0] && !setting->may_be_empty))
        return error_set(error, -EINVAL, "%s needs a value, such as %s", setting->name,
                         example_of(setting));
    if (holds_text(setting))
        return set_text(setting, field, text, error);

    assert(setting->size == sizeof(int64_t));
    return (setting->type == SETTING_CHOICE ? set_choice : set_number)(setting, field, text, error);
}

bool setting_differs(const struct setting *setting, const void *settings, const void *others)
{
    const char *one = (const char *)settings + setting->offset;
    const char *other = (const char *)others + setting->offset;
    return (holds_text(setting) ? strcmp(one, other) : memcmp(one, other, setting->size)) != 0;
}

void setting_copy(const struct setting *setting, void *to, const void *from)
{
    memcpy((char *)to + setting->offset, (const char *)from + setting->offset, setting->size);
}
