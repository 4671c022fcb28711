#include "ctl/inventory.h"

#include "ctl/extent.h"
#include "ctl/nearby.h"
#include "ctl/output/order.h"
#include "ctl/output/sentences.h"

static int print_with_notes(struct invocation *invocation, const struct table_layout *layout,
                            json_t *rows, const struct coverage *coverage)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    bool from_epoch;
    int rc = extent_ask_epoch(invocation, &invocation->options.filter, rows, &from_epoch);
    json_t *notes = extent_notes(from_epoch);
    if (rc == 0 && style->format != FORMAT_TABLE) {
        rc = sentences_print_exact(style, layout, rows, json_pack("{s:O}", "notes", notes),
                                   coverage, error);
    } else if (rc == 0) {
        rc = table_print(style, layout, rows, coverage, error);
        if (rc == 0)
            rc = sentences_print(style, notes, COLOUR_DIM, error);
    }
    json_decref(notes);
    return rc;
}

int inventory_print(struct invocation *invocation, const struct inventory *inventory,
                    const json_t *rows, const struct coverage *coverage)
{
    const struct options *options = &invocation->options;
    json_t *sorted = rows ? order_rows(rows, inventory->order) : NULL;
    int rc = inventory->has_busy_share
                 ? print_with_notes(invocation, &inventory->layout, sorted, coverage)
                 : table_print(&options->output, &inventory->layout, sorted, coverage,
                               &invocation->error);
    if (rc == 0 && json_array_size(sorted) == 0)
        nearby_say(invocation, &options->filter);
    json_decref(sorted);
    return rc;
}
