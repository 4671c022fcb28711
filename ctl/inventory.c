#include "ctl/inventory.h"

#include "ctl/extent.h"
#include "ctl/nearby.h"
#include "ctl/output/order.h"
#include "ctl/output/sentences.h"

/* No clock that tells the date gives a start before this. */
#define UNDATED_BEFORE_NS (365 * NS_PER_DAY)

/* A filter may leave out the launch that starts at 0, so its processes are asked about whole. */
static int add_epoch_note(struct invocation *invocation, const json_t *rows, json_t **notes)
{
    struct extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < json_array_size(rows); i++)
        (void)extent_add(&extent, json_array_get(rows, i));

    struct filter whole = invocation->options.filter;
    bool narrowed = whole.kernel || whole.gpu || whole.since_ns != FILTER_ANY;
    int rc = 0;
    if (narrowed && extent.first_ns > 0 && extent.first_ns < UNDATED_BEFORE_NS) {
        whole.since_ns = whole.until_ns = FILTER_ANY;
        whole.kernel = whole.gpu = NULL;
        rc = extent_ask(invocation, &whole, &extent);
    }
    if (extent.first_ns == 0)
        sentences_add_text(notes, FROM_THE_EPOCH);
    return rc;
}

static int print_with_notes(struct invocation *invocation, const struct table_layout *layout,
                            json_t *rows, const struct coverage *coverage)
{
    const struct table_style *style = &invocation->options.output;
    struct error *error = &invocation->error;
    json_t *notes = json_array();
    int rc = add_epoch_note(invocation, rows, &notes);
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
