#include "gpu/ptx/barrier/launch.h"

#include <string.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/random.h"

enum {
    NAME_MAX_LEN = 32, /* of a special register */
};

uint64_t ptx_launch_key(uint64_t a, uint64_t b)
{
    uint64_t mixed = random_next(&a) ^ b;
    return random_next(&mixed);
}

static void add_landmark(struct ptx_launches *launches, int64_t value)
{
    for (uint32_t i = 0; i < launches->landmark_count; i++)
        if (launches->landmarks[i] == value)
            return;
    if (launches->landmark_count < PTX_LANDMARKS_MAX)
        launches->landmarks[launches->landmark_count++] = value;
}

void ptx_launches_study(struct ptx_launches *launches, const struct ptx_function *function)
{
    for (size_t i = 0; i < function->instruction_count; i++) {
        const struct ptx_instruction *instruction = &function->instructions[i];
        const struct ptx_term *terms = ptx_terms(function, instruction);
        for (size_t j = 0; j < instruction->term_count; j++) {
            if (terms[j].kind == PTX_TERM_INTEGER && ptx_is(instruction->mnemonic, "setp"))
                add_landmark(launches, terms[j].value);
            if (terms[j].kind == PTX_TERM_NAME &&
                ptx_special_source(terms[j].name) & (PTX_FROM_Y | PTX_FROM_Z))
                launches->reads_rows = true;
        }
    }
}

/* One of the landmarks, or a number next to it. */
static uint64_t near_landmark(const struct ptx_launches *launches, uint64_t *seed)
{
    if (!launches->landmark_count)
        return random_below(seed, 2);
    uint64_t landmark = (uint64_t)launches->landmarks[random_below(seed, launches->landmark_count)];
    return landmark + random_below(seed, 3) - 1;
}

uint64_t ptx_launch_unknown(const struct ptx_launch *launch, uint64_t key)
{
    uint64_t seed = launch->seed ^ key;
    uint32_t kind = random_below(&seed, 8);
    if (kind == 0)
        return near_landmark(launch->launches, &seed);
    return kind == 1 ? random_below(&seed, 2) : 1 + random_below(&seed, launch->scale);
}

static void choose_block(struct ptx_launch *launch, uint32_t number)
{
    static const int32_t shapes[][3] = {
        {32, 1, 1}, {256, 1, 1}, {32, 1, 1}, {1024, 1, 1}, {32, 1, 1}, {256, 1, 1}, {8, 8, 4},
    };
    const struct ptx_subject *subject = launch->launches->subject;
    if (subject->block[0]) {
        for (int i = 0; i < 3; i++)
            launch->block[i] = (int32_t)max_i64(1, min_i64(subject->block[i], PTX_THREADS_MAX));
        return;
    }

    /* .maxntid limits only the product of its three numbers, but they are the likely shape. */
    const int32_t *largest = subject->function->largest_block;
    const int32_t *shape = shapes[number % (ARRAY_LEN(shapes) - !launch->launches->reads_rows)];
    int64_t room = largest[0] ? 1 : PTX_THREADS_MAX;
    for (int i = 0; i < 3; i++)
        room = min_i64(room * max_i64(largest[i], 1), PTX_THREADS_MAX);
    if (largest[1] > 1 || largest[2] > 1)
        shape = largest;
    for (int i = 0; i < 3; i++) {
        launch->block[i] = (int32_t)max_i64(1, min_i64(shape[i], room));
        room /= launch->block[i];
    }
}

static void choose_threads(struct ptx_launch *launch, uint64_t *seed)
{
    uint32_t width = (uint32_t)launch->block[0];
    uint32_t height = (uint32_t)launch->block[1];
    uint32_t size = width * height * (uint32_t)launch->block[2];
    uint32_t landmark = (uint32_t)(near_landmark(launch->launches, seed) % size);
    uint32_t seconds[] = {
        1, 7, 7, size - 1, size - 1, landmark, landmark, random_below(seed, size),
    };
    uint32_t ranks[2] = {0, seconds[random_below(seed, ARRAY_LEN(seconds))]};
    ranks[1] = ranks[1] && ranks[1] < size ? ranks[1] : size - 1;
    if (random_below(seed, 4) == 0)
        ranks[0] = random_below(seed, ranks[1]);
    for (int i = 0; i < 2; i++) {
        launch->threads[i][0] = (int32_t)(ranks[i] % width);
        launch->threads[i][1] = (int32_t)(ranks[i] / width % height);
        launch->threads[i][2] = (int32_t)(ranks[i] / width / height);
    }
}

