#include "gpu/ptx/barrier/thread.h"

#include <errno.h>
#include <string.h>

#include "gpu/ptx/barrier/execute.h"

enum {
    /* So many registers, terms or cells of memory are as much work as one instruction. */
    SMALL_THINGS_A_STEP = 8,
};

static void enter(struct ptx_thread *thread, const struct ptx_function *function)
{
    struct ptx_machine *machine = thread->machine;
    struct ptx_routine *routine;
    int rc = ptx_program_routine(machine->program, function, &routine);
    if (rc == -ENOMEM)
        machine->status = rc;
    /* A routine has one set of registers for each thread, so recursion is not followed. */
    for (int32_t i = 0; i <= thread->depth; i++)
        if (thread->frames[i].routine == routine)
            rc = -E2BIG;
    if (rc < 0 || thread->depth + 1 == PTX_FRAMES_MAX) {
        thread->state = PTX_LOST;
        return;
    }

    thread->frames[++thread->depth] = (struct ptx_frame){routine, 0};
    ptx_program_spend(machine->program, (int64_t)function->register_count / SMALL_THINGS_A_STEP);
    for (size_t i = 0; i < function->register_count; i++)
        routine->registers[thread->index][i] =
            (struct ptx_sample){0, function->registers[i].parameter ? PTX_DOUBT_CALL : 0};
}

void ptx_thread_start(struct ptx_thread *thread, struct ptx_machine *machine, int index)
{
    ptx_program_spend(machine->program, (int64_t)thread->local.capacity / SMALL_THINGS_A_STEP);
    idmap_clear(&thread->local);
    *thread = (struct ptx_thread){machine, index, .depth = -1, .local = thread->local};
    enter(thread, machine->program->subject->function);
}

void ptx_thread_free(struct ptx_thread *thread)
{
    idmap_free(&thread->local);
}

static void leave(struct ptx_thread *thread)
{
    if (thread->depth == 0)
        thread->state = PTX_ENDED;
    else
        thread->frames[--thread->depth].at++;
}

/* Only arguments and results in .param variables are handed over. */
static bool can_follow(const struct ptx_function *caller, const struct ptx_instruction *call)
{
    const struct ptx_term *terms = ptx_terms(caller, call);
    for (size_t i = 0; i < call->term_count; i++)
        if (terms[i].written)
            return false;
    return true;
}

static void call(struct ptx_thread *thread, struct ptx_frame *frame)
{
    const struct ptx_function *caller = frame->routine->function;
    const struct ptx_instruction *instruction = ptx_frame_instruction(frame);
    const struct ptx_term *term = ptx_callee(caller, instruction);
    const struct ptx_function *callee =
        term ? &thread->machine->program->subject->module->functions[term->index] : NULL;
    if (callee && (callee->no_return || strcmp(callee->name, "__assertfail") == 0)) {
        thread->state = PTX_LOST;
    } else if (callee && callee->has_body && can_follow(caller, instruction)) {
        enter(thread, callee);
    } else {
        /* For all that is known, it has a barrier. */
        thread->joined_barrier |= !callee || strcmp(callee->name, "vprintf") != 0;
        ptx_execute_unseen_call(thread);
        frame->at++;
    }
}

static void branch(struct ptx_thread *thread, struct ptx_frame *frame)
{
    const struct ptx_function *function = frame->routine->function;
    const struct ptx_instruction *instruction = ptx_frame_instruction(frame);
    const struct ptx_term *first = ptx_operand(function, instruction, 0);
    const struct ptx_term *list = ptx_operand(function, instruction, 1);
    if (first && first->kind == PTX_TERM_LABEL) {
        frame->at = first->index;
        return;
    }
    struct ptx_sample index = first ? ptx_execute_read(thread, first) : (struct ptx_sample){0};
    thread->decision |= index.traits;
    if (instruction->term_count == 2 && first && first->kind != PTX_TERM_TARGETS && list &&
        list->kind == PTX_TERM_TARGETS && (uint32_t)index.bits < list->value)
        frame->at = function->targets[(size_t)list->index + (uint32_t)index.bits];
    else
        thread->state = PTX_LOST;
}

/* Returns whether the thread has to wait. */
static bool arrive(struct ptx_thread *thread, const struct ptx_frame *frame)
{
    const struct ptx_function *function = frame->routine->function;
    const struct ptx_instruction *instruction = ptx_frame_instruction(frame);
    if (ptx_waits_for_block(function, instruction))
        return true;
    const struct ptx_term *name =
        ptx_operand(function, instruction, instruction->mnemonic->writes_first);
    thread->joined_barrier |= name && (uint32_t)ptx_execute_read(thread, name).bits == 0;
    return false;
}

static void go_on(struct ptx_thread *thread, struct ptx_frame *frame)
{
    const struct ptx_operation *operation =
        ptx_routine_operation(thread->machine->program, frame->routine, frame->at);
    if (!operation) {
        thread->machine->status = -ENOMEM;
        thread->state = PTX_LOST;
    } else if (operation->action == PTX_DO_BARRIER && thread->state == PTX_RUNNING &&
               arrive(thread, frame)) {
        thread->state = PTX_WAITING;
    } else {
        thread->state = PTX_RUNNING;
        ptx_execute(thread, operation);
        frame->at++;
    }
}

void ptx_thread_step(struct ptx_thread *thread)
{
    struct ptx_machine *machine = thread->machine;
    struct ptx_frame *frame = &thread->frames[thread->depth];
    frame->routine->visits[thread->index][frame->at] = ++machine->now;
    thread->decision = 0;
    if ((size_t)frame->at == frame->routine->function->instruction_count) {
        ptx_program_spend(machine->program, 1);
        leave(thread);
        return;
    }

    const struct ptx_instruction *instruction = ptx_frame_instruction(frame);
    ptx_program_spend(machine->program, 1 + instruction->term_count / SMALL_THINGS_A_STEP);
    struct ptx_sample guard = {!instruction->guard_negated, 0};
    if (instruction->guard != PTX_NONE)
        guard = frame->routine->registers[thread->index][instruction->guard];
    thread->decision = guard.traits;

    enum ptx_control control = instruction->mnemonic->control;
    if ((guard.bits & 1) == instruction->guard_negated) {
        ptx_execute_nothing(thread);
        frame->at++;
    } else if (control == PTX_BRANCHES) {
        branch(thread, frame);
    } else if (control == PTX_CALLS) {
        call(thread, frame);
    } else if (control == PTX_RETURNS) {
        leave(thread);
    } else if (control == PTX_EXITS) {
        thread->state = ptx_is(instruction->mnemonic, "exit") ? PTX_ENDED : PTX_LOST;
    } else {
        go_on(thread, frame);
    }
    if (machine->apart && control == PTX_BRANCHES)
        thread->path |= thread->decision & PTX_DOUBTS;
}
