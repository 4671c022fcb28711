#include "ctl/stragglers/stragglers.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/array.h"
#include "ctl/stragglers/finding.h"
#include "ctl/stragglers/groups.h"
#include "ctl/stragglers/speed.h"
#include "ctl/stragglers/verdict.h"

static const struct column columns[] = {
    {"rank", "RANK", UNIT_ID, 0},
    {"straggler", "STRAGGLER", UNIT_TEXT, 0},
    {"delay_caused_ns", "DELAY", UNIT_DURATION, 0},
    {"waited_ns", "WAITED", UNIT_DURATION, 1},
    {"late_share", "LAST%", UNIT_FRACTION, 2},
    {"kernel_slowdown", "SLOWER", UNIT_FRACTION, 3},
    {"extra_compute_ns", "+COMPUTE", UNIT_DURATION, 5},
    {"extra_idle_ns", "+IDLE", UNIT_DURATION, 4},
    {"cause", "CAUSE", UNIT_TEXT, 1},
    {"unmatched", "UNMATCHED", UNIT_TEXT, 6},
    {"group", NULL, UNIT_ID, 0},
    {"collectives", NULL, UNIT_COUNT, 0},
    {"matched_collectives", NULL, UNIT_COUNT, 0},
    {"examined_since_ns", NULL, UNIT_TIME, 0},
    {"examined_until_ns", NULL, UNIT_TIME, 0},
    {"job", NULL, UNIT_TEXT, 0},
    {"uid", NULL, UNIT_ID, 0},
    {"node", NULL, UNIT_TEXT, 0},
    {"host", NULL, UNIT_TEXT, 0},
    {"pid", NULL, UNIT_ID, 0},
    {"gpu_uuid", NULL, UNIT_TEXT, 0},
    {"gpu_name", NULL, UNIT_TEXT, 0},
    {"finding", NULL, UNIT_TEXT, 0},
};

const struct table_layout stragglers_layout = {columns, ARRAY_LEN(columns), "ranks", NULL, false};

void stragglers_free(struct stragglers *found)
{
    json_decref(found->rows);
    free(found->verdict);
    free(found->why_not);
}

/* Stragglers, then slow GPUs, then by delay, and last those of which nothing is known. */
static int compare_members(const struct member *a, const struct member *b)
{
    int order = COMPARE(b->lateness.straggler, a->lateness.straggler);
    if (order == 0)
        order = COMPARE(finding_cause(b) || b->lateness.straggler,
                        finding_cause(a) || a->lateness.straggler);
    if (order == 0)
        order = COMPARE(b->lateness.matched > 0, a->lateness.matched > 0);
    if (order == 0)
        order = COMPARE(b->lateness.delay_ns, a->lateness.delay_ns);
    if (order == 0)
        order = COMPARE(a->lateness.waited_ns, b->lateness.waited_ns);
    if (order == 0 && finding_cause(a))
        order = COMPARE(finding_speed(b)->slowdown, finding_speed(a)->slowdown);
    return order ? order : COMPARE(a->rank, b->rank);
}

static int worst_first(const void *a, const void *b)
{
    return compare_members(*(const struct member *const *)a, *(const struct member *const *)b);
}

static int rank_members(const struct roster *roster, struct ranking *ranking)
{
    const struct member **members = calloc(roster->count + 1, sizeof(struct member *));
    size_t count = 0;
    if (!members)
        return -ENOMEM;
    for (size_t i = 0; i < roster->count; i++) {
        const struct member *member = roster->compared[i];
        if (count == 0 || members[count - 1]->rank != member->rank)
            members[count++] = member;
        else if (compare_members(member, members[count - 1]) < 0)
            members[count - 1] = member;
    }
    qsort(members, count, sizeof(struct member *), worst_first);
    *ranking = (struct ranking){members, count};
    return 0;
}

