/* `launches`: single launches, as a table or as the text of an export. */
#include "base/arith.h"
#include "base/array.h"
#include "ctl/listing.h"
#include "ctl/nearby.h"

/* Only for people: JSON and CSV are the export's own text, which is far faster to pass on than to
 * parse and write again. */
static const struct column columns[] = {
    {"kernel_name", "KERNEL", UNIT_KERNEL, 0},
    {"grid_dim", "GRID", UNIT_DIMS, 2},
    {"block_dim", "BLOCK", UNIT_DIMS, 2},
    {"shared_memory_bytes", "SMEM", UNIT_BYTES, 9},
    {"register_count", "REGS", UNIT_ID, 8},
    {"achieved_occupancy", "ACHIEVED", UNIT_FRACTION, 7},
    {"theoretical_occupancy", "OCC", UNIT_FRACTION, 6},
    {"start_ns", "START", UNIT_INSTANT, 0},
    {"duration_ns", "DURATION", UNIT_DURATION, 0},
    {"stream", "STREAM", UNIT_ID, 1},
    {"gpu_index", "GPU", UNIT_ID, 1},
    {"pid", "PID", UNIT_ID, 3},
    {"job", "JOB", UNIT_TEXT, 10},
    {"rank", "RANK", UNIT_ID, 4},
    {"node", NULL, UNIT_TEXT, 0},
};

static const struct table_layout layout = {columns, ARRAY_LEN(columns), "launches", NO_LAUNCHES,
                                           false};

struct listing {
    struct table *table;
    int64_t selected;
    int64_t received;
};

static void count_selected(struct listing *listing, const struct page *page)
{
    if (page->first)
        listing->selected += max_i64(row_number(page->head, "total"), 0);
}

static int list_page(void *context, const struct page *page, struct error *error)
{
    struct listing *listing = context;
    count_selected(listing, page);

    const char *end = page->text + page->text_len;
    for (const char *line = page->text; line < end; listing->received++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        json_t *row = json_loadb(line, (size_t)(next - line), 0, NULL);
        int rc = row ? table_add(listing->table, row, error) : service_bad_reply(error);
        if (rc < 0)
            return rc;
        line = next;
    }
    return 0;
}

static int pass_page(void *context, const struct page *page, struct error *error)
{
    struct listing *listing = context;
    count_selected(listing, page);
    return table_add_exported(listing->table, page->text, page->text_len, error);
}

int command_launches(struct invocation *invocation)
{
    const struct table_style *style = &invocation->options.output;
    struct listing listing = {0};
    int rc = table_open(style, &layout, &listing.table, &invocation->error);
    if (rc < 0)
        return rc;

    int64_t limit = table_row_limit(style);
    bool for_people = style->format == FORMAT_TABLE;
    json_t *request = json_pack("{s:s}", "op", for_people ? "launches" : "export");
    if (!for_people)
        row_set_text(&request, "format", style->format == FORMAT_JSON ? "json" : "csv");
    if (limit != LIMIT_NONE)
        row_set_number(&request, "limit", limit);

    struct coverage coverage = {0};
    rc = listing_ask(invocation, request, for_people ? list_page : pass_page, &listing, &coverage);
    if (rc == 0) {
        /* Short of the limit, the rest was in damaged chunks, which the coverage tells of. */
        if (listing.received == limit)
            table_skip(listing.table, listing.selected - listing.received);
        rc = table_finish(listing.table, &coverage, &invocation->error);
        listing_warn_of_clocks(invocation);
    }
    if (rc == 0 && listing.selected == 0 && !coverage.only_totals_left)
        nearby_say(invocation, &invocation->options.filter);
    table_free(listing.table);
    return rc;
}
