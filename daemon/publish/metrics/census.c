#include "daemon/publish/metrics/census.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "daemon/publish/metrics/exposition.h"

/* A union that has had no launch for so long keeps only a few spans. */
#define QUIET_NS NS_PER_MINUTE

enum {
    JOB_LABEL_MAX = 128,
    MODEL_LABEL_MAX = 64,

    /* The last quarter of the usages is for users who have fewer than this. */
    MODEST_USAGES = 8,

    /* A span takes 6 bytes or less, if it and the gap before it are under 2 ms. */
    ALL_UNIONS_BYTES = 4 << 20,
    UNION_BYTES_MAX = 512 << 10,
    QUIET_BYTES = 2 << 10,
};

void census_put_job_labels(struct buf *list, const struct process *process)
{
    label_put_distinct(list, "hpc_job", process->job, JOB_LABEL_MAX);
    label_put_distinct(list, "pod_uid", process->pod, JOB_LABEL_MAX);
    label_put_number(list, "uid", process->uid);
}

void census_put_gpu_labels(struct buf *list, const char *uuid, int64_t index, const char *name)
{
    if (index != UNKNOWN)
        label_put_number(list, "gpu", index);
    label_put(list, "UUID", uuid, UUID_TEXT_SIZE);
    label_put(list, "model_name", name, MODEL_LABEL_MAX);
}

static bool is_one_gpu(const struct gpu_series *gpu)
{
    return strcmp(gpu->uuid, UNKNOWN_GPU) != 0 && strcmp(gpu->uuid, OTHER_GPUS) != 0;
}

bool census_is_folded(const struct usage_series *usage)
{
    return usage->job->uid == UNKNOWN || strcmp(usage->gpu->uuid, OTHER_GPUS) == 0;
}

static struct gpu_series *find_gpu(const struct census *census, const char *uuid)
{
    struct gpu_series *gpu = census->gpus;
    while (gpu && strcmp(gpu->uuid, uuid) != 0)
        gpu = gpu->next;
    return gpu;
}

static struct gpu_series *need_gpu(struct census *census, const char *uuid, const char *labels)
{
    struct gpu_series *gpu = find_gpu(census, uuid);
    if (gpu)
        return gpu;
    gpu = calloc(1, sizeof(*gpu));
    if (!gpu || !(gpu->labels = strdup(labels))) {
        free(gpu);
        return NULL;
    }
    (void)snprintf(gpu->uuid, sizeof(gpu->uuid), "%s", uuid);
    gpu->next = census->gpus;
    return census->gpus = gpu;
}

void census_adopt(struct census *census, const struct survey *survey)
{
    for (size_t i = survey->count; i-- > 0;) {
        char uuid[UUID_TEXT_SIZE];
        struct buf labels = {0};
        if (!survey_uuid(survey, i, uuid))
            continue;
        census_put_gpu_labels(&labels, uuid, (int64_t)i, survey->devices[i].name);
        struct gpu_series *gpu = need_gpu(census, uuid, buf_text(&labels));
        if (!gpu || labels.failed) {
            buf_free(&labels);
            continue;
        }
        free(gpu->labels);
        gpu->labels = labels.data;
        gpu->surveyed = true;
    }
}

static struct gpu_series *admit_gpu(struct census *census, const struct claim *claim)
{
    size_t claimed = 0;
    for (const struct gpu_series *gpu = census->gpus; gpu; gpu = gpu->next)
        claimed += !gpu->surveyed && is_one_gpu(gpu);
    bool has_room = claimed < CENSUS_GPUS_MAX || strcmp(claim->uuid, UNKNOWN_GPU) == 0;
    if (has_room || find_gpu(census, claim->uuid))
        return need_gpu(census, claim->uuid, claim->gpu_labels);
    return need_gpu(census, OTHER_GPUS, "UUID=\"" OTHER_GPUS "\"");
}

static struct job_series *need_job(struct census *census, int64_t uid, const char *labels)
{
    struct job_series *job = census->jobs;
    while (job && strcmp(job->labels, labels) != 0)
        job = job->next;
    if (job)
        return job;
    job = calloc(1, sizeof(*job));
    if (!job || !(job->labels = strdup(labels))) {
        free(job);
        return NULL;
    }
    job->uid = uid;
    job->salt = ++census->salts * UINT64_C(0x9e3779b97f4a7c15);
    job->next = census->jobs;
    return census->jobs = job;
}

