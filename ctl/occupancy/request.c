#include "ctl/occupancy/request.h"

#include "base/parse.h"
#include "ctl/options.h"

enum {
    BARRIERS_PER_BLOCK = 16
};

int occupancy_request_set_model(const struct option_value *value, struct error *error)
{
    int rc = option_set_model(value, error);
    if (rc < 0)
        error_format(error, "%s. Describe another device with --arch-file", error->text);
    return rc;
}

static bool read_between(const char *text, int64_t least, int64_t most, int64_t *number)
{
    return parse_i64(text, number) == 0 && *number >= least && *number <= most;
}

static bool read_dimensions(const char *text, int64_t sizes[3])
{
    int64_t product = 1;
    sizes[1] = sizes[2] = 1;
    for (size_t i = 0; i < 3; i++) {
        char digits[24] = "";
        size_t len = strcspn(text, "xX");
        if (len >= sizeof(digits))
            return false;
        memcpy(digits, text, len);
        if (!read_between(digits, 1, INT64_MAX, &sizes[i]) ||
            __builtin_mul_overflow(product, sizes[i], &product))
            return false;
        if (!text[len])
            return true;
        text += len + 1;
    }
    return false;
}

int occupancy_request_set_dimensions(const struct option_value *value, struct error *error)
{
    if (!read_dimensions(value->text, value->field))
        return error_set(error, -EINVAL,
                         "give a positive size such as 256, 16x16 or 8x8x4, below 2^63 in all");
    return 0;
}

int occupancy_request_set_bytes(const struct option_value *value, struct error *error)
{
    uint64_t bytes;
    if (parse_size(value->text, &bytes) < 0 || bytes > INT32_MAX)
        return error_set(error, -EINVAL, "give a size below 2G, such as 4096 or 48K");
    *(int64_t *)value->field = (int64_t)bytes;
    return 0;
}

int occupancy_request_set_barriers(const struct option_value *value, struct error *error)
{
    if (!read_between(value->text, 0, BARRIERS_PER_BLOCK, value->field))
        return error_set(error, -EINVAL, "a block has from 0 to %d barriers", BARRIERS_PER_BLOCK);
    return 0;
}

int occupancy_request_set_sm_count(const struct option_value *value, struct error *error)
{
    if (!read_between(value->text, 1, INT32_MAX, value->field))
        return error_set(error, -EINVAL, "give a whole number from 1 to %d", INT32_MAX);
    return 0;
}

bool occupancy_request_is_about_launches(const struct options *options)
{
    const struct filter *filter = &options->filter;
    return filter->kernel || filter->job || options->window || filter->rank != FILTER_ANY ||
           filter->pid != FILTER_ANY || filter->uid != FILTER_ANY ||
           filter->since_ns != FILTER_ANY || filter->until_ns != FILTER_ANY;
}

int occupancy_request_check(const struct options *options, struct error *error)
{
    const struct occupancy_request *request = &options->occupancy;
    const char *sweep = request->sweep ? request->sweep : "";

    if (request->model.arch && request->arch_file)
        return error_set(error, -EINVAL, "give either --arch or --arch-file");
    if (occupancy_request_is_about_launches(options))
        return 0;
    if (options->filter.gpu && (request->model.arch || request->arch_file))
        return error_set(error, -EINVAL, "give either --gpu or --arch%s",
                         request->arch_file ? "-file" : "");
    if (request->registers == UNKNOWN && strcmp(sweep, "regs") != 0)
        return error_set(error, -EINVAL,
                         "occupancy needs --regs, which 'nvcc -Xptxas -v' prints, or a recorded "
                         "--kernel");
    if (!request->block[0] && *sweep && strcmp(sweep, "block") != 0)
        return error_set(error, -EINVAL, "--sweep %s needs --block", sweep);
    return 0;
}
