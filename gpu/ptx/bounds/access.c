#include "gpu/ptx/bounds/access.h"

#include <string.h>

#include "base/array.h"

enum {
    MATRIX_ROWS = 8,
    MATRIX_ROW_BYTES = 16,
    MBARRIER_BYTES = 8,
};

enum extent {
    BY_TYPE,
    BY_OPERAND,
    MATRIX,
    MBARRIER,
};

/* The first that matches counts. */
static const struct form {
    const char *start;
    enum ptx_access_kind kind;
    enum extent extent;
} forms[] = {
    {"ld", PTX_READS, BY_TYPE},
    {"st", PTX_WRITES, BY_TYPE},
    {"atom", PTX_UPDATES, BY_TYPE},
    {"red", PTX_UPDATES, BY_TYPE},
    {"cp.async.ca", PTX_WRITES, BY_OPERAND},
    {"cp.async.cg", PTX_WRITES, BY_OPERAND},
    {"cp.async.bulk", PTX_WRITES, BY_OPERAND},
    {"ldmatrix", PTX_READS, MATRIX},
    {"stmatrix", PTX_WRITES, MATRIX},
    {"mbarrier", PTX_UPDATES, MBARRIER},
};

/* NULL unless it is one term. */
static const struct ptx_term *first_address(const struct ptx_function *function,
                                            const struct ptx_instruction *instruction, int from)
{
    const struct ptx_term *terms = ptx_terms(function, instruction);
    for (size_t i = 0; i < instruction->term_count; i++) {
        if (!terms[i].in_address || terms[i].operand < from)
            continue;
        bool alone = i + 1 == instruction->term_count || terms[i + 1].operand != terms[i].operand;
        return alone ? &terms[i] : NULL;
    }
    return NULL;
}

/* A copy names the space of its destination first. */
static bool read_copy(const struct ptx_function *function,
                      const struct ptx_instruction *instruction, struct ptx_access *access)
{
    const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
    if (mnemonic->space == PTX_SPACE_GLOBAL) {
        access->kind = PTX_READS;
        access->address = first_address(function, instruction, 1);
    }
    access->size = ptx_operand(function, instruction, 2);
    return access->address && access->size && !ptx_has(mnemonic, "tensor") &&
           strstr(mnemonic->text, ".shared");
}

bool ptx_access_of(const struct ptx_function *function, const struct ptx_instruction *instruction,
                   struct ptx_access *access)
{
    const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
    const struct form *form = forms;
    while (form < forms + ARRAY_LEN(forms) && !ptx_is(mnemonic, form->start))
        form++;
    if (form == forms + ARRAY_LEN(forms))
        return false;

    *access = (struct ptx_access){
        .kind = form->kind,
        .address = first_address(function, instruction, 0),
        .bytes = ptx_type_bytes(mnemonic->type) * mnemonic->vector,
        .lanes = PTX_WARP_SIZE,
        .generic = mnemonic->space == PTX_SPACE_GENERIC,
    };
    if (form->extent == BY_OPERAND)
        return read_copy(function, instruction, access);
    if (form->extent == MBARRIER)
        access->bytes = MBARRIER_BYTES;
    if (form->extent == MATRIX) {
        int32_t matrices = ptx_has(mnemonic, "x4") ? 4 : ptx_has(mnemonic, "x2") ? 2 : 1;
        access->bytes = ptx_has(mnemonic, "m8n8") ? MATRIX_ROW_BYTES : 0;
        access->lanes = MATRIX_ROWS * matrices;
    }
    return access->address && access->bytes &&
           (access->generic || mnemonic->space == PTX_SPACE_SHARED);
}
