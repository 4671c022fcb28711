#include "gpu/ptx/barrier/execute.h"

#include "gpu/ptx/barrier/memory.h"

enum {
    OPERANDS = 1 + PTX_INPUTS_MAX,
};

/* An instruction that is being run. */
struct step {
    struct ptx_thread *thread;
    const struct ptx_mnemonic *mnemonic;
    const struct ptx_term *terms;
    size_t count;
    size_t results;                 /* the terms of its first operand, unless that is an address */
    struct ptx_sample in[OPERANDS]; /* by operand: the sum of its terms that are read */
    uint32_t traits;                /* of all that it reads */
    uint64_t key;
};

static struct ptx_sample *registers_of(const struct ptx_thread *thread)
{
    return ptx_thread_frame(thread)->routine->registers[thread->index];
}

struct ptx_sample ptx_execute_read(const struct ptx_thread *thread, const struct ptx_term *term)
{
    if (term->kind == PTX_TERM_NAME)
        return ptx_launch_special(&thread->machine->launch, thread->index, term->name);
    if (term->kind == PTX_TERM_VARIABLE)
        return (struct ptx_sample){ptx_memory_address(thread, term->index) + (uint64_t)term->value,
                                   0};
    if (term->kind != PTX_TERM_REGISTER)
        return (struct ptx_sample){term->kind == PTX_TERM_INTEGER ? (uint64_t)term->value : 1, 0};

    struct ptx_sample value = registers_of(thread)[term->index];
    value.bits = (value.bits ^ term->negated) + (uint64_t)term->value;
    value.traits |= term->partial ? PTX_DOUBT_OPERATION : 0;
    return value;
}

/* What is written under a decision that depends on the thread depends on it too. */
static uint32_t control_traits(const struct ptx_thread *thread)
{
    uint32_t traits = thread->decision | thread->path;
    return traits & PTX_FROM_THREAD ? traits | PTX_FROM_BRANCH : traits & PTX_DOUBTS;
}

static void put(const struct step *step, size_t result, struct ptx_sample value)
{
    const struct ptx_term *term = &step->terms[result];
    if (!term->written)
        return;
    value.traits |= control_traits(step->thread);
    registers_of(step->thread)[term->index] = value;
}

static struct step begin(struct ptx_thread *thread)
{
    const struct ptx_frame *frame = ptx_thread_frame(thread);
    const struct ptx_instruction *instruction = ptx_frame_instruction(frame);
    struct step step = {thread, instruction->mnemonic,
                        ptx_terms(frame->routine->function, instruction),
                        .count = instruction->term_count};
    for (size_t i = 0; i < step.count; i++) {
        const struct ptx_term *term = &step.terms[i];
        if (term->operand == 0 && !term->in_address && step.mnemonic->writes_first) {
            step.results++;
            continue;
        }
        struct ptx_sample value = ptx_execute_read(thread, term);
        step.traits |= value.traits;
        step.key = step.key * UINT64_C(0x100000001b3) + value.bits;
        if (term->operand < OPERANDS) {
            step.in[term->operand].bits += value.bits;
            step.in[term->operand].traits |= value.traits;
        }
    }
    return step;
}

static struct ptx_sample made_up(const struct step *step, uint64_t key, uint32_t traits)
{
    return (struct ptx_sample){ptx_launch_unknown(&step->thread->machine->launch, key), traits};
}

static void make_up_results(const struct step *step, uint64_t key, uint32_t traits)
{
    for (size_t i = 0; i < step->results; i++)
        put(step, i, made_up(step, ptx_launch_key(key, i), traits));
}

/* A key that differs between the threads, and from one time to the next. */
static uint64_t own_key(struct ptx_thread *thread)
{
    return ptx_launch_key(++thread->reads, (uint64_t)thread->index);
}

static void calculate(const struct step *step, const struct ptx_operation *operation)
{
    struct ptx_sample out[2];
    ptx_sample_compute(&operation->formula, &step->in[1], out);
    for (size_t i = 0; i < step->results; i++)
        put(step, i, out[i > 0]);
}

/* Also packs and unpacks: mov.b64 {low, high}, whole. */
static void move(const struct step *step)
{
    size_t parts = step->count - step->results;
    size_t width = 8 * (size_t)ptx_type_bytes(step->mnemonic->type);
    if (parts == 1 && step->results == 1) {
        put(step, 0, step->in[1]);
        return;
    }
    if (width > 64 || step->mnemonic->vector > 1 || !parts || !step->results) {
        make_up_results(step, step->key, step->traits | PTX_DOUBT_OPERATION);
        return;
    }

    uint64_t whole = 0;
    size_t each = width / parts;
    for (size_t i = 0; i < parts && each; i++) {
        uint64_t part = ptx_execute_read(step->thread, &step->terms[step->results + i]).bits;
        whole |= (part & UINT64_MAX >> (64 - each)) << i * each;
    }
    for (size_t i = 0; i < step->results; i++)
        put(step, i, (struct ptx_sample){whole >> i * (width / step->results), step->traits});
}

static void load(const struct step *step, bool fresh)
{
    struct ptx_sample address = step->in[1];
    for (size_t i = 0; i < step->results; i++) {
        put(step, i, ptx_memory_load(step->thread, step->mnemonic, address, fresh));
        address.bits += (uint64_t)ptx_type_bytes(step->mnemonic->type);
    }
}

