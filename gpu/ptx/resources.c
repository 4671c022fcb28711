#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "gpu/occupancy_step.h"
#include "gpu/ptx/thresholds.h"

enum {
    GUESSED_THREADS = 128,
    BARRIER_NAMES = 16,
    REGISTER_BYTES = 4,
    CALL_REGISTERS = 4,                /* an allowance for the return address and the like */
    PORTABLE_SHARED_BYTES = 48 * 1024, /* what every NVIDIA GPU gives a block without being asked */
};

/* Below these, a resource that binds is a finding. */
#define INFO_OCCUPANCY 0.5
#define WARNING_OCCUPANCY 0.25

struct judging {
    const struct ptx_subject *subject;
    struct ptx_report *report;
    int64_t dynamic_bytes;
    bool block_known;
    struct occupancy_demand demand; /* with estimates and guesses where nothing better is known */
    int32_t places[PTX_CATEGORIES]; /* the instruction that stands for each resource */
};

#define ADD(judging, category, severity, ...)                                                      \
    ptx_findings_add(&(judging)->report->findings,                                                 \
                     ptx_finding_in((judging)->subject->function, (judging)->places[category],     \
                                    category, severity),                                           \
                     __VA_ARGS__)

/* Without optimisation, or with its own limit on registers, or with tiles that are large for the
 * tensor cores' sake, a kernel is as its author wants it. */
static bool is_by_design(const struct judging *judging)
{
    const struct ptx_function *function = judging->subject->function;
    return judging->subject->module->debug || function->registers_max ||
           function->blocks_per_sm_min || judging->report->mix.counts[PTX_CLASS_TENSOR_CORE];
}

/* A warning needs facts: nothing that was estimated or guessed. */
static int judge_occupancy(struct judging *judging, enum occupancy_resource resource,
                           enum ptx_category category, const char *amount, const char *remedy)
{
    const struct gpu_arch *arch = judging->subject->arch;
    struct occupancy now = occupancy_compute(arch, &judging->demand);
    struct occupancy_step step;
    if (!judging->subject->function->entry || !now.blocks || now.blocks_by[resource] > now.blocks ||
        now.fraction >= INFO_OCCUPANCY || !occupancy_next_step(arch, &judging->demand, &step))
        return 0;

    char next[OCCUPANCY_STEP_TEXT_SIZE];
    occupancy_format_step(arch, &judging->demand, &step, next);
    bool sure = judging->block_known &&
                (resource != OCCUPANCY_REGISTERS || judging->report->physical.registers);
    bool warn = sure && now.fraction < WARNING_OCCUPANCY && !is_by_design(judging);
    return ADD(judging, category, warn ? PTX_WARNING : PTX_INFO,
               "%s hold occupancy on %s to %.3g%% %s %" PRId64 " threads (%s); try %s", amount,
               arch->name, 100 * now.fraction,
               judging->block_known ? "with blocks of" : "if a block has", judging->demand.threads,
               next, remedy);
}

/* The most that ptxas may give a thread, whose block must fit on an SM as often as is asked. */
static int32_t registers_allowed(const struct ptx_subject *subject)
{
    const struct ptx_function *function = subject->function;
    struct occupancy_demand demand = {
        .threads = max_i64(ptx_block_threads(function->required_block),
                           ptx_block_threads(function->largest_block)),
        .registers = gpu_arch_compiled_registers(subject->arch),
    };
    if (function->registers_max)
        return (int32_t)min_i64(function->registers_max, demand.registers);
    if (!demand.threads || demand.threads > subject->arch->threads_per_block)
        return demand.registers;
    int64_t blocks = min_i64(
        max_i64(function->blocks_per_sm_min, 1),
        occupancy_compute(subject->arch, &(struct occupancy_demand){.threads = demand.threads})
            .blocks);
    while (demand.registers > 1 && occupancy_compute(subject->arch, &demand).blocks < blocks)
        demand.registers--;
    return demand.registers;
}

/* A function that is called also spills to save what its caller had in the registers that it uses,
 * which is no sign of pressure. */
