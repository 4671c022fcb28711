#include "ctl/output/rank_list.h"

void rank_list_add(struct rank_list *list, int64_t first, int64_t last)
{
    if (last < first || (list->count && last <= list->last))
        return;
    bool adjoins = list->count && first == list->last + 1;
    if (list->unlisted || (!adjoins && list->run_count == RANK_LIST_RUNS)) {
        list->unlisted += last - first + 1;
    } else {
        if (!adjoins)
            list->runs[list->run_count++][0] = first;
        list->runs[list->run_count - 1][1] = last;
    }
    list->count += last - first + 1;
    list->last = last;
}

void rank_list_put(struct buf *out, const char *noun, const struct rank_list *list)
{
    buf_printf(out, "%s%s", noun, list->count == 1 ? "" : "s");
    for (size_t i = 0; i < list->run_count; i++) {
        buf_printf(out, "%s %lld", i ? "," : "", (long long)list->runs[i][0]);
        if (list->runs[i][1] > list->runs[i][0])
            buf_printf(out, "-%lld", (long long)list->runs[i][1]);
    }
    if (list->unlisted)
        buf_printf(out, " and %lld more", (long long)list->unlisted);
}
