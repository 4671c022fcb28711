/* What the words of an instruction such as ld.shared.v2.f32 mean. Any words are accepted, so that a
 * later PTX still parses. */
#ifndef GPU_PTX_MNEMONIC_H
#define GPU_PTX_MNEMONIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ptx_space {
    PTX_SPACE_GENERIC, /* none is named */
    PTX_SPACE_GLOBAL,
    PTX_SPACE_SHARED,
    PTX_SPACE_LOCAL,
    PTX_SPACE_CONST,
    PTX_SPACE_PARAM,
    PTX_SPACE_TEXTURE,
};

/* clang-format off */
enum ptx_type {
    PTX_TYPE_NONE, PTX_PRED,
    PTX_B8, PTX_B16, PTX_B32, PTX_B64, PTX_B128,
    PTX_U8, PTX_U16, PTX_U32, PTX_U64,
    PTX_S8, PTX_S16, PTX_S32, PTX_S64,
    PTX_F16, PTX_F16X2, PTX_BF16, PTX_BF16X2, PTX_TF32, PTX_F32, PTX_F32X2, PTX_F64,
    PTX_OPAQUE, /* .texref and the like */
};
/* clang-format on */

/* Where control goes next. */
enum ptx_control {
    PTX_GOES_ON,
    PTX_BRANCHES, /* bra and brx */
    PTX_CALLS,
    PTX_RETURNS,
    PTX_EXITS, /* exit and trap */
};

struct ptx_mnemonic {
    const char *text; /* "ld.shared.v2.f32" */
    enum ptx_control control;
    enum ptx_space space;      /* the first that is named; .shared::cluster is shared */
    enum ptx_type type;        /* the first that is named: cvt's destination */
    enum ptx_type source_type; /* the last */
    int32_t vector;            /* 1 without .v2, .v4 or .v8 */
    bool writes_first;         /* registers in its first operand, unless that is an address */
    bool reads_first;          /* also reads them, as an accumulator */
};

/* Borrows the text. */
struct ptx_mnemonic ptx_mnemonic_of(const char *text);

/* Whether it starts with these whole words: "cp.async" for cp.async.ca, but not "ld" for ldu. */
bool ptx_is(const struct ptx_mnemonic *mnemonic, const char *start);

/* Whether one of the words after the first is this one, given without its dot. */
bool ptx_has(const struct ptx_mnemonic *mnemonic, const char *modifier);

/* By a word without its dot. PTX_TYPE_NONE and PTX_SPACE_GENERIC if it is none. */
enum ptx_type ptx_type_named(const char *word, size_t len);
enum ptx_space ptx_space_named(const char *word, size_t len);

/* 0 for a predicate and for none. */
int32_t ptx_type_bytes(enum ptx_type type);

static inline bool ptx_type_is_integer(enum ptx_type type)
{
    return type >= PTX_B8 && type <= PTX_S64;
}

static inline bool ptx_type_is_signed(enum ptx_type type)
{
    return type >= PTX_S8 && type <= PTX_S64;
}

#endif
