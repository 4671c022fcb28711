#include "ctl/stragglers/verdict.h"

#include "base/arith.h"
#include "base/array.h"
#include "base/text.h"
#include "ctl/output/rank_list.h"
#include "ctl/output/units.h"
#include "ctl/stragglers/finding.h"
#include "ctl/stragglers/speed.h"

#define NOTABLE_SHARE 0.1
#define VISIBLE_SHARE 0.001
#define NEARLY_ALL 0.9

enum {
    FINDINGS_MAX = 8,
    JOBS_MAX = 5,
};

static void begin_sentence(struct buf *out, const char *text)
{
    if (out->len && out->data[out->len - 1] != '\n')
        buf_putc(out, ' ');
    buf_puts(out, text);
}

static void end_line(struct buf *out)
{
    if (out->len && out->data[out->len - 1] != '\n')
        buf_putc(out, '\n');
}

static void put_jobs(struct buf *out, const struct dict *jobs)
{
    buf_printf(
        out, "Ranks of %zu jobs are selected, and only those of one can be compared:", jobs->count);
    for (size_t i = 0; i < min_size(jobs->count, JOBS_MAX); i++) {
        const json_t *about = (*(struct member **)dict_value(jobs, i))->about;
        const char *job = row_text(about, "job");
        buf_printf(out, "%s %s", i ? "," : "", *job ? "" : "no job");
        text_put_printable(out, job, strlen(job));
        buf_printf(out, " (uid %lld)", (long long)row_number(about, "uid"));
    }
    buf_printf(out, "%s. Choose one with --job, and if need be --user.",
               jobs->count > JOBS_MAX ? " and more" : "");
}

static void put_mismatches(struct buf *out, const struct roster *roster)
{
    for (enum mismatch mismatch = MISMATCH_NONE + 1; mismatch < MISMATCHES; mismatch++) {
        struct rank_list list = {0};
        bool has_holes = false;
        for (size_t i = 0; i < roster->count; i++) {
            const struct member *member = roster->compared[i];
            if (member->mismatch != mismatch)
                continue;
            rank_list_add(&list, member->rank, member->rank);
            has_holes |= row_flag(member->about, "has_holes");
        }
        if (list.count == 0)
            continue;
        begin_sentence(out, "Collectives cannot be matched for ");
        rank_list_put(out, "rank", &list);
        buf_printf(out, ": %s.", finding_mismatch_text(mismatch));
        if (has_holes)
            buf_puts(out, " Launches are missing there.");
    }
}

void verdict_put_obstacles(struct buf *out, const struct roster *roster)
{
    if (roster->selected == 0)
        buf_puts(out, NO_LAUNCHES);
    else if (roster->jobs.count == 0)
        buf_puts(out, "No selected process has a rank, so there is nothing to compare. A launcher "
                      "such as torchrun or srun gives ranks, and so does "
                      "'import --number-ranks'.");
    else if (roster->jobs.count > 1)
        put_jobs(out, &roster->jobs);
    else if (roster->count == 1)
        buf_printf(out, "Only rank %lld is selected, and it takes two to compare.",
                   (long long)roster->compared[0]->rank);
    else
        put_mismatches(out, roster);
}

static double share_of_span(const struct member *member, int64_t part_ns)
{
    return (double)part_ns / (double)max_i64(member->lateness.span_ns, 1);
}

static double delay_share(const struct member *member)
{
    return share_of_span(member, member->lateness.delay_ns);
}

/* Why a delay that the table shows does not count. No rank is named, since none is to blame. */
static void put_doubt(struct buf *out, const struct member *worst, double waiting)
{
    const struct lateness *lateness = &worst->lateness;
    if (delay_share(worst) >= NOTABLE_SHARE) {
        buf_puts(out, " The largest delay, ");
        units_put_duration(out, lateness->delay_ns);
        buf_puts(out, ", is too unsteady, or over too few collectives, to be told from chance.");
    } else if (delay_share(worst) >= VISIBLE_SHARE &&
               (double)lateness->times_last >= NEARLY_ALL * (double)lateness->matched) {
        buf_puts(out, " One came last to ");
        units_put_count(out, lateness->times_last);
        buf_puts(out, " of ");
        units_put_count(out, lateness->matched);
        buf_puts(out, " collectives, but its delay, ");
        units_put_fraction(out, delay_share(worst));
        buf_puts(out, " of the time, is too small or over too few of them to count.");
    } else if (waiting >= NOTABLE_SHARE && waiting <= 1) {
        buf_puts(out, " Ranks wait for each other ");
        units_put_fraction(out, waiting);
        buf_puts(out, " of the time, but take turns at being late.");
    }
}

static void put_nobody(struct buf *out, const struct ranking *ranking)
{
    const struct member *worst = ranking->members[0];
    size_t matched = 0;
    size_t groups = 0;
    double waiting = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct member *member = ranking->members[i];
        matched += member->lateness.matched > 0;
        groups = max_size(groups, member->group);
        waiting += share_of_span(member, member->lateness.waited_ns);
        worst = delay_share(member) > delay_share(worst) ? member : worst;
    }
    if (matched == 0)
        return;

    const char *holds = delay_share(worst) >= NOTABLE_SHARE ? "can be shown to hold" : "holds";
    if (matched < ranking->count)
        buf_printf(out, "No matched rank %s the others back, but one that is not matched may.",
                   holds);
    else
        buf_printf(out, "No rank %s %s back.", holds, groups > 1 ? "its group" : "the job");
    put_doubt(out, worst, waiting / (double)matched);
    end_line(out);
}

