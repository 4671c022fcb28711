/* The demangler with its real child, which is this program. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "demangler/demangler.h"
#include "tests/unit/unit.h"

struct fixture {
    struct demangler *demangler;
    struct buf name;
    struct buf out;
};

static int set_up(void **state)
{
    struct fixture *fixture = calloc(1, sizeof(*fixture));
    *state = fixture;
    return fixture ? demangler_open(environ, &fixture->demangler) : -1;
}

/* Fails if a child is left, alive or not. */
static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    demangler_close(fixture->demangler);
    buf_free(&fixture->name);
    buf_free(&fixture->out);
    free(fixture);
    return waitpid(-1, NULL, WNOHANG) < 0 ? 0 : -1;
}

static int run(struct fixture *fixture, const char *name)
{
    buf_clear(&fixture->out);
    return demangler_run(fixture->demangler, name, strlen(name), &fixture->out);
}

static void assert_demangles(struct fixture *fixture, const char *name, const char *expected)
{
    assert_int_equal(run(fixture, name), 0);
    assert_string_equal(buf_text(&fixture->out), expected);
}

static void assert_works(struct fixture *fixture)
{
    assert_demangles(fixture, "_Z5scalePfi", "scale(float*, int)");
}

static void kernel_names_are_demangled(void **state)
{
    assert_demangles(*state,
                     "_Z40ncclDevKernel_AllReduce_Sum_bf16_RING_LLP11ncclDevCommmP8ncclWork",
                     "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevComm*, unsigned long, "
                     "ncclWork*)");
    assert_demangles(*state,
                     "_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_11FillFunctorIfEESt5arr"
                     "ayIPcLm1EEEEviT0_T1_",
                     "void at::native::vectorized_elementwise_kernel<4, "
                     "at::native::FillFunctor<float>, std::array<char*, 1ul> >(int, "
                     "at::native::FillFunctor<float>, std::array<char*, 1ul>)");
    assert_demangles(*state, "_Z5scalePfi.kd", "scale(float*, int)");
}

static void other_names_are_refused(void **state)
{
    assert_false(demangler_wants("_Z1fv\0x", 7));
    assert_int_equal(run(*state, "i"), -EINVAL); /* which is the mangling of a type */
    assert_int_equal(run(*state, "ampere_sgemm_128x64_nn"), -EINVAL);
    assert_int_equal(run(*state, "_Z"), -EINVAL);
    assert_int_equal(run(*state, "_Z.kd"), -EINVAL);
    assert_int_equal(run(*state, "_Z99short"), -EINVAL);
    assert_works(*state);
}

static void the_result_is_valid_utf8(void **state)
{
    assert_demangles(*state, "_Z2f\xc3v", "f\\xc3()");
}

static void need_llvm_demangler(void)
{
    if (dlopen("libc++abi.so.1", RTLD_LAZY))
        return;
    print_message("# skipped: names above 1,024 bytes need libc++abi.so.1\n");
    skip();
}

static void a_name_of_seven_kilobytes_is_demangled(void **state)
{
    struct fixture *fixture = *state;
    need_llvm_demangler();

    struct buf expected = {0};
    buf_puts(&fixture->name, "_Z4gemmI");
    buf_puts(&expected, "void gemm<");
    for (int i = 1000; i < 1800; i++) {
        buf_printf(&fixture->name, "8Tile%d", i);
        buf_printf(&expected, "Tile%d, ", i);
    }
    buf_puts(&fixture->name, "fEvv");
    buf_puts(&expected, "float>()");
    assert_demangles(fixture, buf_text(&fixture->name), buf_text(&expected));
    buf_free(&expected);
}

/* Each parameter is a pair of the one before, so each doubles the text. */
static const char *doubling_name(struct buf *name, size_t doublings)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    buf_clear(name);
    buf_puts(name, "_Z1f4pairIiiE");
    for (size_t i = 0; i < doublings; i++)
        buf_printf(name, "S_IS%c_S%c_E", digits[i], digits[i]);
    return buf_text(name);
}