static int judge_spills(struct judging *judging)
{
    const struct ptx_subject *subject = judging->subject;
    const struct ptx_physical *physical = &judging->report->physical;
    int64_t peak = judging->report->registers.peak;
    int64_t saves = subject->function->entry ? 0 : REGISTER_BYTES * (peak + CALL_REGISTERS);
    if (physical->spill_store_bytes > saves)
        return ADD(judging, PTX_REGISTER_PRESSURE,
                   subject->function->entry && !subject->module->debug ? PTX_WARNING : PTX_INFO,
                   "ptxas spills registers to local memory (%" PRId64 " bytes stored, %" PRId64
                   " loaded), and the most values are live here; try smaller tiles, less "
                   "unrolling, or looser launch bounds",
                   physical->spill_store_bytes, physical->spill_load_bytes);
    if (physical->registers || peak <= registers_allowed(subject))
        return 0;
    bool at_any_bounds = peak > gpu_arch_compiled_registers(subject->arch);
    return ADD(judging, PTX_REGISTER_PRESSURE, at_any_bounds ? PTX_WARNING : PTX_INFO,
               "an estimated %" PRId64 " registers are live here, more than a thread can have on "
               "%s%s, so it may spill; try smaller tiles or less unrolling",
               peak, subject->arch->name, at_any_bounds ? "" : " within its launch bounds");
}

static int judge_registers(struct judging *judging)
{
    const struct gpu_arch *arch = judging->subject->arch;
    int32_t physical = judging->report->physical.registers;
    struct occupancy now = occupancy_compute(arch, &judging->demand);
    int rc = judge_spills(judging);
    if (rc < 0)
        return rc;
    if (physical && judging->block_known && judging->demand.threads <= arch->threads_per_block &&
        !now.blocks_by[OCCUPANCY_REGISTERS])
        return ADD(judging, PTX_REGISTER_PRESSURE, PTX_CRITICAL,
                   "it cannot launch: %" PRId64 " threads of %d registers do not fit in the %d "
                   "that a block has on %s; try a smaller block, or __launch_bounds__(%" PRId64 ")",
                   judging->demand.threads, physical, arch->registers_per_block, arch->name,
                   judging->demand.threads);

    char amount[64];
    (void)snprintf(amount, sizeof(amount), "%s%d registers", physical ? "" : "an estimated ",
                   judging->demand.registers);
    return judge_occupancy(judging, OCCUPANCY_REGISTERS, PTX_REGISTER_PRESSURE, amount,
                           "launch bounds, or fewer values live here, where they peak");
}

/* Code for one chip alone, such as sm_90a, can have all of a block's shared memory as static. */
static bool has_static_limit(const struct ptx_subject *subject)
{
    const char *target = subject->module->target;
    return subject->arch->vendor == GPU_VENDOR_NVIDIA &&
           !(target && target[strlen(target) - 1] == 'a');
}

/* The limits of the nearest architecture prove nothing about a target that is not known. */
static bool is_stand_in(const struct ptx_subject *subject)
{
    return !gpu_arch_find(subject->module->target) &&
           subject->arch == ptx_target_arch(subject->module);
}

static int judge_shared(struct judging *judging)
{
    const struct ptx_subject *subject = judging->subject;
    int64_t fixed = judging->report->shared_bytes;
    int64_t total = add_saturated(fixed, judging->dynamic_bytes);
    if (!subject->function->entry || fixed == PTX_NONE)
        return 0;
    bool too_static = fixed > PORTABLE_SHARED_BYTES && has_static_limit(subject);
    if (total > subject->arch->shared_bytes_per_block)
        return ADD(judging, PTX_SHARED_MEMORY,
                   too_static || !is_stand_in(subject) ? PTX_CRITICAL : PTX_WARNING,
                   "it cannot launch: it needs %" PRId64 " bytes of shared memory, and a block can "
                   "have %d on %s; try smaller tiles or fewer stages",
                   total, subject->arch->shared_bytes_per_block, subject->arch->name);
    if (too_static)
        return ADD(judging, PTX_SHARED_MEMORY, PTX_CRITICAL,
                   "it cannot launch: %" PRId64 " bytes of shared memory are static, and at most "
                   "%d can be; try an extern array, with "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize",
                   fixed, PORTABLE_SHARED_BYTES);

    char amount[64];
    (void)snprintf(amount, sizeof(amount), "%" PRId64 " bytes of shared memory", total);
    return judge_occupancy(judging, OCCUPANCY_SHARED_MEMORY, PTX_SHARED_MEMORY, amount,
                           "smaller tiles, one buffer for arrays that are used in turn, or more "
                           "threads to a block");
}

