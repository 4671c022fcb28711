#include "ctl/occupancy/arch_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/config_file.h"
#include "base/parse.h"
#include "base/suggestion.h"
#include "gpu/model.h"

/* No device comes near these. They bound the searches and the sweeps. */
enum {
    COUNT_MAX = 1 << 14,
    AMOUNT_MAX = 1 << 30,
};

#define LIMIT(member) #member, offsetof(struct arch_file, arch.member)

static const struct key {
    const char *name;
    size_t offset;
    int32_t least;
    int32_t most;   /* AMOUNT_MAX also allows "64K" */
    bool essential; /* unless there is a base */
} keys[] = {
    {"sm_count", offsetof(struct arch_file, sm_count), 1, COUNT_MAX, false},
    {LIMIT(warp_size), 1, COUNT_MAX, true},
    {LIMIT(warps_per_sm), 1, COUNT_MAX, true},
    {LIMIT(threads_per_block), 1, COUNT_MAX, true},
    {LIMIT(blocks_per_sm), 1, COUNT_MAX, true},
    {LIMIT(one_warp_blocks_per_sm), 0, COUNT_MAX, false},
    {LIMIT(barriers_per_sm), 0, COUNT_MAX, false},
    {LIMIT(registers_per_sm), 1, AMOUNT_MAX, true},
    {LIMIT(registers_per_block), 1, AMOUNT_MAX, false},
    {LIMIT(registers_per_thread), 1, COUNT_MAX, true},
    {LIMIT(register_unit), 1, COUNT_MAX, false},
    {LIMIT(partitions), 1, COUNT_MAX, false},
    {LIMIT(launch_partitions), 1, COUNT_MAX, false},
    {LIMIT(scalar_registers_per_partition), 0, COUNT_MAX, false},
    {LIMIT(scalar_registers_per_warp), 0, COUNT_MAX, false},
    {LIMIT(shared_bytes_per_sm), 1, AMOUNT_MAX, true},
    {LIMIT(shared_bytes_per_block), 1, AMOUNT_MAX, false},
    {LIMIT(shared_bytes_reserved), 0, AMOUNT_MAX, false},
    {LIMIT(shared_unit), 1, AMOUNT_MAX, false},
};

struct reading {
    struct arch_file *file;
    struct gpu_model base;
    bool given[ARRAY_LEN(keys)];
};

static int32_t *place_of(struct arch_file *file, const struct key *key)
{
    return (int32_t *)(void *)((char *)file + key->offset);
}

static int take_limit(struct reading *reading, const struct key *key, const char *text,
                      struct error *error)
{
    uint64_t value;
    int rc = key->most == AMOUNT_MAX ? parse_size(text, &value) : parse_u64(text, &value);
    if (rc < 0 || value < (uint64_t)key->least || value > (uint64_t)key->most)
        return error_set(error, -EINVAL, "%s is '%.40s': give a whole number from %d to %d",
                         key->name, text, key->least, key->most);
    if (reading->given[key - keys])
        return error_set(error, -EINVAL, "%s is given twice", key->name);
    reading->given[key - keys] = true;
    *place_of(reading->file, key) = (int32_t)value;
    return 0;
}

static int take_base(struct reading *reading, const char *text, struct error *error)
{
    if (reading->base.arch)
        return error_set(error, -EINVAL, "base is given twice");
    if (gpu_model_find(text, &reading->base))
        return 0;
    char names[GPU_MODEL_NAMES_SIZE];
    gpu_model_format_names(names);
    return error_set(error, -EINVAL, "base is '%.40s': it takes %s", text, names);
}

static int take_name(struct arch_file *file, const char *text, struct error *error)
{
    if (*file->name)
        return error_set(error, -EINVAL, "name is given twice");
    (void)snprintf(file->name, sizeof(file->name), "%s", text);
    return 0;
}

static int take_key(void *context, const char *section, const char *name, const char *text,
                    struct error *error)
{
    struct reading *reading = context;
    if (*section)
        return error_set(error, -EINVAL, "a file describes one device: remove [%s]", section);
    if (strcasecmp(name, "name") == 0)
        return take_name(reading->file, text, error);
    if (strcasecmp(name, "base") == 0)
        return take_base(reading, text, error);

