#include "ctl/filter_words.h"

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