static int judge_barrier_names(struct judging *judging)
{
    char amount[64];
    (void)snprintf(amount, sizeof(amount), "%d named barriers", judging->demand.barriers);
    return judging->demand.barriers < 2
               ? 0
               : judge_occupancy(judging, OCCUPANCY_BARRIERS, PTX_BARRIERS, amount,
                                 "constant barrier numbers from 0 up, since a block gets all below "
                                 "its highest, and all 16 for a number in a register");
}

static void find_barrier_names(struct judging *judging)
{
    const struct ptx_function *function = judging->subject->function;
    for (size_t i = 0; judging->report->barriers && i < function->instruction_count; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_mnemonic *mnemonic = instruction->mnemonic;
        if (ptx_class_of(mnemonic) != PTX_CLASS_BARRIERS)
            continue;
        const struct ptx_term *name = ptx_operand(function, instruction, mnemonic->writes_first);
        bool constant =
            name && name->kind == PTX_TERM_INTEGER && (uint64_t)name->value < BARRIER_NAMES;
        int32_t count = constant ? (int32_t)name->value + 1 : BARRIER_NAMES;
        if (count > judging->demand.barriers) {
            judging->demand.barriers = count;
            judging->places[PTX_BARRIERS] = (int32_t)i;
        }
    }
}

/* The first instruction that names the largest array: the dynamic one, if that is. */
static int32_t find_shared_place(const struct judging *judging, const struct ptx_shared *shared)
{
    const struct ptx_function *function = judging->subject->function;
    const struct ptx_variable *variables = judging->subject->module->variables;
    bool dynamic = judging->dynamic_bytes > shared->bytes;
    for (size_t i = 0; i < function->instruction_count; i++) {
        const struct ptx_term *terms = ptx_terms(function, &function->instructions[i]);
        for (size_t j = 0; j < function->instructions[i].term_count; j++)
            if (terms[j].kind == PTX_TERM_VARIABLE &&
                (dynamic ? ptx_is_dynamic_shared(&variables[terms[j].index])
                         : terms[j].index == shared->largest))
                return (int32_t)i;
    }
    return PTX_NONE;
}

int ptx_judge_resources(const struct ptx_subject *subject, const struct ptx_shared *shared,
                        struct ptx_report *report)
{
    struct judging judging = {
        .subject = subject,
        .report = report,
        .dynamic_bytes = shared->dynamic ? max_i64(subject->dynamic_shared_bytes, 0) : 0,
        .block_known = subject->block[0] > 0,
        .places = {[PTX_REGISTER_PRESSURE] = report->registers.peak_instruction,
                   [PTX_BARRIERS] = PTX_NONE},
    };
    int64_t threads =
        ptx_block_threads(judging.block_known ? subject->block : subject->function->largest_block);
    int64_t estimate = min_i64(max_i64(report->registers.peak, 0), registers_allowed(subject));
    int64_t bytes = add_saturated(max_i64(shared->bytes, 0), judging.dynamic_bytes);
    judging.demand = (struct occupancy_demand){
        .threads = threads ? threads : GUESSED_THREADS,
        .registers = report->physical.registers ? report->physical.registers : (int32_t)estimate,
        .shared_bytes = (int32_t)min_i64(bytes, INT32_MAX),
    };
    judging.places[PTX_SHARED_MEMORY] = find_shared_place(&judging, shared);
    find_barrier_names(&judging);

    int rc = judge_registers(&judging);
    if (rc == 0)
        rc = judge_shared(&judging);
    return rc < 0 ? rc : judge_barrier_names(&judging);
}