static struct usage_series *find_usage(const struct census *census, const struct gpu_series *gpu,
                                       const char *job_labels)
{
    struct usage_series *usage = census->usages;
    while (usage && (usage->gpu != gpu || strcmp(usage->job->labels, job_labels) != 0))
        usage = usage->next;
    return usage;
}

static struct usage_series *need_usage(struct census *census, struct gpu_series *gpu, int64_t uid,
                                       const char *job_labels)
{
    struct usage_series *usage = find_usage(census, gpu, job_labels);
    if (usage)
        return usage;
    usage = calloc(1, sizeof(*usage));
    if (!usage || !(usage->job = need_job(census, uid, job_labels))) {
        free(usage);
        return NULL;
    }
    usage->gpu = gpu;
    usage->comparable = uid != UNKNOWN && is_one_gpu(gpu);
    usage->job->usages++;
    gpu->usages++;
    usage->next = census->usages;
    return census->usages = usage;
}

static bool has_room_for(const struct census *census, int64_t uid)
{
    size_t all = 0;
    size_t own = 0;
    for (const struct usage_series *usage = census->usages; usage; usage = usage->next) {
        all += usage->job->uid != UNKNOWN;
        own += usage->job->uid == uid;
    }
    return all < census->usages_max - (own < MODEST_USAGES ? 0 : census->usages_max / 4);
}

struct usage_series *census_join(struct census *census, const struct claim *claim)
{
    struct gpu_series *gpu = admit_gpu(census, claim);
    if (!gpu)
        return NULL;
    bool admitted = claim->uid != UNKNOWN && (has_room_for(census, claim->uid) ||
                                              find_usage(census, gpu, claim->job_labels));
    struct usage_series *usage =
        admitted ? need_usage(census, gpu, claim->uid, claim->job_labels)
                 : need_usage(census, gpu, UNKNOWN, "hpc_job=\"" OTHER_JOBS "\"");
    if (usage)
        usage->processes++;
    return usage;
}

void census_leave(struct usage_series *usage, int64_t now_ns)
{
    usage->processes--;
    usage->left_ns = now_ns;
}

static void free_unused(struct census *census, bool also_surveyed)
{
    for (struct job_series **link = &census->jobs, *job; (job = *link);) {
        if (job->usages) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        free(job->labels);
        free(job);
    }
    for (struct gpu_series **link = &census->gpus, *gpu; (gpu = *link);) {
        if (gpu->usages || (gpu->surveyed && !also_surveyed)) {
            link = &gpu->next;
            continue;
        }
        *link = gpu->next;
        busy_union_trim(&gpu->busy, 0);
        free(gpu->labels);
        free(gpu);
    }
}

void census_expire(struct census *census, int64_t since_ns, census_expiry_fn *tell, void *context)
{
    for (struct usage_series **link = &census->usages, *usage; (usage = *link);) {
        if (usage->processes || usage->left_ns > since_ns) {
            link = &usage->next;
            continue;
        }
        *link = usage->next;
        usage->job->usages--;
        usage->gpu->usages--;
        if (tell)
            tell(context, usage);
        busy_union_trim(&usage->busy, 0);
        free(usage);
    }
    free_unused(census, false);
}

void census_share_spans(struct census *census, int64_t now_ns)
{
    int64_t since_ns = now_ns - QUIET_NS;
    size_t growing = 0;
    for (const struct gpu_series *gpu = census->gpus; gpu; gpu = gpu->next)
        growing += gpu->launched_ns > since_ns;
    for (const struct usage_series *usage = census->usages; usage; usage = usage->next)
        growing += usage->launched_ns > since_ns;

    census->union_bytes = min_size(ALL_UNIONS_BYTES / max_size(growing, 1), UNION_BYTES_MAX);
    for (struct gpu_series *gpu = census->gpus; gpu; gpu = gpu->next)
        busy_union_trim(&gpu->busy,
                        gpu->launched_ns > since_ns ? census->union_bytes : QUIET_BYTES);
    for (struct usage_series *usage = census->usages; usage; usage = usage->next)
        busy_union_trim(&usage->busy,
                        usage->launched_ns > since_ns ? census->union_bytes : QUIET_BYTES);
}

void census_free(struct census *census)
{
    census_expire(census, INT64_MAX, NULL, NULL);
    free_unused(census, true);
}
