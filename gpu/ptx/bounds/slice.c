#include "gpu/ptx/bounds/slice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *const special_names[PTX_CELL_ZERO] = {
    "%tid.x",
    "%tid.y",
    "%tid.z",
    "%ntid.x",
    "%ntid.y",
    "%ntid.z",
    "%ctaid.x",
    "%ctaid.y",
    "%ctaid.z",
    "%laneid",
    "%dynamic_smem_size",
};

void ptx_slice_free(struct ptx_slice *slice)
{
    ptx_relevance_free(&slice->relevance);
    free(slice->blocks);
    free(slice->steps);
    free(slice->phis);
    free(slice->cells);
    *slice = (struct ptx_slice){0};
}

static int32_t add_constant(struct ptx_slice *slice, struct ptx_number number)
{
    slice->cells[slice->cell_count] = number;
    return slice->cell_count++;
}

static int32_t special_cell(struct ptx_slice *slice, const char *name)
{
    for (int32_t cell = 0; cell < PTX_CELL_ZERO; cell++) {
        if (strcmp(name, special_names[cell]) != 0)
            continue;
        slice->reads_thread |= cell < PTX_CELL_NTID || cell == PTX_CELL_LANE;
        slice->reads_block |= cell >= PTX_CELL_CTAID && cell < PTX_CELL_LANE;
        return cell;
    }
    return PTX_CELL_UNKNOWN;
}

static int32_t term_cell(struct ptx_slice *slice, const struct ptx_term *term)
{
    const struct ptx_subject *subject = slice->origins->subject;
    if (term->kind == PTX_TERM_INTEGER)
        return add_constant(slice, ptx_plain((uint64_t)term->value));
    if (term->kind == PTX_TERM_NAME)
        return term->negated ? PTX_CELL_UNKNOWN : special_cell(slice, term->name);

    uint64_t offset = term->in_address ? 0 : (uint64_t)term->value;
    if (term->kind == PTX_TERM_VARIABLE && !term->negated &&
        subject->module->variables[term->index].space == PTX_SPACE_SHARED)
        return add_constant(slice, (struct ptx_number){PTX_OFFSET, term->index, offset});
    if (term->kind != PTX_TERM_REGISTER || offset || term->partial ||
        (term->negated && subject->function->registers[term->index].type != PTX_PRED))
        return PTX_CELL_UNKNOWN;
    return ptx_cell_of(slice->origins->ssa.of_term[term - subject->function->terms]);
}

static void decode_formula(struct ptx_slice *slice, const struct ptx_instruction *instruction,
                           struct ptx_step *step)
{
    const struct ptx_ssa *ssa = &slice->origins->ssa;
    const struct ptx_function *function = slice->origins->subject->function;
    ptx_formula_of(function, instruction, &step->formula);
    for (uint32_t i = 0; i < step->formula.result_count; i++) {
        int32_t value = ssa->of_term[instruction->first_term + i];
        if (!function->terms[instruction->first_term + i].written)
            continue;
        step->results[i] = ptx_cell_of(value);
        step->kept[i] = ptx_cell_of(ssa->values[value].kept);
    }
    const struct ptx_term *inputs = ptx_terms(function, instruction) + step->formula.result_count;
    for (int i = 0; i < step->formula.input_count; i++) {
        step->inputs[i] = term_cell(slice, &inputs[i]);
        step->inverted |= (uint8_t)(inputs[i].negated << i);
    }
}

static void add_step(struct ptx_slice *slice, int32_t index, enum ptx_role role)
{
    const struct ptx_function *function = slice->origins->subject->function;
    struct ptx_step *step = &slice->steps[slice->step_count++];
    *step = (struct ptx_step){
        .role = role,
        .instruction = index,
        .inputs = {PTX_CELL_ZERO, PTX_CELL_ZERO, PTX_CELL_ZERO, PTX_CELL_ZERO},
        .results = {PTX_CELL_SINK, PTX_CELL_SINK},
        .kept = {PTX_CELL_UNKNOWN, PTX_CELL_UNKNOWN},
    };
    if (role == PTX_ROLE_COMPUTES)
        decode_formula(slice, &function->instructions[index], step);
    if (role != PTX_ROLE_ACCESSES)
        return;
    ptx_access_of(function, &function->instructions[index], &step->access);
    step->inputs[0] = term_cell(slice, step->access.address);
    step->inputs[1] = step->access.size
                          ? term_cell(slice, step->access.size)
                          : add_constant(slice, ptx_plain((uint64_t)step->access.bytes));
}

static void add_block(struct ptx_slice *slice, int32_t index)
{
    const struct ptx_ssa *ssa = &slice->origins->ssa;
    const struct ptx_block *span = &slice->origins->subject->flow->blocks[index];
    struct ptx_slice_block *block = &slice->blocks[index];
    block->stops = span->next.count > 0 && slice->origins->rejoin[index] == PTX_NONE;
    for (int32_t phi = ssa->first_phi[index]; phi < ssa->first_phi[index + 1]; phi++)
        if (slice->relevance.values[phi])
            slice->phis[slice->phi_count++] = phi;
    for (int32_t i = span->first; i < span->end; i++) {
        enum ptx_role role = slice->relevance.roles[i];
        block->stops |= role == PTX_ROLE_MAY_STOP || role == PTX_ROLE_ABORTS;
        if (role != PTX_ROLE_NONE)
            add_step(slice, i, role);
    }
    block[1] = (struct ptx_slice_block){slice->step_count, slice->phi_count, false};
}

int ptx_slice_build(struct ptx_slice *slice, const struct ptx_origins *origins, int64_t *work_left)
{
    const struct ptx_subject *subject = origins->subject;
    *slice = (struct ptx_slice){origins, .cell_count = ptx_cell_of(origins->ssa.count)};
    int rc = ptx_relevance_find(&slice->relevance, origins, work_left);
    if (rc < 0)
        return rc;

    size_t steps = 1;
    for (size_t i = 0; i < subject->function->instruction_count; i++)
        steps += slice->relevance.roles[i] != PTX_ROLE_NONE;
    slice->blocks = calloc((size_t)subject->flow->count + 1, sizeof(*slice->blocks));
    slice->steps = calloc(steps, sizeof(*slice->steps));
    slice->phis = calloc((size_t)(uint32_t)origins->ssa.count + 1, sizeof(*slice->phis));
    slice->cells =
        calloc((size_t)slice->cell_count + PTX_INPUTS_MAX * steps, sizeof(*slice->cells));
    if (!slice->blocks || !slice->steps || !slice->phis || !slice->cells)
        return -ENOMEM;

    slice->cells[PTX_CELL_ZERO] = ptx_plain(0);
    for (int32_t i = 0; i < subject->flow->count; i++)
        add_block(slice, i);
    return 0;
}