static void store(const struct step *step)
{
    uint64_t address = step->in[0].bits;
    for (size_t i = 0; i < step->count; i++) {
        if (step->terms[i].operand != 1)
            continue;
        struct ptx_sample value = ptx_execute_read(step->thread, &step->terms[i]);
        value.traits |= control_traits(step->thread);
        ptx_memory_store(step->thread, step->mnemonic, address, value);
        address += (uint64_t)ptx_type_bytes(step->mnemonic->type);
    }
}

static void update(const struct step *step)
{
    struct ptx_thread *thread = step->thread;
    ptx_memory_store(thread, step->mnemonic, step->in[step->results > 0].bits,
                     made_up(step, own_key(thread), PTX_USES_INPUT | PTX_DOUBT_MEMORY));
    thread->read_at = thread->machine->now;
    make_up_results(step, own_key(thread), PTX_FROM_ATOMIC | PTX_USES_INPUT | PTX_USES_WARP);
}

/* Of what the other thread has in the registers that the instruction reads. */
static uint32_t other_traits(const struct step *step)
{
    const struct ptx_thread *thread = step->thread;
    const struct ptx_sample *others = ptx_thread_frame(thread)->routine->registers[!thread->index];
    uint32_t traits = 0;
    for (size_t i = step->results; i < step->count && !thread->machine->apart; i++)
        if (step->terms[i].kind == PTX_TERM_REGISTER)
            traits |= others[step->terms[i].index].traits;
    return traits;
}

/* The result is taken to be the same throughout a warp, and in all warps if the operands are. */
static void exchange(const struct step *step)
{
    const struct ptx_machine *machine = step->thread->machine;
    uint32_t both = step->traits | other_traits(step);
    uint64_t key = ptx_launch_key(machine->phase, (uint64_t)ptx_thread_frame(step->thread)->at);
    uint32_t traits = PTX_DOUBT_EXCHANGE;
    if (both & PTX_USES_WARP) {
        key = ptx_launch_key(key, ptx_launch_rank(&machine->launch, step->thread->index) /
                                      PTX_WARP_SIZE);
        traits |= PTX_FROM_OTHERS | PTX_USES_WARP;
    }
    make_up_results(step, key, traits);
    if (step->results && !(both & PTX_FROM_THREAD) && ptx_is(step->mnemonic, "shfl"))
        put(step, 0, step->in[1]);
}

/* A float or the like that comes from the input can be anything. One that comes from the thread's
 * index or from constants has a value that is simply not known here. */
static void guess(const struct step *step)
{
    bool from_index = step->traits & PTX_FROM_THREAD &
                      ~(uint32_t)(PTX_FROM_LOAD | PTX_FROM_ATOMIC | PTX_FROM_BRANCH);
    bool free_choice = step->traits & PTX_USES_INPUT && !from_index;
    make_up_results(step, step->key, step->traits | (free_choice ? 0 : PTX_DOUBT_OPERATION));
}

void ptx_execute(struct ptx_thread *thread, const struct ptx_operation *operation)
{
    struct step step = begin(thread);
    switch (operation->action) {
    case PTX_DO_MOVE:
        move(&step);
        break;
    case PTX_DO_SELECT:
        if (step.results)
            put(&step, 0,
                (struct ptx_sample){step.in[2 - (step.in[3].bits & 1)].bits, step.traits});
        break;
    case PTX_DO_LOAD:
        load(&step, operation->fresh);
        break;
    case PTX_DO_STORE:
        store(&step);
        break;
    case PTX_DO_ATOMIC:
        update(&step);
        break;
    case PTX_DO_OUTPUT:
        ptx_memory_note_write(thread);
        break;
    case PTX_DO_EXCHANGE:
        exchange(&step);
        break;
    case PTX_DO_SCATTER:
        make_up_results(&step, own_key(thread), PTX_FROM_OTHERS | PTX_DOUBT_OPERATION);
        break;
    case PTX_DO_BARRIER:
        make_up_results(&step, ptx_launch_key(thread->machine->phase, 0), PTX_USES_INPUT);
        break;
    case PTX_DO_OTHER:
        guess(&step);
        break;
    case PTX_DO_COMPUTE:
        calculate(&step, operation);
        break;
    }
}

void ptx_execute_nothing(struct ptx_thread *thread)
{
    struct step step = begin(thread);
    for (size_t i = 0; i < step.results; i++)
        if (step.terms[i].written)
            put(&step, i, registers_of(thread)[step.terms[i].index]);
}

void ptx_execute_unseen_call(struct ptx_thread *thread)
{
    struct step step = begin(thread);
    struct ptx_mnemonic word = {.space = PTX_SPACE_PARAM, .type = PTX_B64};
    uint64_t key = ptx_launch_key(thread->machine->phase, (uint64_t)ptx_thread_frame(thread)->at);
    struct ptx_sample result = made_up(&step, key, step.traits | PTX_DOUBT_CALL);
    ptx_memory_note_write(thread);
    for (size_t i = 0; i < step.results; i++) {
        put(&step, i, result);
        if (step.terms[i].kind == PTX_TERM_VARIABLE)
            ptx_memory_store(thread, &word, ptx_memory_address(thread, step.terms[i].index),
                             result);
    }
}
