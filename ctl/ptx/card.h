/* One function in detail, for people. */
#ifndef CTL_PTX_CARD_H
#define CTL_PTX_CARD_H

#include "ctl/output/terminal.h"
#include "ctl/ptx/results.h"

struct card_style {
    struct terminal terminal;
    bool measures; /* otherwise only the findings */
    bool full;     /* the whole name, and every finding */
    int64_t dynamic_shared_bytes;
};

void card_put(struct buf *out, const struct ptx_result *result, const struct card_style *style);

#endif