struct ptx_launch ptx_launch_make(const struct ptx_launches *launches, uint32_t number)
{
    static const uint32_t scales[] = {6, 40, 6, 300, 3000};
    uint64_t seed = number;
    struct ptx_launch launch = {launches, random_next(&seed),
                                .scale = scales[number % ARRAY_LEN(scales)]};
    choose_block(&launch, number);
    choose_threads(&launch, &seed);
    return launch;
}

uint32_t ptx_launch_rank(const struct ptx_launch *launch, int thread)
{
    const int32_t *id = launch->threads[thread];
    return (uint32_t)(id[0] + launch->block[0] * (id[1] + launch->block[1] * id[2]));
}

static bool starts(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

/* Of a name that ends in .x, .y or .z. */
static int axis_of(const char *name)
{
    const char *dot = memchr(name, '.', strnlen(name, NAME_MAX_LEN));
    return dot && (dot[1] == 'y' || dot[1] == 'z') ? dot[1] - 'x' : 0;
}

uint32_t ptx_special_source(const char *name)
{
    if (starts(name, "%tid"))
        return (uint32_t)PTX_FROM_X << axis_of(name);
    if (starts(name, "%lane"))
        return PTX_FROM_LANE;
    if (starts(name, "%clock") || starts(name, "%globaltimer"))
        return PTX_FROM_OTHERS;
    return starts(name, "%warpid") ? PTX_FROM_WARP : 0;
}

static uint32_t lane_register(const char *name, uint32_t lane)
{
    if (!starts(name, "%lanemask_"))
        return lane;
    const char *relation = name + strlen("%lanemask_");
    uint32_t own = UINT32_C(1) << lane;
    uint32_t mask = memchr(relation, 'e', strnlen(relation, 2)) ? own : 0;
    if (relation[0] == 'l')
        return mask | (own - 1);
    return relation[0] == 'g' ? mask | ~(own | (own - 1)) : mask;
}

struct ptx_sample ptx_launch_special(const struct ptx_launch *launch, int thread, const char *name)
{
    int axis = axis_of(name);
    uint32_t source = ptx_special_source(name);
    uint32_t rank = ptx_launch_rank(launch, thread);
    if (source == PTX_FROM_LANE)
        return (struct ptx_sample){lane_register(name, rank % PTX_WARP_SIZE), source};
    if (source == PTX_FROM_WARP)
        return (struct ptx_sample){rank / PTX_WARP_SIZE, source | PTX_USES_WARP};
    if (source == PTX_FROM_OTHERS)
        return (struct ptx_sample){rank, source | PTX_DOUBT_OPERATION};
    if (source)
        return (struct ptx_sample){(uint64_t)launch->threads[thread][axis],
                                   launch->block[axis] > 1 ? source | PTX_USES_WARP : 0};
    if (starts(name, "%ntid"))
        return (struct ptx_sample){(uint64_t)launch->block[axis], PTX_USES_BLOCK_SIZE};

    /* Mostly the first block, which has work whatever the size of the problem. */
    uint64_t choice = ptx_launch_key(launch->seed, (uint64_t)axis);
    uint64_t index = choice % 4 ? 0 : choice >> 8 & 3;
    if (starts(name, "%ctaid"))
        return (struct ptx_sample){index, PTX_USES_BLOCK_INDEX};
    if (starts(name, "%nctaid"))
        return (struct ptx_sample){index + 1 + (choice >> 16 & 1), 0};
    return (struct ptx_sample){1, PTX_DOUBT_OPERATION};
}
