#include "ctl/listing.h"

#include "base/arith.h"
#include "ctl/extent.h"
#include "ctl/nodes/clocks.h"
#include "ctl/nodes/interleave.h"
#include "ctl/output/stream.h"

/* Every part of a Chrome trace must count from the same time. */
static int agree_on_base(struct invocation *invocation, json_t **request)
{
    if (strcmp(row_text(*request, "format"), "chrome") != 0 || json_object_get(*request, "base_ns"))
        return 0;
    const struct filter *filter = &invocation->options.filter;
    struct extent extent;
    int rc = extent_ask(invocation, filter, &extent);
    row_set_number(request, "base_ns", max_i64(max_i64(extent.first_ns, 0), filter->since_ns));
    return rc;
}

static int add_coverage(const struct fleet *fleet, struct coverage *coverage, struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < fleet_size(fleet); i++) {
        const struct held *answer = &fleet_member(fleet, i)->answer;
        int64_t damage_counted = 0;
        for (size_t n = 0; rc == 0 && n < answer->count; n++)
            rc = coverage_merge_page(coverage, held_head(answer, n), n == 0, &damage_counted);
    }
    return question_explain(rc, error);
}

int listing_ask(struct invocation *invocation, json_t *request, page_fn *on_page, void *context,
                struct coverage *coverage)
{
    if (invocation->options.service.nodes.count == 0)
        return question_ask(invocation, request, on_page, context, coverage);

    struct error *error = &invocation->error;
    int rc = invocation_connect(invocation, SERVICE_READ);
    struct fleet *fleet = service_fleet(invocation->service);
    if (rc == 0)
        rc = service_read_clocks(invocation->service, error);
    if (rc == 0)
        rc = agree_on_base(invocation, &request);
    if (rc < 0) {
        json_decref(request);
        return rc;
    }

    int64_t limit = row_number(request, "limit");
    row_set(&request, "filter", filter_to_json(&invocation->options.filter));
    rc = fleet_gather(fleet, request, true, error);
    question_note_absences(invocation, coverage);
    if (rc == 0)
        rc = add_coverage(fleet, coverage, error);
    if (rc == 0)
        rc = interleave_parts(fleet, limit == UNKNOWN ? INT64_MAX : limit, coverage, on_page,
                              context, error);
    return rc;
}

void listing_warn_of_clocks(const struct invocation *invocation)
{
    const struct fleet *fleet = service_fleet(invocation->service);
    struct buf words = {0};
    if (fleet && clocks_put_words(&words, fleet) == 0 && words.len)
        stream_say(invocation->options.output.notes, "%s", buf_text(&words));
    buf_free(&words);
}
