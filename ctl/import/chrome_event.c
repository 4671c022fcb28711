#include "ctl/import/chrome_event.h"

#include <strings.h>

#include "base/array.h"

static void read_arguments(struct chrome_event *event, struct tokenizer *tokenizer)
{
    struct draft *draft = &event->draft;

    if (!tokenizer_enter(tokenizer, TOKEN_OBJECT))
        return;
    while (tokenizer_next(tokenizer) == TOKEN_KEY) {
        enum field field = field_index_find(&draft->index, tokenizer->text, tokenizer->len);
        bool is_time = field == FIELD_START_US || field == FIELD_DURATION_US;

        if (tokenizer_text_is(tokenizer, "name") || tokenizer_text_is(tokenizer, "labels"))
            kineto_read_label(tokenizer, event->label);
        else
            draft_read_value(draft, is_time ? FIELD_NONE : field, tokenizer);
    }
}

static void read_member(struct chrome_event *event, struct tokenizer *tokenizer)
{
    if (tokenizer_text_is(tokenizer, "name"))
        draft_read_value(&event->draft, FIELD_NAME, tokenizer);
    else if (tokenizer_text_is(tokenizer, "ts"))
        draft_read_value(&event->draft, FIELD_START_US, tokenizer);
    else if (tokenizer_text_is(tokenizer, "dur"))
        draft_read_value(&event->draft, FIELD_DURATION_US, tokenizer);
    else if (tokenizer_text_is(tokenizer, "pid"))
        event->pid = kineto_read_number(tokenizer, 0);
    else if (tokenizer_text_is(tokenizer, "args"))
        read_arguments(event, tokenizer);
    else
        tokenizer_skip(tokenizer, tokenizer_next(tokenizer));
}

/* The letter of "ph", or '?'. */
static char read_phase(struct tokenizer *tokenizer)
{
    if (tokenizer_enter(tokenizer, TOKEN_STRING) && tokenizer->len == 1)
        return tokenizer->text[0];
    return '?';
}

static bool read_kernel_category(struct tokenizer *tokenizer)
{
    static const char kernel[] = "kernel";

    if (!tokenizer_enter(tokenizer, TOKEN_STRING))
        return false;
    const char *text = tokenizer->text;
    const char *end = text + tokenizer->len;
    while (text < end && *text == ' ')
        text++;
    while (text < end && end[-1] == ' ')
        end--;
    return (size_t)(end - text) == strlen(kernel) && strncasecmp(text, kernel, strlen(kernel)) == 0;
}

/* Kineto writes -1 for an id that it does not have. */
static void forget_absent_ids(struct draft *draft)
{
    static const enum field ids[] = {FIELD_GPU_INDEX, FIELD_STREAM, FIELD_CORRELATION, FIELD_GRAPH};

    for (size_t i = 0; i < ARRAY_LEN(ids); i++)
        if (draft_is(draft, ids[i], "-1"))
            draft_set(draft, ids[i], "", 0);
}

void chrome_event_read(struct chrome_event *event, struct tokenizer *tokenizer)
{
    char phase = 0;
    bool has_category = false;
    bool is_kernel = false;

    draft_clear(&event->draft);
    event->pid = UNKNOWN;
    event->label[0] = '\0';
    while (tokenizer_next(tokenizer) == TOKEN_KEY) {
        if (tokenizer_text_is(tokenizer, "ph")) {
            phase = read_phase(tokenizer);
        } else if (tokenizer_text_is(tokenizer, "cat")) {
            is_kernel = read_kernel_category(tokenizer);
            has_category = true;
        } else {
            read_member(event, tokenizer);
        }
        if (phase == 'X' ? has_category && !is_kernel : phase && phase != 'M') {
            tokenizer_leave(tokenizer);
            break;
        }
    }

    event->kind = phase || has_category ? EVENT_OTHER : EVENT_NONE;
    if (phase == 'M')
        event->kind = EVENT_METADATA;
    if (phase == 'X' && is_kernel) {
        event->kind = EVENT_KERNEL;
        forget_absent_ids(&event->draft);
    }
}
