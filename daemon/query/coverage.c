#include "daemon/query/coverage.h"

static json_t *hole_to_json(uint32_t cause, const struct hole_sum *sum)
{
    return json_pack("{s:s, s:I, s:I, s:I, s:o}", "cause", hole_cause_name(cause), "processes",
                     (json_int_t)sum->processes, "dropped", (json_int_t)sum->dropped, "first_ns",
                     (json_int_t)sum->first_ns, "last_ns",
                     json_optional(sum->last_ns == HOLE_OPEN ? UNKNOWN : sum->last_ns));
}

/* Takes ownership of the coverage. */
static json_t *add_loss(const struct answer *answer, json_t *coverage)
{
    if (answer->selection.window.since_ns >= answer->lost_until_ns)
        return coverage;
    json_t *loss = json_pack("{s:b, s:I}", "complete", false, "lost_until_ns",
                             (json_int_t)answer->lost_until_ns);
    return json_with_keys(coverage, loss);
}

json_t *coverage_of(const struct answer *answer)
{
    const struct selection *selection = &answer->selection;
    json_t *holes = json_array();
    int64_t dropped = 0;

    for (uint32_t cause = 0; cause < HOLE_CAUSES; cause++) {
        struct hole_sum sum = {0};
        for (size_t i = 0; i < selection->process_count; i++)
            hole_sum_merge(&sum, &selection->processes[i].holes[cause]);
        dropped = add_saturated(dropped, sum.dropped);
        if (sum.processes)
            holes = json_with_item(holes, hole_to_json(cause, &sum));
    }

    const struct reach *reach = &answer->reach;
    struct window window = selection->window;
    size_t damaged = answer->reader.damaged.count;
    bool unlisted = answer->lists_launches && reach->exportable_from_ns != UNKNOWN;
    bool complete = json_array_size(holes) == 0 && damaged == 0 && !unlisted &&
                    !reach->expired_in_window && !answer->reader.overtaken;

    /* clang-format off */
    json_t *coverage = json_pack("{s:b, s:I, s:o, s:I, s:s, s:b, s:o, s:o, s:o, s:b, s:o, s:b}",
        "complete", complete,
        "dropped", (json_int_t)dropped,
        "holes", holes,
        "damaged_chunks", (json_int_t)damaged,
        "resolution", resolution_name(reach->resolution),
        "widened", reach->widened,
        "since_ns", json_optional(window.since_ns ? window.since_ns : UNKNOWN),
        "until_ns", json_optional(window.until_ns < INT64_MAX ? window.until_ns : UNKNOWN),
        "exportable_from_ns", json_optional(reach->exportable_from_ns),
        "only_totals_left", unlisted,
        "expired_until_ns", json_optional(reach->expired_in_window ? reach->expired_until_ns : UNKNOWN),
        "overtaken", answer->reader.overtaken);
    /* clang-format on */
    return add_loss(answer, coverage);
}
