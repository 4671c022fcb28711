#include "ctl/output/cxx_name.h"

#include <ctype.h>
#include <string.h>

#define OPENERS "<({["
#define CLOSERS ">)}]"
#define NVIDIA_ANONYMOUS "<unnamed>"

bool slice_is(struct slice slice, const char *text)
{
    return slice.len == strlen(text) && (slice.len == 0 || memcmp(slice.at, text, slice.len) == 0);
}

bool slice_contains(struct slice slice, const char *text)
{
    return slice.len > 0 && memmem(slice.at, slice.len, text, strlen(text));
}

static struct slice after(struct slice slice, size_t skipped)
{
    if (skipped >= slice.len)
        return (struct slice){"", 0};
    return (struct slice){slice.at + skipped, slice.len - skipped};
}

static bool starts_with(struct slice slice, const char *text)
{
    return slice.len >= strlen(text) && memcmp(slice.at, text, strlen(text)) == 0;
}

static int depth_change(char c)
{
    return (strchr(OPENERS, c) != NULL) - (strchr(CLOSERS, c) != NULL);
}

/* Where `separator` first stands outside all brackets, or the length. */
static size_t find_outside(struct slice text, const char *separator)
{
    long depth = 0;
    size_t at = 0;
    for (; at < text.len; at++) {
        if (depth == 0 && text.at[at] == separator[0] && starts_with(after(text, at), separator))
            break;
        depth += depth_change(text.at[at]);
    }
    return at;
}

static struct slice take_until(struct slice *text, const char *separator)
{
    struct slice taken = {text->at, find_outside(*text, separator)};
    *text = after(*text, taken.len + strlen(separator));
    return taken;
}

struct slice cxx_name_take_argument(struct slice *list)
{
    struct slice item = take_until(list, ",");
    while (item.len && item.at[0] == ' ')
        item = after(item, 1);
    while (item.len && item.at[item.len - 1] == ' ')
        item.len--;
    return item;
}

/* What is inside the first outer pair of these brackets. */
static struct slice inside(struct slice text, const char *opener, const char *closer)
{
    take_until(&text, opener);
    return take_until(&text, closer);
}

/* Passes over the return type: void, or a template that comes to void. */
static struct slice without_return_type(struct slice text)
{
    /* Its condition can hold a comparison, whose > closes no bracket. */
    static const char end_of_condition[] = ", void>::type ";
    const char *end = starts_with(text, "std::enable_if<")
                          ? memmem(text.at, text.len, end_of_condition, strlen(end_of_condition))
                          : NULL;
    if (end)
        return after(text, (size_t)(end - text.at) + strlen(end_of_condition));

    struct slice rest = text;
    struct slice first = take_until(&rest, " ");
    bool is_type = slice_is(first, "void") || (rest.len && slice_contains(first, ">::"));
    return is_type && rest.len ? rest : text;
}

static bool is_letter_or_digit(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* Steps over a pair of these brackets, if the text starts with one. */
static struct slice after_pair(struct slice text, const char *opener, const char *closer)
{
    return starts_with(text, opener) ? after(text, inside(text, opener, closer).len + 2) : text;
}

/* NAME, NAME<...>, NAME(...) or NAME<...>(...), and nothing more. */
static bool is_component(struct slice text)
{
    size_t len = 0;
    while (len < text.len && is_letter_or_digit(text.at[len]))
        len++;
    return len > 0 && after_pair(after_pair(after(text, len), "<", ">"), "(", ")").len == 0;
}

bool cxx_name_is_valid(struct slice text)
{
    long depth = 0;
    text = without_return_type(text);
    for (size_t i = 0; i < text.len && depth >= 0; i++)
        depth += depth_change(text.at[i]);

    bool valid = false;
    while (depth == 0 && text.len) {
        struct slice component = take_until(&text, "::");
        valid = is_component(component);
        if (!valid && !slice_is(component, "(anonymous namespace)") &&
            !slice_is(component, NVIDIA_ANONYMOUS))
            break;
    }
    return valid;
}

static void read_component(struct cxx_name *parts, struct slice component)
{
    struct slice head = {component.at, find_outside(component, "(")};
    parts->scope = parts->name;
    parts->name = (struct slice){head.at, find_outside(head, "<")};
    parts->arguments = inside(head, "<", ">");
}

struct cxx_name cxx_name_of(struct slice text)
{
    struct cxx_name parts = {{"", 0}, {"", 0}, {"", 0}, {"", 0}};
    bool in_function = false;
    while (text.len) {
        struct slice component = take_until(&text, "::");
        if (slice_is(component, NVIDIA_ANONYMOUS))
            continue;
        if (starts_with(component, "{lambda(")) {
            struct slice parameters = inside(after(component, 1), "(", ")");
            parts.lambda_type = cxx_name_take_argument(&parameters);
        } else if (starts_with(component, "(")) {
            /* An anonymous namespace leaves nothing, and a cast leaves its value. */
            struct slice rest = after_pair(component, "(", ")");
            if (rest.len)
                read_component(&parts, rest);
        } else if (!in_function && !(parts.name.len && starts_with(component, "operator("))) {
            read_component(&parts, component);
            in_function = find_outside(component, "(") < component.len;
        }
    }
    return parts;
}

struct cxx_name cxx_name_of_function(struct slice text)
{
    return cxx_name_of(without_return_type(text));
}
