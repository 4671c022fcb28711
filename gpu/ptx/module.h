/* A PTX module, as the parser leaves it: every name is resolved, and scopes are gone. */
#ifndef GPU_PTX_MODULE_H
#define GPU_PTX_MODULE_H

#include "base/dict.h"
#include "gpu/ptx/mnemonic.h"

#define PTX_NONE (-1)

/* What PTX fixes for every target. */
enum {
    PTX_WARP_SIZE = 32,
    PTX_THREADS_MAX = 1024, /* of a block */
};

enum ptx_term_kind {
    PTX_TERM_REGISTER, /* `index` is in the function's registers */
    PTX_TERM_VARIABLE, /* in the module's variables */
    PTX_TERM_FUNCTION, /* in the module's functions */
    PTX_TERM_LABEL,    /* of the instruction that follows it, which may be one past the last */
    PTX_TERM_TARGETS,  /* a .branchtargets list: `value` of the function's targets from `index` */
    PTX_TERM_NAME,     /* a special register such as "%tid.x", or anything else not declared */
    PTX_TERM_INTEGER,
    PTX_TERM_FLOAT,
};

/* An operand, or one element of a vector, list, pair or address. `[%rd1+8]` is one term. */
struct ptx_term {
    uint8_t kind;     /* enum ptx_term_kind */
    uint8_t operand;  /* which one it is in, from 0 */
    bool in_address;  /* between brackets */
    bool written : 1; /* a register that the instruction sets; any other is read */
    bool negated : 1; /* !p */
    bool partial : 1; /* one element of a vector register, or a video instruction's byte */
    int32_t index;
    union {
        int64_t value;    /* an integer, or the offset from a register or variable */
        const char *name; /* for PTX_TERM_NAME; equal names have one address */
    };
};

/* What .loc says. For inlined code it is the innermost place. */
struct ptx_place {
    int32_t file; /* for ptx_file_name() */
    int32_t line; /* 0: not known */
};

struct ptx_instruction {
    const struct ptx_mnemonic *mnemonic;
    int32_t line; /* of the PTX */
    struct ptx_place source;
    int32_t guard; /* a predicate register, or PTX_NONE */
    bool guard_negated;
    uint16_t term_count;
    uint32_t first_term; /* in the function's terms */
};

/* Only those that are used are listed. */
struct ptx_register {
    enum ptx_type type;
    int32_t vector; /* 1, 2, 4 or 8 */
    bool parameter; /* the caller sets it, or reads it */
};

struct ptx_variable {
    const char *name;
    enum ptx_space space;
    enum ptx_type type;
    int64_t bytes; /* 0 for an array with no size, such as dynamic shared memory */
    int64_t alignment;
    bool external;
    bool linked;         /* .extern, .visible, .weak or .common */
    bool holds_function; /* its initializer has a function's address */
    int32_t function;    /* the one that it is declared in or a parameter of, or PTX_NONE */
    bool parameter;      /* of that function, as opposed to an argument for a call that it makes */
    int32_t line;
};

struct ptx_function {
    const char *name;
    int32_t line;
    bool entry;
    bool linked; /* as for a variable */
    bool has_body;
    bool no_return;
    bool address_taken; /* in an initializer or an operand, so an indirect call may reach it */
    int32_t alias_of;   /* the function that .alias makes it a name for, or PTX_NONE */

    int32_t required_block[3]; /* .reqntid; all 0 without. The same for .maxntid */
    int32_t largest_block[3];
    int32_t blocks_per_sm_min; /* .minnctapersm, or 0 */
    int32_t registers_max;     /* .maxnreg, or 0 */

    struct ptx_instruction *instructions;
    size_t instruction_count;
    struct ptx_term *terms;
    size_t term_count;
    struct ptx_register *registers;
    size_t register_count;
    int32_t *targets; /* instructions */
    size_t target_count;
};

struct ptx_module {
    const char *target; /* "sm_90a", or NULL */
    bool debug;         /* in .target */

    struct ptx_function *functions;
    size_t function_count;
    struct ptx_variable *variables;
    size_t variable_count;

    struct idmap files; /* names by their number plus 1 */
    struct dict texts;
    struct dict mnemonics;
};

void ptx_module_free(struct ptx_module *module);

/* NULL if .file does not name it. */
const char *ptx_file_name(const struct ptx_module *module, int32_t file);

static inline const struct ptx_term *ptx_terms(const struct ptx_function *function,
                                               const struct ptx_instruction *instruction)
{
    return instruction->term_count ? function->terms + instruction->first_term : NULL;
}

/* The first term of that operand, or NULL. */
const struct ptx_term *ptx_operand(const struct ptx_function *function,
                                   const struct ptx_instruction *instruction, unsigned operand);

/* The term that names what a call calls. NULL for a call through a pointer, and for no call. */
const struct ptx_term *ptx_callee(const struct ptx_function *function,
                                  const struct ptx_instruction *instruction);

/* The threads of a block whose three sizes are not negative, or INT32_MAX if they are more. */
int64_t ptx_block_threads(const int32_t block[3]);

#endif
