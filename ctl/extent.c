#include "ctl/extent.h"

#include "base/arith.h"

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