    struct suggestion suggestion = suggestion_for(name, strlen(name));
    for (const struct key *key = keys; key < keys + ARRAY_LEN(keys); key++) {
        if (strcasecmp(name, key->name) == 0)
            return take_limit(reading, key, text, error);
        suggestion_offer(&suggestion, key->name, strlen(key->name));
    }
    if (suggestion.best)
        return error_set(error, -EINVAL, "there is no key '%.40s': did you mean %s?", name,
                         suggestion.best);
    error_format(error, "there is no key '%.40s': the keys are name, base", name);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        error_format(error, "%s, %s", error->text, keys[i].name);
    return -EINVAL;
}

static void inherit(struct reading *reading)
{
    struct arch_file base = {.arch = *reading->base.arch, .sm_count = reading->base.sm_count};
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (!reading->given[i])
            *place_of(reading->file, &keys[i]) = *place_of(&base, &keys[i]);
    reading->file->arch.vendor = base.arch.vendor;
}

static int check_essentials(const struct reading *reading, struct error *error)
{
    bool missing = false;
    error_format(error, "give a base, or else");
    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (keys[i].essential && !reading->given[i]) {
            error_format(error, "%s%s %s", error->text, missing ? "," : "", keys[i].name);
            missing = true;
        }
    }
    return missing ? -EINVAL : 0;
}

static void default_to(int32_t *limit, int64_t value)
{
    if (*limit == 0)
        *limit = (int32_t)value;
}

/* Nothing is rounded or divided, and a block may have the whole SM. */
static void fill_in(struct gpu_arch *arch)
{
    default_to(&arch->registers_per_block, arch->registers_per_sm);
    default_to(&arch->register_unit, 1);
    default_to(&arch->partitions, 1);
    default_to(&arch->launch_partitions, arch->partitions);
    default_to(&arch->scalar_registers_per_warp, arch->scalar_registers_per_partition);
    default_to(&arch->shared_unit, 1);
    default_to(&arch->shared_bytes_per_block,
               max_i64(arch->shared_bytes_per_sm - arch->shared_bytes_reserved, 1));
}

static int check_agreement(const struct gpu_arch *arch, struct error *error)
{
    int64_t threads = (int64_t)arch->warps_per_sm * arch->warp_size;
    int64_t shared_bytes = round_up_i64(
        (int64_t)arch->shared_bytes_per_block + arch->shared_bytes_reserved, arch->shared_unit);

    if (arch->threads_per_block > threads)
        return error_set(error, -EINVAL, "threads_per_block is %d, but an SM holds %d warps of %d",
                         arch->threads_per_block, arch->warps_per_sm, arch->warp_size);
    if (arch->registers_per_block > arch->registers_per_sm)
        return error_set(error, -EINVAL, "registers_per_block is %d, but registers_per_sm is %d",
                         arch->registers_per_block, arch->registers_per_sm);
    if (shared_bytes > arch->shared_bytes_per_sm)
        return error_set(error, -EINVAL,
                         "shared_bytes_per_block is %d, which with shared_bytes_reserved and in "
                         "whole shared_unit is more than shared_bytes_per_sm, %d",
                         arch->shared_bytes_per_block, arch->shared_bytes_per_sm);
    return 0;
}

int arch_file_read(const char *path, struct arch_file *out, struct error *error)
{
    struct reading reading = {.file = out};
    *out = (struct arch_file){.arch.name = out->name};
    int rc = config_file_read(path, take_key, &reading, error);
    if (rc < 0)
        return rc;

    if (!*out->name)
        (void)snprintf(out->name, sizeof(out->name), "%s", basename(path));
    if (reading.base.arch)
        inherit(&reading);
    else
        rc = check_essentials(&reading, error);
    fill_in(&out->arch);
    if (rc == 0)
        rc = check_agreement(&out->arch, error);
    return rc < 0 ? error_set(error, rc, "%s: %s", path, error->text) : 0;
}