void verdict_put_findings(struct buf *out, const struct ranking *ranking)
{
    if (ranking->count && !ranking->members[0]->lateness.straggler)
        put_nobody(out, ranking);

    int64_t findings = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct member *member = ranking->members[i];
        if ((member->lateness.straggler || finding_cause(member)) && findings++ < FINDINGS_MAX) {
            finding_put(out, member);
            end_line(out);
        }
    }
    if (findings > FINDINGS_MAX) {
        units_put_counted(out, findings - FINDINGS_MAX, "more rank has", "more ranks have");
        buf_puts(out, " a finding: --format json has them all.\n");
    }
}

static void put_examined(struct buf *out, const struct ranking *ranking)
{
    const struct member *fullest = ranking->members[0];
    int64_t fewest = INT64_MAX;
    size_t groups = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct member *member = ranking->members[i];
        if (member->lateness.matched)
            fewest = min_i64(fewest, member->lateness.matched);
        fullest = member->lateness.matched > fullest->lateness.matched ? member : fullest;
        groups = max_size(groups, member->group);
    }
    const struct lateness *lateness = &fullest->lateness;
    int64_t all = max_i64(row_number(fullest->about, "collectives"), lateness->matched);
    if (lateness->matched == 0)
        return;

    begin_sentence(out, "Examined: ");
    units_put_count(out, lateness->matched);
    buf_puts(out, " of ");
    units_put_count(out, all);
    buf_puts(out, " collectives, in ");
    units_put_duration(out, lateness->until_ns - lateness->since_ns);
    buf_puts(out, " from ");
    units_put_time(out, lateness->since_ns, false);
    buf_printf(out, " by the clock of rank %lld", (long long)fullest->rank);
    if (fewest < lateness->matched) {
        buf_puts(out, "; of some ranks only ");
        units_put_count(out, fewest);
    }
    buf_putc(out, '.');
    if (fullest->shed)
        buf_puts(out, " Of earlier ones only totals are left.");
    else if ((int64_t)fullest->beats.count < row_number(fullest->about, "timed_collectives"))
        buf_puts(out, " Only the last are read: --until chooses earlier ones.");
    if (groups > 1)
        buf_printf(out,
                   " The ranks fall into %zu groups whose collectives do not match each other's, "
                   "and each is compared only with its own group.",
                   groups);
}

/* With nothing matched, the speed of the GPUs is all that can be told. */
static void put_speeds(struct buf *out, const struct ranking *ranking)
{
    const struct speed *worst = NULL;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct speed *speed = finding_speed(ranking->members[i]);
        if (ranking->members[i]->lateness.matched || speed->slow)
            return;
        if (speed->known && (!worst || speed->slowdown > worst->slowdown))
            worst = speed;
    }
    if (!worst) {
        begin_sentence(out,
                       "The GPUs' speeds cannot be compared: no two ranks are known to run the "
                       "same shapes.");
    } else if (worst->slowdown < SPEED_SLOW) {
        begin_sentence(out, "Of the GPUs that run the same shapes, none is slow.");
    } else {
        begin_sentence(out, "On one GPU the same shapes take ");
        units_put_fraction(out, worst->slowdown);
        buf_puts(out,
                 " longer, but too unsteadily, or over too few launches, to be told from chance.");
    }
}

static void put_membership(struct buf *out, const struct roster *roster)
{
    struct rank_list missing = {0};
    struct rank_list shared = {0};
    struct rank_list restarted = {0};
    for (size_t i = 0; i < roster->count; i++) {
        const struct member *member = roster->compared[i];
        int64_t before = i ? roster->compared[i - 1]->rank : -1;
        rank_list_add(&missing, before + 1, member->rank - 1);
        if (before == member->rank)
            rank_list_add(&shared, before, before);
        if (member->restarted)
            rank_list_add(&restarted, member->rank, member->rank);
    }

    const struct {
        const struct rank_list *list;
        const char *before;
        const char *after;
    } notes[] = {
        {&missing, "Nothing is selected of ", ", and a rank that is not seen may be the late one."},
        {&restarted, "Only the last process counts for ",
         ", which restarted: --until chooses an earlier one."},
        {&shared, "Several processes or GPUs share ", ": a row shows the worst of them."},
    };
    for (size_t i = 0; i < ARRAY_LEN(notes); i++)
        if (notes[i].list->count) {
            begin_sentence(out, notes[i].before);
            rank_list_put(out, "rank", notes[i].list);
            buf_puts(out, notes[i].after);
        }
}

void verdict_put_scope(struct buf *out, const struct roster *roster, const struct ranking *ranking)
{
    if (roster->count < 2)
        return;
    put_examined(out, ranking);
    put_speeds(out, ranking);
    put_membership(out, roster);
    end_line(out);
}
