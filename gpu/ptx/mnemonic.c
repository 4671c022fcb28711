#include "gpu/ptx/mnemonic.h"

#include <string.h>

#include "base/array.h"

static const struct {
    const char *name;
    int32_t bytes;
} types[] = {
    [PTX_TYPE_NONE] = {"", 0},    [PTX_PRED] = {"pred", 0},   [PTX_B8] = {"b8", 1},
    [PTX_B16] = {"b16", 2},       [PTX_B32] = {"b32", 4},     [PTX_B64] = {"b64", 8},
    [PTX_B128] = {"b128", 16},    [PTX_U8] = {"u8", 1},       [PTX_U16] = {"u16", 2},
    [PTX_U32] = {"u32", 4},       [PTX_U64] = {"u64", 8},     [PTX_S8] = {"s8", 1},
    [PTX_S16] = {"s16", 2},       [PTX_S32] = {"s32", 4},     [PTX_S64] = {"s64", 8},
    [PTX_F16] = {"f16", 2},       [PTX_F16X2] = {"f16x2", 4}, [PTX_BF16] = {"bf16", 2},
    [PTX_BF16X2] = {"bf16x2", 4}, [PTX_TF32] = {"tf32", 4},   [PTX_F32] = {"f32", 4},
    [PTX_F32X2] = {"f32x2", 8},   [PTX_F64] = {"f64", 8},     [PTX_OPAQUE] = {"texref", 8},
};

static const char *const spaces[] = {
    [PTX_SPACE_GENERIC] = "",    [PTX_SPACE_GLOBAL] = "global", [PTX_SPACE_SHARED] = "shared",
    [PTX_SPACE_LOCAL] = "local", [PTX_SPACE_CONST] = "const",   [PTX_SPACE_PARAM] = "param",
    [PTX_SPACE_TEXTURE] = "tex",
};

static const struct {
    const char *start;
    enum ptx_control control;
} controls[] = {
    {"bra", PTX_BRANCHES}, {"brx", PTX_BRANCHES}, {"call", PTX_CALLS},
    {"ret", PTX_RETURNS},  {"exit", PTX_EXITS},   {"trap", PTX_EXITS},
};

/* Their first operand can be a register, and is only read. */
static const char *const without_result[] = {
    "bar",          "barrier",         "bra", "brx", "nanosleep", "pmevent", "setmaxnreg",
    "stackrestore", "tcgen05.dealloc",
};

static bool spells(const char *name, const char *word, size_t len)
{
    return strlen(name) == len && memcmp(name, word, len) == 0;
}

enum ptx_type ptx_type_named(const char *word, size_t len)
{
    for (size_t i = 1; i < ARRAY_LEN(types); i++)
        if (spells(types[i].name, word, len))
            return (enum ptx_type)i;
    return spells("samplerref", word, len) || spells("surfref", word, len) ? PTX_OPAQUE
                                                                           : PTX_TYPE_NONE;
}

enum ptx_space ptx_space_named(const char *word, size_t len)
{
    const char *qualifier = memchr(word, ':', len);
    for (size_t i = 1; i < ARRAY_LEN(spaces); i++)
        if (spells(spaces[i], word, qualifier ? (size_t)(qualifier - word) : len))
            return (enum ptx_space)i;
    return PTX_SPACE_GENERIC;
}

int32_t ptx_type_bytes(enum ptx_type type)
{
    return types[type].bytes;
}

bool ptx_is(const struct ptx_mnemonic *mnemonic, const char *start)
{
    size_t len = strlen(start);
    return strncmp(mnemonic->text, start, len) == 0 &&
           (mnemonic->text[len] == '\0' || mnemonic->text[len] == '.');
}

bool ptx_has(const struct ptx_mnemonic *mnemonic, const char *modifier)
{
    for (const char *dot = strchr(mnemonic->text, '.'); dot; dot = strchr(dot + 1, '.'))
        if (spells(modifier, dot + 1, strcspn(dot + 1, ".")))
            return true;
    return false;
}

static void take_modifier(struct ptx_mnemonic *mnemonic, const char *word, size_t len)
{
    enum ptx_type type = ptx_type_named(word, len);
    if (type != PTX_TYPE_NONE)
        mnemonic->source_type = type;
    if (mnemonic->type == PTX_TYPE_NONE)
        mnemonic->type = type;
    if (mnemonic->space == PTX_SPACE_GENERIC)
        mnemonic->space = ptx_space_named(word, len);
    if (len == 2 && word[0] == 'v' && strchr("248", word[1]))
        mnemonic->vector = word[1] - '0';
}

struct ptx_mnemonic ptx_mnemonic_of(const char *text)
{
    struct ptx_mnemonic mnemonic = {text, .vector = 1, .writes_first = true};
    for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.'))
        take_modifier(&mnemonic, dot + 1, strcspn(dot + 1, "."));

    for (size_t i = 0; i < ARRAY_LEN(controls); i++)
        if (ptx_is(&mnemonic, controls[i].start))
            mnemonic.control = controls[i].control;
    for (size_t i = 0; i < ARRAY_LEN(without_result); i++)
        if (ptx_is(&mnemonic, without_result[i]))
            mnemonic.writes_first = ptx_has(&mnemonic, "red");
    mnemonic.reads_first = ptx_is(&mnemonic, "wgmma.mma_async");
    return mnemonic;
}
