#include "ctl/output/absence.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

#define DIGITS "0123456789"

enum {
    REASONS_SHOWN = 6,
    RANGES_SHOWN = 12,
};

int absences_add(struct absences *absences, const char *node, const char *cause, const char *reason)
{
    if (array_reserve(&absences->items, &absences->capacity, absences->count + 1,
                      sizeof(*absences->items)) < 0)
        return -ENOMEM;
    char *texts = malloc(strlen(node) + strlen(cause) + strlen(reason) + 3);
    if (!texts)
        return -ENOMEM;
    char *second = stpcpy(texts, node) + 1;
    char *third = stpcpy(second, cause) + 1;
    (void)stpcpy(third, reason);
    absences->items[absences->count++] = (struct absence){texts, second, third};
    return 0;
}

int absences_copy(struct absences *into, const struct absences *from)
{
    int rc = 0;
    into->asked = from->asked;
    for (size_t i = 0; rc == 0 && i < from->count; i++)
        rc = absences_add(into, from->items[i].node, from->items[i].cause, from->items[i].reason);
    return rc;
}

void absences_free(struct absences *absences)
{
    for (size_t i = 0; i < absences->count; i++)
        free(absences->items[i].node);
    free(absences->items);
    *absences = (struct absences){0};
}

/* Where the digits at the end of a name begin. */
static size_t stem_len(const char *name)
{
    size_t len = strlen(name);
    while (len > 0 && strchr(DIGITS, name[len - 1]))
        len--;
    return len;
}

static bool follows(const char *earlier, const char *later)
{
    size_t stem = stem_len(earlier);
    return earlier[stem] && stem == stem_len(later) && strlen(earlier) == strlen(later) &&
           memcmp(earlier, later, stem) == 0 &&
           strtoull(earlier + stem, NULL, 10) + 1 == strtoull(later + stem, NULL, 10);
}

static bool has_reason(const struct absences *absences, size_t index, const char *reason)
{
    return index < absences->count && strcmp(absences->items[index].reason, reason) == 0;
}

/* Returns how many have the reason of the one at `first`. */
static size_t put_nodes(struct buf *out, const struct absences *absences, size_t first)
{
    const struct absence *items = absences->items;
    const char *reason = items[first].reason;
    size_t ranges = 0;
    size_t shown = 0;
    size_t all = 0;
    for (size_t i = first, end; i < absences->count; i = end) {
        end = i + 1;
        if (!has_reason(absences, i, reason))
            continue;
        while (has_reason(absences, end, reason) && follows(items[end - 1].node, items[end].node))
            end++;
        all += end - i;
        if (++ranges > RANGES_SHOWN)
            continue;

        size_t stem = stem_len(items[i].node);
        buf_puts(out, shown ? ", " : "");
        if (end - i > 1)
            buf_printf(out, "%.*s[%s-%s]", (int)stem, items[i].node, items[i].node + stem,
                       items[end - 1].node + stem);
        else
            buf_puts(out, items[i].node);
        shown = all;
    }
    if (shown < all)
        buf_printf(out, " and %zu more", all - shown);
    return all;
}

void absences_put_reasons(struct buf *out, const struct absences *absences)
{
    const char *shown[REASONS_SHOWN];
    size_t reasons = 0;
    size_t told = 0;
    for (size_t i = 0; i < absences->count && reasons < REASONS_SHOWN; i++) {
        size_t earlier = 0;
        while (earlier < reasons && !has_reason(absences, i, shown[earlier]))
            earlier++;
        if (earlier < reasons)
            continue;
        buf_puts(out, reasons ? " " : "");
        told += put_nodes(out, absences, i);
        shown[reasons++] = absences->items[i].reason;
        buf_printf(out, ": %s.", absences->items[i].reason);
    }
    if (told < absences->count)
        buf_printf(out, " --format json has the other %zu.", absences->count - told);
}

void absences_put_words(struct buf *out, const struct absences *absences)
{
    buf_printf(out, "%zu of %zu nodes %s missing. ", absences->count, absences->asked,
               absences->count == 1 ? "is" : "are");
    absences_put_reasons(out, absences);
}

static void put_member(struct buf *out, const char *before, const char *text)
{
    buf_puts(out, before);
    text_put_json(out, text, strlen(text));
}

void absences_put_json(struct buf *out, const struct absences *absences)
{
    buf_printf(out, ", \"nodes_asked\": %zu, \"nodes_answered\": %zu, \"missing_nodes\": [",
               absences->asked, absences->asked - absences->count);
    for (size_t i = 0; i < absences->count; i++) {
        const struct absence *absence = &absences->items[i];
        put_member(out, i ? ", {\"node\": " : "{\"node\": ", absence->node);
        put_member(out, ", \"cause\": ", absence->cause);
        put_member(out, ", \"reason\": ", absence->reason);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}