static void a_name_that_expands_is_stopped(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(run(fixture, doubling_name(&fixture->name, 8)), 0);
    assert_true(fixture->out.len > 4096);
    assert_int_equal(run(fixture, doubling_name(&fixture->name, 14)), -E2BIG);
    assert_int_equal(run(fixture, doubling_name(&fixture->name, 36)), -E2BIG);
    assert_int_equal(fixture->out.len, 0);
    assert_works(fixture);
}

static void limits_hold_whatever_the_caller_does_with_signals(void **state)
{
    struct fixture *fixture = *state;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    signal(SIGVTALRM, SIG_IGN);
    int status = run(fixture, doubling_name(&fixture->name, 36));
    signal(SIGVTALRM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    assert_int_equal(status, -E2BIG);
}

static void a_deeply_nested_name_is_stopped(void **state)
{
    struct fixture *fixture = *state;
    need_llvm_demangler();
    buf_puts(&fixture->name, "_Z1f");
    for (int i = 0; i < 65000; i++)
        buf_putc(&fixture->name, 'P');
    buf_putc(&fixture->name, 'i');
    assert_int_equal(run(fixture, buf_text(&fixture->name)), -E2BIG);
    assert_works(fixture);
}

/* The child tells no one its pid, but it is our only one. */
static pid_t find_child(void)
{
    char children[32] = "";
    FILE *file = fopen("/proc/thread-self/children", "r");
    if (!file) {
        print_message("# skipped: this kernel does not list a thread's children\n");
        skip();
        return 0;
    }
    assert_non_null(fgets(children, sizeof(children), file));
    fclose(file);
    pid_t child = (pid_t)strtol(children, NULL, 10);
    assert_true(child > 1);
    return child;
}

static void a_killed_child_costs_no_name(void **state)
{
    assert_works(*state);
    assert_int_equal(kill(find_child(), SIGKILL), 0);
    assert_works(*state);
}

static void a_child_kept_off_the_cpu_still_answers(void **state)
{
    assert_works(*state);
    pid_t child = find_child();
    assert_int_equal(kill(child, SIGSTOP), 0);
    pid_t waker = fork();
    if (waker == 0) {
        usleep(500 * 1000); /* five times what a name may take */
        _exit(kill(child, SIGCONT));
    }
    assert_works(*state);
    assert_int_equal(waitpid(waker, NULL, 0), waker);
    assert_int_equal(find_child(), child);
}

static void the_child_keeps_no_descriptor(void **state)
{
    int ends[2];
    char byte;
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    assert_works(*state);
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

static void the_child_ends_with_its_parent(void **state)
{
    int status = 0;
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0);
    pid_t parent = fork();
    if (parent == 0)
        _exit(run(*state, "_Z1fv") != 0);
    assert_int_equal(waitpid(parent, &status, 0), parent);
    assert_int_equal(status, 0);

    alarm(30);
    assert_true(wait(NULL) > 0);
    alarm(0);
}

#define DEMANGLER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], DEMANGLER_ARGUMENT) == 0)
        return demangler_serve();

    const struct CMUnitTest tests[] = {
        DEMANGLER_TEST(kernel_names_are_demangled),
        DEMANGLER_TEST(other_names_are_refused),
        DEMANGLER_TEST(the_result_is_valid_utf8),
        DEMANGLER_TEST(a_name_of_seven_kilobytes_is_demangled),
        DEMANGLER_TEST(a_name_that_expands_is_stopped),
        DEMANGLER_TEST(limits_hold_whatever_the_caller_does_with_signals),
        DEMANGLER_TEST(a_deeply_nested_name_is_stopped),
        DEMANGLER_TEST(a_killed_child_costs_no_name),
        DEMANGLER_TEST(a_child_kept_off_the_cpu_still_answers),
        DEMANGLER_TEST(the_child_keeps_no_descriptor),
        DEMANGLER_TEST(the_child_ends_with_its_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
