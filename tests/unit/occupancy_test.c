/* Occupancy by values that can be worked out on paper. */
#include <string.h>

#include "base/array.h"
#include "daemon/store/theoretical.h"
#include "gpu/model.h"
#include "gpu/occupancy.h"
#include "tests/unit/unit.h"

static void architectures_are_found_with_or_without_a_suffix(void **state)
{
    (void)state;
    assert_string_equal(gpu_arch_find("sm_50")->name, "sm_50");
    assert_string_equal(gpu_arch_find("sm_90a")->name, "sm_90");
    assert_string_equal(gpu_arch_find("sm_100f")->name, "sm_100");
    assert_string_equal(gpu_arch_find("sm_121f")->name, "sm_121");

    const char *unknown[] = {NULL,     "",        "sm_",    "sm_9",   "sm_35", "sm_900",
                             "sm_90x", "sm_90af", "sm_75f", "sm_89a", "sm_90f"};
    for (size_t i = 0; i < ARRAY_LEN(unknown); i++)
        assert_null(gpu_arch_find(unknown[i]));
}

static void a_model_is_found_as_people_spell_it(void **state)
{
    static const struct {
        const char *typed;
        const char *arch;
        int32_t sm_count;
    } cases[] = {
        {"SM_90A", "sm_90", 0},
        {"sm90", "sm_90", 0},
        {"9.0", "sm_90", 0},
        {"12.0f", "sm_120", 0},
        {"compute_86", "sm_86", 0},
        {"100", "sm_100", 0},
        {"gfx942:sramecc+:xnack-", "gfx942", 0},
        {"Generic", "generic", 0},
        {"H100", "sm_90", 132},
        {"NVIDIA H100 PCIe", "sm_90", 114},
        {"a10", "sm_86", 72},
        {"a100", "sm_80", 108},
        {"NVIDIA GeForce RTX 4090", "sm_89", 128},
        {"AMD Instinct MI300X", "gfx942", 304},
    };
    const char *unknown[] = {
        NULL,
        "",
        "9",
        "9.",
        ".90",
        "1.00",
        "sm_35",
        "generica",
        "h1000",
        "nvidia",
        "rtx4080 super",
        "h100h100h100h100h100h100h100h100h100h100h100h100h100h100h100h100h100"};
    struct gpu_model model;

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_true(gpu_model_find(cases[i].typed, &model));
        assert_string_equal(model.arch->name, cases[i].arch);
        assert_int_equal(model.sm_count, cases[i].sm_count);
    }
    for (size_t i = 0; i < ARRAY_LEN(unknown); i++)
        assert_false(gpu_model_find(unknown[i], &model));
}

static void every_product_is_listed_and_has_an_architecture(void **state)
{
    char names[GPU_MODEL_NAMES_SIZE];
    struct gpu_model product;
    struct gpu_model found;

    (void)state;
    gpu_model_format_names(names);
    for (size_t i = 0; gpu_product_at(i, &product); i++) {
        assert_non_null(product.arch);
        assert_non_null(strstr(names, product.name));
        assert_true(gpu_model_find(product.name, &found));
        assert_string_equal(found.name, product.name);
    }
}

