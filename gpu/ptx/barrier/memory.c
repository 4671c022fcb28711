#include "gpu/ptx/barrier/memory.h"

#include <errno.h>

#include "base/arith.h"

/* Shared addresses are held in 32-bit registers. */
#define SHARED_START UINT64_C(0x40000000)
#define SHARED_EACH UINT64_C(0x40000)
#define SHARED_VARIABLES UINT64_C(2048)
#define GLOBAL_START (UINT64_C(1) << 58)
#define LOCAL_START (UINT64_C(1) << 60)
#define OTHER_EACH (UINT64_C(1) << 20)

/* A cell is four bytes, then a bit for each that has been written, then their traits. */
enum {
    CELL_BYTES = 4,
    CELL_WRITTEN = 32,
    CELL_TRAITS = 36,
    CELLS_MAX = 1 << 14,
};

/* The caller's variable that a parameter stands for, or the same one. */
static int32_t argument_for(const struct ptx_thread *thread, int32_t variable)
{
    int32_t first = ptx_thread_frame(thread)->routine->first_parameter;
    if (thread->depth == 0 || first == PTX_NONE)
        return variable;
    const struct ptx_frame *caller = &thread->frames[thread->depth - 1];
    const struct ptx_instruction *call = ptx_frame_instruction(caller);
    const struct ptx_term *terms = ptx_terms(caller->routine->function, call);
    for (size_t i = 0; i < call->term_count; i++)
        if (terms[i].kind == PTX_TERM_VARIABLE && first++ == variable)
            return terms[i].index;
    return variable;
}

uint64_t ptx_memory_address(const struct ptx_thread *thread, int32_t variable)
{
    const struct ptx_variable *declared =
        &thread->machine->program->subject->module->variables[variable];
    if (declared->space == PTX_SPACE_SHARED) {
        /* All arrays without a size are the same memory. */
        uint64_t slot = declared->bytes ? 1 + (uint64_t)variable % (SHARED_VARIABLES - 1) : 0;
        return SHARED_START + slot * SHARED_EACH;
    }
    if (declared->parameter)
        variable = argument_for(thread, variable);
    bool own = declared->space == PTX_SPACE_LOCAL || declared->space == PTX_SPACE_PARAM;
    return (own ? LOCAL_START : GLOBAL_START) + (uint64_t)variable * OTHER_EACH;
}

/* NULL for global and constant memory. */
static struct idmap *cells_at(struct ptx_thread *thread, enum ptx_space space, uint64_t address)
{
    bool generic = space == PTX_SPACE_GENERIC;
    if (space == PTX_SPACE_SHARED ||
        (generic && address - SHARED_START < SHARED_VARIABLES * SHARED_EACH))
        return &thread->machine->shared;
    if (space == PTX_SPACE_LOCAL || space == PTX_SPACE_PARAM ||
        (generic && address - LOCAL_START < LOCAL_START))
        return &thread->local;
    return NULL;
}

static unsigned size_of(const struct ptx_mnemonic *mnemonic)
{
    return (unsigned)max_i64(1, min_i64(ptx_type_bytes(mnemonic->type), sizeof(uint64_t)));
}

/* Returns how many of the bytes have been written. */
static unsigned read_cells(const struct idmap *cells, uint64_t address, unsigned size,
                           struct ptx_sample *out)
{
    unsigned written = 0;
    for (unsigned i = 0; i < size; i++, address++) {
        uint64_t cell = idmap_get(cells, address / CELL_BYTES + 1);
        unsigned byte = address % CELL_BYTES;
        out->bits |= (cell >> 8 * byte & UINT8_MAX) << 8 * i;
        out->traits |= (uint32_t)(cell >> CELL_TRAITS);
        written += (unsigned)(cell >> (CELL_WRITTEN + byte) & 1);
    }
    return written;
}

/* What the thread makes of a load that is not from its own memory. */
static uint32_t foreign_traits(uint32_t stored, uint32_t address)
{
    if (address & PTX_FROM_THREAD)
        return ((stored | address) & ~(uint32_t)PTX_FROM_THREAD) | PTX_FROM_LOAD | PTX_USES_INPUT;
    return (address & PTX_DOUBTS) | PTX_USES_INPUT;
}

struct ptx_sample ptx_memory_load(struct ptx_thread *thread, const struct ptx_mnemonic *mnemonic,
                                  struct ptx_sample address, bool fresh)
{
    const struct ptx_machine *machine = thread->machine;
    bool apart = machine->apart;
    const struct idmap *cells = cells_at(thread, mnemonic->space, address.bits);
    struct ptx_sample out = {0};
    unsigned written = cells ? read_cells(cells, address.bits, size_of(mnemonic), &out) : 0;
    uint64_t key = ptx_launch_key(address.bits, 0);

    if (cells == &thread->local) {
        out.traits |= address.traits;
        if (!written)
            out.traits |= mnemonic->space == PTX_SPACE_PARAM ? PTX_USES_INPUT : PTX_DOUBT_MEMORY;
    } else {
        /* The threads that are not being run write shared memory too, and so may the other one of
         * the two, earlier or later than here. */
        bool own_slot = address.traits & PTX_FROM_THREAD;
        thread->read_at = machine->now;
        out.traits = foreign_traits(out.traits, address.traits);
        if (cells ? (own_slot ? !written : apart) : fresh && apart)
            out.traits |= PTX_DOUBT_MEMORY;
        if (cells)
            key = ptx_launch_key(key, machine->phase);
        if (fresh)
            key = ptx_launch_key(key, apart ? ++thread->reads : machine->phase);
    }
    if (!written)
        out.bits = ptx_launch_unknown(&machine->launch, key);
    out.bits = ptx_sample_extend(out.bits, mnemonic->type);
    return out;
}

void ptx_memory_note_write(struct ptx_thread *thread)
{
    thread->wrote_at = thread->machine->now;
    thread->wrote_line = ptx_frame_instruction(ptx_thread_frame(thread))->line;
}

void ptx_memory_store(struct ptx_thread *thread, const struct ptx_mnemonic *mnemonic,
                      uint64_t address, struct ptx_sample value)
{
    struct idmap *cells = cells_at(thread, mnemonic->space, address);
    if (cells != &thread->local)
        ptx_memory_note_write(thread);
    if (cells && cells->count >= CELLS_MAX)
        thread->state = PTX_LOST;

    unsigned size = size_of(mnemonic);
    for (unsigned i = 0; cells && i < size; i++, address++) {
        uint64_t key = address / CELL_BYTES + 1;
        unsigned byte = address % CELL_BYTES;
        uint64_t cell = byte == 0 && size - i >= CELL_BYTES ? 0 : idmap_get(cells, key);
        cell &= ~((uint64_t)UINT8_MAX << 8 * byte);
        cell |= (value.bits >> 8 * i & UINT8_MAX) << 8 * byte;
        cell |= UINT64_C(1) << (CELL_WRITTEN + byte) | (uint64_t)value.traits << CELL_TRAITS;
        if (idmap_put(cells, key, cell) < 0)
            thread->machine->status = -ENOMEM;
    }
}
