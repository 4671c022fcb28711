#include "base/array.h"
#include "base/random.h"
#include "ctl/output/kernel_name.h"
#include "ctl/output/terminal.h"
#include "tests/unit/unit.h"

#define MULTIPLY                                                                                   \
    "at::native::BinaryFunctor<float, float, float, at::native::detail::MulFunctor<float> >"
#define VECTORIZED                                                                                 \
    "void at::native::vectorized_elementwise_kernel<4, " MULTIPLY ", std::array<char*, 3ul> >"     \
    "(int, " MULTIPLY ", std::array<char*, 3ul>)"
#define COPY                                                                                       \
    "at::native::(anonymous namespace)::copy_kernel(at::TensorIteratorBase&)::{lambda()#2}::"      \
    "operator()() const::{lambda(c10::Half, long)#1}"

static void assert_short(const char *name, size_t width, const char *expected)
{
    struct buf out = {0};
    kernel_name_put_short(&out, name, width);
    assert_string_equal(buf_text(&out), expected);
    buf_free(&out);
}

static void return_type_parameters_and_namespaces_go(void **state)
{
    (void)state;
    assert_short("vector_add(float const*, float*)", 80, "vector_add");
    assert_short("void lib::(anonymous namespace)::softmax_forward<c10::Half, 8>(int)", 80,
                 "softmax_forward<Half, 8>");
    assert_short("void lib::<unnamed>::softmax_forward<c10::Half, (int)8>(T1)", 80,
                 "softmax_forward<Half, 8>");
    assert_short("std::enable_if<(((8)>(0)))&&ok<int>::value, void>::type lib::add_norm<8>(int)",
                 80, "lib::add_norm<8>");
    assert_short("std::enable_if<!(false), void>::type inner::gemvx::kernel<int, true>(int)", 80,
                 "gemvx::kernel<int, true>");
    assert_short("void quantize_rows<(lib::Mode)2, unsigned int>(int)", 80,
                 "quantize_rows<2, unsigned int>");
}

static void free_text_is_left_alone(void **state)
{
    (void)state;
    static const char *const names[] = {
        "ampere_sgemm_32x128_tn",
        "Memcpy HtoD (Pageable -> Device)",
        "my step (second try)",
        "a<b",
        "(x)",
        "void",
        "<script>alert(1)</script>",
        "=SUM(A1)+f(2)",
        "f(x)g(y)",
    };
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        assert_short(names[i], 80, names[i]);
}

static void a_launcher_keeps_its_operation_as_room_runs_out(void **state)
{
    (void)state;
    assert_short(VECTORIZED, 100,
                 "vectorized_elementwise_kernel<4, BinaryFunctor<float, float, float, "
                 "MulFunctor<float>>>");
    assert_short(VECTORIZED, 60, "vectorized_elementwise_kernel<MulFunctor<float>>");
    assert_short(VECTORIZED, 35, "vectorized_el...<MulFunctor<float>>");
    assert_short(VECTORIZED, 26, "vectorized_...<MulFunctor>");
    assert_short(VECTORIZED, 12, "MulFunctor");
}

static void a_lambda_goes_by_its_function_and_its_type(void **state)
{
    (void)state;
    assert_short("void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl<" COPY
                 ">(at::TensorIteratorBase&, " COPY " const&)::{lambda(int)#1}>(int)",
                 80, "elementwise_kernel<128, 2, copy_kernel(Half)>");
}

static void other_kernels_keep_their_own_name(void **state)
{
    (void)state;
    const char *name = "void flash::flash_fwd_kernel<flash::Traits<64, 128, 128>, false>(Params)";
    assert_short(name, 32, "flash_fwd_kernel<Traits<64, ...>");
    assert_short(name, 18, "flash_fwd_kernel");
    assert_short("sgemm_with_a_long_name_128x64_tn", 21, "sgemm_wit...128x64_tn");
}

static void wide_characters_take_two_columns_and_are_never_split(void **state)
{
    (void)state;
    assert_int_equal(terminal_text_width("行列積é"), 7);
    assert_short("行列積行列積", 12, "行列積行列積");
    assert_short("行列積行列積", 9, "行...積");
}

static void any_name_fits_any_width(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "<",          ">",
        "(",          ")",
        "{lambda(",   ")#1}",
        "::",         ", ",
        " ",          "void ",
        "x",          "積",
        "Kernel<",    "elementwise_kernel<",
        "ReduceOp<",  "gpu_kernel_impl<",
        ">(int)",     "Array",
        "operator()",
    };
    uint64_t seed = 1;
    struct buf name = {0};
    struct buf out = {0};
    for (int round = 0; round < 200000; round++) {
        buf_clear(&name);
        buf_clear(&out);
        for (uint64_t count = 1 + random_next(&seed) % 10; count > 0; count--)
            buf_puts(&name, pieces[random_next(&seed) % ARRAY_LEN(pieces)]);
        size_t width = 4 + random_next(&seed) % 50;
        kernel_name_put_short(&out, buf_text(&name), width);
        if (out.len == 0 || terminal_text_width(buf_text(&out)) > width)
            fail_msg("'%s' in %zu columns gave '%s'", buf_text(&name), width, buf_text(&out));
    }
    buf_free(&name);
    buf_free(&out);
}

static void deep_nesting_is_cut_off(void **state)
{
    (void)state;
    struct buf name = {0};
    for (int i = 0; i < 20000; i++)
        buf_puts(&name, "a<");
    for (int i = 0; i < 20000; i++)
        buf_putc(&name, '>');
    assert_short(buf_text(&name), 80, "a<a<a<a<a<a<a>>>>>>");
    buf_free(&name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(return_type_parameters_and_namespaces_go),
        cmocka_unit_test(free_text_is_left_alone),
        cmocka_unit_test(a_launcher_keeps_its_operation_as_room_runs_out),
        cmocka_unit_test(a_lambda_goes_by_its_function_and_its_type),
        cmocka_unit_test(other_kernels_keep_their_own_name),
        cmocka_unit_test(wide_characters_take_two_columns_and_are_never_split),
        cmocka_unit_test(any_name_fits_any_width),
        cmocka_unit_test(deep_nesting_is_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
