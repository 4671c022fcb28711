#include "ctl/ptx/request.h"

#include <errno.h>

#include "ctl/occupancy/request.h"
#include "ctl/option_value.h"
#include "gpu/model.h"

int ptx_request_set_arch(const struct option_value *value, struct error *error)
{
    struct ptx_request *request = value->field;
    struct gpu_model model;
    if (option_set_model(&(struct option_value){.text = value->text, .field = &model}, error) < 0)
        return -EINVAL;
    if (model.arch->vendor == GPU_VENDOR_AMD)
        return error_set(error, -EINVAL, "PTX is for NVIDIA's GPUs, and this one is AMD's");
    request->analysis.arch = model.arch;
    request->target = gpu_arch_find(value->text) ? value->text : NULL;
    return 0;
}

int ptx_request_set_block(const struct option_value *value, struct error *error)
{
    int32_t *block = value->field;
    int64_t sizes[3];
    if (occupancy_request_set_dimensions(
            &(struct option_value){.text = value->text, .field = sizes}, error) < 0 ||
        sizes[0] * sizes[1] * sizes[2] > PTX_THREADS_MAX)
        return error_set(error, -EINVAL, "give a size such as 256 or 16x16, of at most %d threads",
                         PTX_THREADS_MAX);
    for (size_t i = 0; i < 3; i++)
        block[i] = (int32_t)sizes[i];
    return 0;
}

int ptx_request_add_flags(const struct option_value *value, struct error *error)
{
    struct ptx_flags *flags = value->field;
    if (flags->count == PTX_FLAG_LISTS_MAX)
        return error_set(error, -EINVAL, "give it at most %d times, with spaces between flags",
                         PTX_FLAG_LISTS_MAX);
    flags->lists[flags->count++] = value->text;
    return 0;
}
