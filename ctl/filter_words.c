#include "ctl/filter_words.h"

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/output/units.h"

static void put_label(struct buf *out, size_t start, const char *label)
{
    buf_printf(out, "%s%s ", out->len > start ? ", " : "", label);
}

static void put_text(struct buf *out, size_t start, const char *label, const char *text)
{
    if (!text)
        return;
    put_label(out, start, label);
    buf_printf(out, "'%s'", text);
}

static void put_number(struct buf *out, size_t start, const char *label, int64_t number)
{
    if (number == FILTER_ANY)
        return;
    put_label(out, start, label);
    if (number == UNKNOWN)
        buf_puts(out, "none");
    else
        buf_put_i64(out, number);
}

static void put_edge(struct buf *out, size_t start, const char *label, int64_t time_ns, bool fine)
{
    if (time_ns == FILTER_ANY)
        return;
    put_label(out, start, label);
    units_put_time(out, time_ns, fine && time_ns % NS_PER_SECOND != 0);
}

void filter_put_words(struct buf *out, const struct filter *filter)
{
    size_t start = out->len;
    put_text(out, start, "job", filter->job);
    put_number(out, start, "rank", filter->rank);
    put_number(out, start, "pid", filter->pid);
    put_number(out, start, "uid", filter->uid);
    put_text(out, start, "GPU", filter->gpu);
    put_text(out, start, "kernel", filter->kernel);

    bool brief = filter->since_ns >= 0 && filter->until_ns >= 0 &&
                 filter->until_ns - filter->since_ns < NS_PER_MINUTE;
    put_edge(out, start, "since", filter->since_ns, brief);
    put_edge(out, start, "until", filter->until_ns, brief);
    if (filter->window_ns != FILTER_ANY) {
        put_label(out, start, "the last");
        units_put_duration(out, filter->window_ns);
    }
    if (out->len == start)
        buf_puts(out, "everything");
}

void filter_put_shell_word(struct buf *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789%+,-./:@_";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    buf_puts(out, quote);
    for (; *word; word++)
        *word == '\'' ? buf_puts(out, "'\\''") : buf_putc(out, *word);
    buf_puts(out, quote);
}

static void put_text_option(struct buf *out, const char *name, const char *text)
{
    if (!text)
        return;
    buf_printf(out, " --%s ", name);
    filter_put_shell_word(out, text);
}

static void put_number_option(struct buf *out, const char *name, int64_t number)
{
    if (number != FILTER_ANY)
        buf_printf(out, " --%s %lld", name, (long long)number);
}

static void put_time_option(struct buf *out, const char *name, int64_t time_ns)
{
    if (time_ns == FILTER_ANY)
        return;
    buf_printf(out, " --%s @", name);
    buf_put_fixed(out, max_i64(time_ns, 0), 9);
}

void filter_put_options(struct buf *out, const struct filter *filter)
{
    put_text_option(out, "job", filter->job);
    put_number_option(out, "rank", filter->rank);
    put_number_option(out, "pid", filter->pid);
    put_number_option(out, "user", filter->uid);
    put_text_option(out, "gpu", filter->gpu);
    put_text_option(out, "kernel", filter->kernel);
    put_time_option(out, "since", filter->since_ns);
    put_time_option(out, "until", filter->until_ns);
}
