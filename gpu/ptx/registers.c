#include "gpu/ptx/registers.h"

#include <errno.h>
#include <stdlib.h>

const char *ptx_register_kind_name(enum ptx_register_kind kind)
{
    static const char *const names[PTX_REGISTER_KINDS] = {
        "int16", "int32", "int64", "f16", "bf16", "f32", "f64", "predicate",
    };
    return names[kind];
}

static enum ptx_register_kind kind_of(enum ptx_type type)
{
    switch (type) {
    case PTX_PRED:
        return PTX_REGISTERS_PREDICATE;
    case PTX_F16:
    case PTX_F16X2:
        return PTX_REGISTERS_F16;
    case PTX_BF16:
    case PTX_BF16X2:
        return PTX_REGISTERS_BF16;
    case PTX_TF32:
    case PTX_F32:
    case PTX_F32X2:
        return PTX_REGISTERS_F32;
    case PTX_F64:
        return PTX_REGISTERS_F64;
    default:
        if (ptx_type_bytes(type) == 4)
            return PTX_REGISTERS_INT32;
        return ptx_type_bytes(type) < 4 ? PTX_REGISTERS_INT16 : PTX_REGISTERS_INT64;
    }
}

static bool is_bits(enum ptx_type type)
{
    return type >= PTX_B8 && type <= PTX_B128;
}

/* What an instruction takes the register for; PTX_TYPE_NONE where it does not say. With two types,
 * the first is the result's. Only of cvt and set is the last that of all the other operands. */
static enum ptx_type type_of_use(const struct ptx_mnemonic *mnemonic, const struct ptx_term *term)
{
    if (term->in_address)
        return PTX_TYPE_NONE;
    if (term->written || mnemonic->type == mnemonic->source_type)
        return mnemonic->type;
    return ptx_is(mnemonic, "cvt") || ptx_is(mnemonic, "set") ? mnemonic->source_type
                                                              : PTX_TYPE_NONE;
}

/* The first use with a type of the register's width settles it. */
static void infer_types(const struct ptx_function *function, enum ptx_type *types)
{
    for (size_t i = 0; i < function->instruction_count; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_term *terms = ptx_terms(function, instruction);
        for (size_t j = 0; j < instruction->term_count; j++) {
            if (terms[j].kind != PTX_TERM_REGISTER || !is_bits(types[terms[j].index]))
                continue;
            enum ptx_type used = type_of_use(instruction->mnemonic, &terms[j]);
            if (ptx_type_bytes(used) == ptx_type_bytes(types[terms[j].index]))
                types[terms[j].index] = used;
        }
    }
}

int ptx_registers_count(const struct ptx_function *function, struct ptx_registers *registers)
{
    *registers = (struct ptx_registers){
        .total = (int64_t)function->register_count,
        .peak = PTX_NONE,
        .peak_instruction = PTX_NONE,
    };
    enum ptx_type *types = calloc(function->register_count + 1, sizeof(*types));
    if (!types)
        return -ENOMEM;
    for (size_t i = 0; i < function->register_count; i++)
        types[i] = function->registers[i].type;
    infer_types(function, types);
    for (size_t i = 0; i < function->register_count; i++)
        registers->counts[kind_of(types[i])]++;
    free(types);
    return 0;
}
