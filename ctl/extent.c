#include "ctl/extent.h"

#include "base/arith.h"
#include "base/clock.h"

/* No clock that tells the date gives a start before this. */
#define UNDATED_BEFORE_NS (365 * NS_PER_DAY)

bool extent_add(struct extent *extent, const json_t *row)
{
    int64_t first_ns = row_number(row, "first_ns");
    if (first_ns == UNKNOWN)
        return false;

    extent->first_ns = extent->first_ns == UNKNOWN ? first_ns : min_i64(extent->first_ns, first_ns);
    extent->last_ns = max_i64(extent->last_ns, row_number(row, "last_ns"));
    return true;
}

static int take_row(void *extent, json_t *row, const struct page *page)
{
    (void)page;
    return extent_add(extent, row) ? 0 : -EBADMSG;
}

int extent_ask(struct invocation *invocation, const struct filter *filter, struct extent *extent)
{
    struct coverage ignored = {0};
    *extent = EXTENT_EMPTY;
    return question_ask_rows(invocation, filter, json_pack("{s:s}", "op", "extents"), take_row,
                             extent, &ignored);
}

/* A filter may leave out the launch that starts at 0, so its processes are asked about whole. */
int extent_ask_epoch(struct invocation *invocation, const struct filter *filter, const json_t *rows,
                     bool *from_epoch)
{
    struct extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < json_array_size(rows); i++)
        (void)extent_add(&extent, json_array_get(rows, i));

    struct filter whole = *filter;
    bool narrowed = whole.kernel || whole.gpu || whole.since_ns != FILTER_ANY;
    int rc = 0;
    if (narrowed && extent.first_ns > 0 && extent.first_ns < UNDATED_BEFORE_NS) {
        whole.since_ns = whole.until_ns = FILTER_ANY;
        whole.kernel = whole.gpu = NULL;
        rc = extent_ask(invocation, &whole, &extent);
    }
    *from_epoch = extent.first_ns == 0;
    return rc;
}

json_t *extent_notes(bool from_epoch)
{
    return from_epoch ? json_pack("[s]", FROM_THE_EPOCH) : json_array();
}