static void set_lateness(json_t **row, const struct member *member)
{
    const struct lateness *lateness = &member->lateness;
    row_set(row, "straggler", json_boolean(lateness->straggler));
    row_set_number(row, "delay_caused_ns", lateness->delay_ns);
    row_set_number(row, "waited_ns", lateness->waited_ns);
    row_set_share(row, "late_share", lateness->times_last, lateness->matched);
    row_set_number(row, "group", (int64_t)member->group);
    row_set_number(row, "examined_since_ns", lateness->since_ns);
    row_set_number(row, "examined_until_ns", lateness->until_ns);
    if (lateness->straggler && lateness->accounted) {
        row_set_number(row, "extra_compute_ns", max_i64(lateness->extra_busy_ns, 0));
        row_set_number(row, "extra_idle_ns", max_i64(lateness->extra_idle_ns, 0));
    }
}

static json_t *make_row(const struct member *member)
{
    json_t *row = json_object();
    for (const struct column *column = columns; column < columns + ARRAY_LEN(columns); column++) {
        json_t *known = json_object_get(member->about, column->key);
        row_set(&row, column->key, known ? json_incref(known) : json_null());
    }
    if (member->lateness.matched)
        set_lateness(&row, member);
    if (finding_speed(member)->known)
        row_set_real(&row, "kernel_slowdown", finding_speed(member)->slowdown);
    row_set_number(&row, "matched_collectives", member->lateness.matched);
    row_set_text(&row, "cause", finding_cause(member));
    row_set_text(&row, "unmatched", finding_mismatch_word(member->mismatch));

    struct buf finding = {0};
    finding_put(&finding, member);
    if (finding.len || finding.failed)
        row_set(&row, "finding", finding.failed ? NULL : query_string(buf_text(&finding)));
    buf_free(&finding);
    return row;
}

static int word_verdict(const struct roster *roster, const struct ranking *ranking,
                        struct stragglers *out)
{
    struct buf obstacles = {0};
    struct buf verdict = {0};
    verdict_put_obstacles(&obstacles, roster);
    verdict_put_findings(&verdict, ranking);
    if (obstacles.len)
        buf_printf(&verdict, "%s\n", buf_text(&obstacles));
    if (coverage_lacks_nodes(&out->coverage))
        buf_puts(&verdict, STRAGGLERS_UNSEEN "\n");
    verdict_put_scope(&verdict, roster, ranking);

    out->verdict = strdup(buf_text(&verdict));
    out->why_not = obstacles.len ? strdup(buf_text(&obstacles)) : NULL;
    bool failed =
        obstacles.failed || verdict.failed || !out->verdict || (obstacles.len && !out->why_not);
    buf_free(&obstacles);
    buf_free(&verdict);
    return failed ? -ENOMEM : 0;
}

static int judge(const struct roster *roster, struct stragglers *out)
{
    struct ranking ranking = {0};
    int rc = groups_find(roster->compared, roster->count);
    out->matched = rc > 0;
    out->empty = roster->selected == 0;
    if (rc >= 0)
        rc = speed_judge(roster->compared, roster->count);
    if (rc == 0)
        rc = rank_members(roster, &ranking);
    if (rc == 0)
        rc = (out->rows = json_array()) ? word_verdict(roster, &ranking, out) : -ENOMEM;
    for (size_t i = 0; rc == 0 && i < ranking.count; i++) {
        out->stragglers += ranking.members[i]->lateness.straggler;
        rc = json_array_append_new(out->rows, make_row(ranking.members[i])) < 0 ? -ENOMEM : 0;
    }
    free(ranking.members);
    return rc;
}

int stragglers_find(struct invocation *invocation, const struct filter *filter,
                    struct stragglers *out)
{
    struct roster roster;
    *out = (struct stragglers){0};
    int rc = roster_gather(&roster, invocation, filter, &out->coverage);
    if (rc == 0)
        rc = question_explain(judge(&roster, out), &invocation->error);
    roster_free(&roster);
    return rc;
}
