#include "gpu/model.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

enum {
    KEY_SIZE = 64
};

/* Where one name is sold in several sizes, it stands for the SXM module or the desktop card. */
static const struct {
    const char *name;
    const char *arch;
    int32_t sm_count;
} products[] = {
    {"p100", "sm_60", 56},         {"v100", "sm_70", 80},           {"t4", "sm_75", 40},
    {"a10", "sm_86", 72},          {"a10g", "sm_86", 80},           {"a30", "sm_80", 56},
    {"a40", "sm_86", 84},          {"a100", "sm_80", 108},          {"l4", "sm_89", 58},
    {"l40", "sm_89", 142},         {"l40s", "sm_89", 142},          {"h20", "sm_90", 78},
    {"h100", "sm_90", 132},        {"h100-sxm", "sm_90", 132},      {"h100-pcie", "sm_90", 114},
    {"h200", "sm_90", 132},        {"gh200", "sm_90", 132},         {"b200", "sm_100", 148},
    {"gb200", "sm_100", 152},      {"gb300", "sm_103", 152},        {"gb10", "sm_121", 48},
    {"gtx1080ti", "sm_61", 28},    {"rtx2080ti", "sm_75", 68},      {"rtx3060", "sm_86", 28},
    {"rtx3070", "sm_86", 46},      {"rtx3080", "sm_86", 68},        {"rtx3090", "sm_86", 82},
    {"rtx4070", "sm_89", 46},      {"rtx4080", "sm_89", 76},        {"rtx4090", "sm_89", 128},
    {"rtx5080", "sm_120", 84},     {"rtx5090", "sm_120", 170},      {"rtx-a6000", "sm_86", 84},
    {"rtx6000-ada", "sm_89", 142}, {"rtx-pro-6000", "sm_120", 188}, {"mi300a", "gfx942", 228},
    {"mi300x", "gfx942", 304},     {"mi325x", "gfx942", 304},
};

/* In the order in which they stand before a name. */
static const char *const brands[] = {"nvidia", "geforce", "tesla", "amd", "instinct"};

/* Lower case, without what separates words, and whatever the locale. False if it is too long. */
static bool make_key(const char *name, char key[KEY_SIZE])
{
    size_t len = 0;
    for (; *name; name++) {
        if (strchr(" -_", *name))
            continue;
        if (len == KEY_SIZE - 1)
            return false;
        key[len++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
    }
    key[len] = '\0';
    return true;
}

static const char *after(const char *text, const char *prefix)
{
    size_t len = strlen(prefix);
    return strncmp(text, prefix, len) == 0 ? text + len : text;
}

/* "sm90a", "compute90", "90" or "9.0". */
static const struct gpu_arch *find_capability(const char *key)
{
    const char *number = after(key, *key == 's' ? "sm" : "compute");
    size_t major = strspn(number, "0123456789");
    const char *rest = number + major;
    if (major > 0 && *rest == '.' && strspn(rest + 1, "0123456789") == 1)
        rest++;

    char name[2 * KEY_SIZE];
    (void)snprintf(name, sizeof(name), "sm_%.*s%s", (int)major, number, rest);
    return gpu_arch_find(name);
}

static bool find_product(const char *key, struct gpu_model *out)
{
    for (size_t i = 0; i < ARRAY_LEN(brands); i++)
        key = after(key, brands[i]);

    for (size_t i = 0; i < ARRAY_LEN(products); i++) {
        char known[KEY_SIZE];
        if (make_key(products[i].name, known) && strcmp(key, known) == 0)
            return gpu_product_at(i, out);
    }
    return false;
}

bool gpu_model_find(const char *name, struct gpu_model *out)
{
    char key[KEY_SIZE];
    if (!name || !make_key(name, key))
        return false;

    const struct gpu_arch *arch = gpu_arch_find(key);
    if (!arch)
        arch = find_capability(key);
    if (!arch)
        return find_product(key, out);
    *out = (struct gpu_model){.name = arch->name, .arch = arch};
    return true;
}

bool gpu_product_at(size_t index, struct gpu_model *out)
{
    if (index >= ARRAY_LEN(products))
        return false;
    *out = (struct gpu_model){
        .name = products[index].name,
        .arch = gpu_arch_find(products[index].arch),
        .sm_count = products[index].sm_count,
    };
    return true;
}

static size_t append(char text[GPU_MODEL_NAMES_SIZE], size_t len, const char *separator,
                     const char *name)
{
    len += (size_t)snprintf(text + len, GPU_MODEL_NAMES_SIZE - len, "%s%s", separator, name);
    assert(len < GPU_MODEL_NAMES_SIZE);
    return len;
}

void gpu_model_format_names(char text[GPU_MODEL_NAMES_SIZE])
{
    size_t len = 0;
    for (size_t i = 0; gpu_arch_at(i); i++)
        len = append(text, len, i ? ", " : "", gpu_arch_at(i)->name);
    for (size_t i = 0; i < ARRAY_LEN(products); i++)
        len = append(text, len, i ? ", " : "; or a product: ", products[i].name);
}