static void each_resource_limits_as_known(void **state)
{
    static const struct {
        const char *arch;
        struct occupancy_demand demand;
        int32_t blocks;
        int32_t warps;
        const char *limiters;
    } cases[] = {
        {"sm_80", {256, 16, 0, 0, 0}, 8, 64, "warps"},
        {"sm_80", {256, 32, 0, 0, 0}, 8, 64, "warps+registers"},
        {"sm_80", {256, 33, 0, 0, 0}, 6, 48, "registers"},
        {"sm_80", {32, 16, 0, 0, 0}, 32, 32, "blocks"},
        {"sm_86", {1024, 0, 0, 0, 0}, 1, 32, "warps"},
        /* A quarter of the registers holds 12 of these warps, so the SM holds 48 and not 51. */
        {"sm_80", {64, 40, 0, 0, 0}, 24, 48, "registers"},
        {"sm_60", {64, 40, 0, 0, 0}, 25, 50, "registers"},
        /* Four times 41 KiB would fit, but for the reserved KiB. */
        {"sm_80", {128, 16, 41 * 1024, 0, 0}, 3, 12, "shared_memory"},
        {"sm_100", {384, 168, 227 * 1024, 0, 0}, 1, 12, "registers+shared_memory"},
        {"sm_90", {128, 16, 0, 16, 0}, 4, 16, "barriers"},
        {"sm_89", {128, 16, 0, 16, 0}, 12, 48, "warps"},
        {"sm_120", {64, 40, 3072, 1, 0}, 24, 48, "warps+registers+blocks+barriers"},

        /* With 256 threads the blocks are the waves of a SIMD, which LLVM 22's llc prints. */
        {"gfx942", {256, 64, 0, 0, 100}, 8, 32, "warps+registers"},
        {"gfx942", {256, 65, 0, 0, 0}, 7, 28, "registers"},
        {"gfx942", {256, 169, 0, 0, 0}, 2, 8, "registers"},
        {"gfx942", {256, 512, 0, 0, 0}, 1, 4, "registers"},
        {"gfx942", {256, 8, 0, 0, 101}, 7, 28, "registers"},
        {"gfx942", {64, 8, 0, 0, 0}, 32, 32, "warps+blocks"},
        {"gfx942", {65, 8, 0, 0, 0}, 16, 32, "warps+blocks"},
        {"gfx942", {64, 8, 2049, 0, 0}, 25, 25, "shared_memory"},
        {"gfx942", {64, 8, 0, 0, 109}, 0, 0, "registers"},

        {"generic", {96, 40, 0, 0, 0}, 8, 24, "registers"},
        {"generic", {32, 8, 0, 0, 0}, 16, 16, "blocks"},
        {"generic", {32, 8, 16 * 1024, 0, 0}, 3, 3, "shared_memory"},

        {"sm_90", {1025, 16, 0, 0, 0}, 0, 0, "warps"},
        {"sm_90", {1024, 65, 0, 0, 0}, 0, 0, "registers"},
        {"sm_53", {1024, 33, 0, 0, 0}, 0, 0, "registers"},
        {"sm_61", {32, 16, 48 * 1024 + 1, 0, 0}, 0, 0, "shared_memory"},
        {"sm_90",
         {INT64_MAX, INT32_MAX, INT32_MAX, INT32_MAX, 0},
         0,
         0,
         "warps+registers+shared_memory+barriers"},
    };

    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        char limiters[OCCUPANCY_LIMITERS_SIZE];
        struct occupancy got = occupancy_compute(gpu_arch_find(cases[i].arch), &cases[i].demand);
        occupancy_format_limiters(&got, limiters);
        assert_string_equal(limiters, cases[i].limiters);
        assert_int_equal(got.blocks, cases[i].blocks);
        assert_int_equal(got.warps, cases[i].warps);
    }
}

static const struct shape supplied = {.block = {16, 8, 2}, .registers = 40, .occupancy = 0.125};

static struct track track_on(const char *arch, int32_t warp_size)
{
    return (struct track){.arch = gpu_arch_find(arch), .limits.warp_size = warp_size};
}

static void a_computed_value_replaces_the_supplied_one(void **state)
{
    (void)state;
    struct track track = track_on("sm_90", UNKNOWN);
    struct theoretical got = theoretical_of(&supplied, &track);
    assert_true(got.occupancy == 0.75);
    assert_string_equal(got.limiters, "registers");
}

static void assert_supplied_value_is_kept(struct shape shape, struct track track)
{
    struct theoretical got = theoretical_of(&shape, &track);
    assert_true(got.occupancy == shape.occupancy);
    assert_string_equal(got.limiters, "");
}

static void the_supplied_value_is_kept_where_none_can_be_computed(void **state)
{
    (void)state;
    assert_supplied_value_is_kept(supplied, track_on("gfx90a", 64));
    assert_supplied_value_is_kept(supplied, track_on("gfx942", 64));
    assert_supplied_value_is_kept(supplied, track_on("gfx942:xnack-", UNKNOWN));
    assert_supplied_value_is_kept(supplied, track_on("sm_90", 64));

    struct shape shapes[] = {supplied, supplied, supplied, supplied, supplied};
    shapes[0].registers = UNKNOWN;
    shapes[1].shared_bytes = UNKNOWN;
    shapes[2].block[0] = shapes[2].block[1] = shapes[2].block[2] = 0;
    shapes[3].block[0] = shapes[3].block[1] = shapes[3].block[2] = UINT32_MAX;
    shapes[4].shared_bytes = 1 << 20;
    shapes[4].occupancy = UNKNOWN;
    for (size_t i = 0; i < ARRAY_LEN(shapes); i++)
        assert_supplied_value_is_kept(shapes[i], track_on("sm_90", 32));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(architectures_are_found_with_or_without_a_suffix),
        cmocka_unit_test(a_model_is_found_as_people_spell_it),
        cmocka_unit_test(every_product_is_listed_and_has_an_architecture),
        cmocka_unit_test(each_resource_limits_as_known),
        cmocka_unit_test(a_computed_value_replaces_the_supplied_one),
        cmocka_unit_test(the_supplied_value_is_kept_where_none_can_be_computed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
