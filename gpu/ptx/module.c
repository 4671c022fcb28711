#include "gpu/ptx/module.h"

#include <stdlib.h>

#include "base/arith.h"

void ptx_module_free(struct ptx_module *module)
{
    for (size_t i = 0; i < module->function_count; i++) {
        free(module->functions[i].instructions);
        free(module->functions[i].terms);
        free(module->functions[i].registers);
        free(module->functions[i].targets);
    }
    free(module->functions);
    free(module->variables);
    idmap_free(&module->files);
    dict_free(&module->texts);
    dict_free(&module->mnemonics);
    *module = (struct ptx_module){0};
}

const char *ptx_file_name(const struct ptx_module *module, int32_t file)
{
    return file < 0 ? NULL : idmap_get_pointer(&module->files, (uint64_t)file + 1);
}

const struct ptx_term *ptx_operand(const struct ptx_function *function,
                                   const struct ptx_instruction *instruction, unsigned operand)
{
    const struct ptx_term *terms = ptx_terms(function, instruction);
    for (size_t i = 0; i < instruction->term_count; i++)
        if (terms[i].operand == operand)
            return &terms[i];
    return NULL;
}

const struct ptx_term *ptx_callee(const struct ptx_function *function,
                                  const struct ptx_instruction *instruction)
{
    if (instruction->mnemonic->control != PTX_CALLS)
        return NULL;
    const struct ptx_term *terms = ptx_terms(function, instruction);
    for (size_t i = 0; i < instruction->term_count; i++)
        if (terms[i].kind == PTX_TERM_FUNCTION)
            return &terms[i];
    return NULL;
}

int64_t ptx_block_threads(const int32_t block[3])
{
    return min_i64(min_i64((int64_t)block[0] * block[1], INT32_MAX) * block[2], INT32_MAX);
}
