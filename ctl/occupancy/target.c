#include "ctl/occupancy/target.h"

#include <stdlib.h>

#include "base/arith.h"
#include "ctl/capture.h"
#include "ctl/question.h"

#define SURVEY_PATIENCE_NS (60 * NS_PER_SECOND)
#define OTHER_WAYS "name one with --arch or --arch-file"

const struct gpu_arch *target_arch_of(const json_t *gpu)
{
    const struct gpu_arch *arch = gpu_arch_find(row_text(gpu, "arch"));
    int64_t warp_size = row_number(json_object_get(gpu, "limits"), "warp_size");
    return arch && (warp_size == UNKNOWN || warp_size == arch->warp_size) ? arch : NULL;
}

int32_t target_sm_count_of(const json_t *gpu)
{
    int64_t count = row_number(json_object_get(gpu, "limits"), "sm_count");
    return count > 0 && count <= INT32_MAX ? (int32_t)count : 0;
}

static json_t *device_to_json(const struct device *device)
{
    json_t *gpu = json_pack("{s:{s:i, s:i}}", "limits", "sm_count", device->limits.sm_count,
                            "warp_size", device->limits.warp_size);
    row_set_text(&gpu, "name", device->name);
    row_set_text(&gpu, "arch", device->arch);
    return gpu;
}

/* It asks the driver, so that no daemon is needed. */
static int list_node(struct invocation *invocation, json_t *gpus)
{
    const struct options *options = &invocation->options;
    struct survey *survey = malloc(sizeof(*survey));
    if (!survey)
        return error_set(&invocation->error, -ENOMEM, "out of memory");

    int rc = 0;
    capture_survey(min_i64(options->service.timeout_ns, SURVEY_PATIENCE_NS), survey);
    if (survey->outcome != SURVEY_FOUND)
        rc = error_set(&invocation->error, -ENODEV, "found no GPU on this node (%s): " OTHER_WAYS,
                       survey->failure);
    for (size_t i = 0; rc == 0 && i < survey->count; i++) {
        char uuid[UUID_TEXT_SIZE] = "";
        (void)survey_uuid(survey, i, uuid);
        if (options->filter.gpu &&
            !filter_names_gpu(options->filter.gpu, (int64_t)i, uuid, survey->devices[i].name))
            continue;
        if (json_array_append_new(gpus, device_to_json(&survey->devices[i])) < 0)
            rc = error_set(&invocation->error, -ENOMEM, "out of memory");
    }
    free(survey);
    return rc;
}

static int choose(const json_t *gpus, struct target *out, struct error *error)
{
    const json_t *first = json_array_get(gpus, 0);
    if (!first)
        return error_set(error, -ENODEV, "no GPU matches: give another --gpu, or " OTHER_WAYS);

    (void)snprintf(out->name, sizeof(out->name), "%s", row_text(first, "name"));
    out->model = (struct gpu_model){out->name, target_arch_of(first), target_sm_count_of(first)};
    for (size_t i = 1; i < json_array_size(gpus); i++) {
        const json_t *other = json_array_get(gpus, i);
        if (target_arch_of(other) != out->model.arch ||
            target_sm_count_of(other) != out->model.sm_count)
            return error_set(error, -EINVAL, "the GPUs '%s' and '%s' differ: choose one with --gpu",
                             out->name, row_text(other, "name"));
    }
    if (!out->model.arch)
        return error_set(
            error, -ENODEV,
            "the limits of the GPU '%s' (%s) are not known: give them with --arch-file", out->name,
            *row_text(first, "arch") ? row_text(first, "arch") : "no architecture");
    if (!*out->name)
        out->model.name = out->model.arch->name;
    return 0;
}

static int find_gpu(struct invocation *invocation, struct target *out)
{
    struct coverage coverage = {0};
    json_t *gpus = json_array();
    int rc = invocation->options.service.db || invocation->options.service.nodes.count
                 ? question_list(invocation, "gpus", gpus, &coverage)
                 : list_node(invocation, gpus);
    if (rc == 0)
        rc = choose(gpus, out, &invocation->error);
    json_decref(gpus);
    return rc;
}

int target_find(struct invocation *invocation, struct target *out)
{
    const struct occupancy_request *request = &invocation->options.occupancy;
    out->model = request->model;
    if (request->arch_file) {
        int rc = arch_file_read(request->arch_file, &out->file, &invocation->error);
        out->model = (struct gpu_model){out->file.name, &out->file.arch, out->file.sm_count};
        return rc;
    }
    if (out->model.arch || occupancy_request_is_about_launches(&invocation->options))
        return 0;
    return find_gpu(invocation, out);
}
