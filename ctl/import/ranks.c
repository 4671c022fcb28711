#include "ctl/import/ranks.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/arith.h"
#include "base/array.h"

#define WORD "rank"
#define SEPARATORS "_-.= "

enum {
    DIGITS_MAX = 9,
};

/* Whether the word at `at` is the rank in the whole job, as that of local_rank or crank is not. */
static bool is_global(const char *path, const char *at)
{
    static const char *const others[] = {"local", "node", "group", "lora", "low",
                                         "tp",    "pp",   "dp",    "ep",   "cp"};
    if (at > path && isalpha((unsigned char)at[-1]))
        return false;

    const char *end = at - (at > path && strchr(SEPARATORS, at[-1]));
    const char *start = end;
    while (start > path && isalpha((unsigned char)start[-1]))
        start--;
    size_t len = (size_t)(end - start);
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        if (strlen(others[i]) == len && strncasecmp(start, others[i], len) == 0)
            return false;
    return true;
}

/* A path that names two different ranks names none. */
static int32_t rank_in_path(const char *path)
{
    int32_t rank = UNKNOWN;

    for (const char *at = path; (at = strcasestr(at, WORD)); at++) {
        const char *digits = at + strlen(WORD);
        digits += *digits && strchr(SEPARATORS, *digits);
        size_t count = strspn(digits, "0123456789");
        if (count == 0 || count > DIGITS_MAX || !is_global(path, at))
            continue;
        int32_t named = (int32_t)strtol(digits, NULL, 10);
        if (rank != UNKNOWN && rank != named)
            return UNKNOWN;
        rank = named;
    }
    return rank;
}

static int by_pid(const void *left, const void *right)
{
    const struct recorded_process *a = *(struct recorded_process *const *)left;
    const struct recorded_process *b = *(struct recorded_process *const *)right;
    return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->number, b->number);
}

static int follow_plan(struct rank_plan *plan, struct recorded_process **processes, size_t count,
                       struct error *error)
{
    qsort((void *)processes, count, sizeof(struct recorded_process *), by_pid);
    for (size_t i = 0; i < count; i++) {
        if (plan->rank > INT32_MAX)
            return error_set(error, -ERANGE, "a rank is at most %d: give a lower --rank",
                             INT32_MAX);
        processes[i]->rank = (int32_t)plan->rank;
        plan->rank += plan->counting;
    }
    return RANK_FROM_OPTIONS;
}

/* Only kstat's exports name a source, and they come back as they were. */
static int follow_path(struct recorded_process *only, const char *path)
{
    if (only->rank != UNKNOWN || only->source)
        return RANK_FROM_CONTENT;
    only->rank = rank_in_path(path);
    return only->rank == UNKNOWN ? RANK_FROM_CONTENT : RANK_FROM_PATH;
}

int ranks_assign(struct rank_plan *plan, struct recording *recording, const char *path,
                 struct error *error)
{
    struct recorded_process **working = (struct recorded_process **)calloc(
        recording->processes.count + 1, sizeof(struct recorded_process *));
    size_t count = 0;
    int origin = RANK_FROM_CONTENT;

    if (!working)
        return error_set(error, -ENOMEM, "out of memory");
    for (size_t i = 0; i < recording->processes.count; i++) {
        struct recorded_process *process = dict_value(&recording->processes, i);
        if (process->launches)
            working[count++] = process;
    }
    if (plan->rank != UNKNOWN)
        origin = follow_plan(plan, working, count, error);
    else if (count == 1 && path)
        origin = follow_path(working[0], path);
    free((void *)working);
    return origin;
}
