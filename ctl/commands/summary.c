/* `summary`: one row for all the selected launches. */
#include "ctl/summary.h"

#include "ctl/nearby.h"

int command_summary(struct invocation *invocation)
{
    const struct table_style *style = &invocation->options.output;
    struct coverage coverage = {0};
    json_t *row;
    int rc = summary_ask(invocation, &row, &coverage);
    if (rc < 0)
        return rc;

    /* Programs always get their row. People get a sentence in place of a page of blanks. */
    bool empty = row_number(row, "launches") == 0;
    json_t *rows = empty && style->format == FORMAT_TABLE ? json_array() : json_pack("[O]", row);
    rc = table_print(style, &summary_layout, rows, &coverage, &invocation->error);
    if (rc == 0 && empty)
        nearby_say(invocation, &invocation->options.filter);
    json_decref(rows);
    json_decref(row);
    return rc;
}
