#include "ctl/output/kernel_name.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/text.h"
#include "ctl/output/cxx_name.h"
#include "ctl/output/terminal.h"

enum {
    DEPTH_MAX = 6,
    VAGUE_NAME_MAX = 8,  /* "kernel" and "step" say little without their namespace */
    LAUNCHER_WIDTH = 13, /* enough to tell launchers apart */
};

/* Kernels that only apply the operation among their template arguments, as do all those with
 * "elementwise_kernel" in their name. */
static const char *const launchers[] = {
    "Kernel", "Kernel2", "device_kernel", "multi_tensor_apply_kernel", "reduce_kernel",
};

/* Templates that hand an operation on. These are never shown. */
static const char *const forwarders[] = {
    "gpu_kernel_impl",
    "gpu_kernel_impl_nocast",
    "gpu_index_kernel",
    "func_wrapper_t",
};

/* These adapt one, and are shown where there is room. */
static const char *const adapters[] = {
    "AUnaryFunctor",
    "BUnaryFunctor",
    "BinaryFunctor",
    "ReduceOp",
    "BinaryOpListAlphaFunctor",
    "BinaryOpScalarFunctor",
    "BinaryOpScalarListFunctor",
    "PointwiseOpScalarFunctor",
    "PointwiseOpScalarListFunctor",
    "UnaryOpFunctor",
};

/* How operands are addressed, which says nothing of what is done to them. */
static const char *const plumbing[] = {
    "Array",
    "array",
    "LoadWithCast",
    "LoadWithoutCast",
    "OffsetCalculator",
    "StoreWithCast",
    "StoreWithoutCast",
    "TensorListMetadata",
    "TensorListScalarListMetadata",
    "TrivialOffsetCalculator",
};

/* Besides numbers and types of several words, these are never an operation. */
static const char *const scalars[] = {
    "true", "false", "bool",   "char",    "short", "int",
    "long", "float", "double", "complex", "Half",  "BFloat16",
};

static bool is_among(struct slice name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is(name, list[i]))
            return true;
    return false;
}

#define IS_AMONG(name, list) is_among(name, list, ARRAY_LEN(list))

static bool is_launcher(struct slice name)
{
    return slice_contains(name, "elementwise_kernel") || IS_AMONG(name, launchers);
}

static bool is_operation(struct slice name)
{
    return name.len && !strchr("-0123456789", name.at[0]) && !slice_contains(name, " ") &&
           !IS_AMONG(name, scalars) && !IS_AMONG(name, plumbing);
}

/* The last of the arguments that is an operation, if any is. */
static bool find_operation(struct slice arguments, struct cxx_name *found)
{
    bool any = false;
    while (arguments.len) {
        struct cxx_name argument = cxx_name_of(cxx_name_take_argument(&arguments));
        if (is_operation(argument.name)) {
            *found = argument;
            any = true;
        }
    }
    return any;
}

static struct cxx_name unwrapped(struct cxx_name type, bool past_adapters)
{
    for (int depth = 0; depth < DEPTH_MAX; depth++) {
        bool wraps =
            IS_AMONG(type.name, forwarders) || (past_adapters && IS_AMONG(type.name, adapters));
        if (!wraps || !find_operation(type.arguments, &type))
            break;
    }
    return type;
}

static void put_slice(struct buf *out, struct slice slice)
{
    buf_put(out, slice.at, slice.len);
}

/* Writes the name, and the type that a lambda works on where no template argument gives it. */
static void put_name(struct buf *out, const struct cxx_name *type)
{
    put_slice(out, type->name);
    if (type->lambda_type.len && !type->arguments.len) {
        buf_putc(out, '(');
        put_slice(out, cxx_name_of(type->lambda_type).name);
        buf_putc(out, ')');
    }
}

/* Writes "<...>", nested to `depth_max` lists. The lists that are still open are a stack. */
static void put_arguments(struct buf *out, struct slice arguments, size_t depth_max)
{
    struct {
        struct slice rest;
        bool begun;
    } lists[DEPTH_MAX] = {{arguments, false}};

    for (size_t depth = 1; depth > 0;) {
        if (lists[depth - 1].rest.len == 0) {
            buf_puts(out, lists[--depth].begun ? ">" : "");
            continue;
        }
        struct cxx_name type =
            unwrapped(cxx_name_of(cxx_name_take_argument(&lists[depth - 1].rest)), false);
        if (IS_AMONG(type.name, plumbing))
            continue;
        buf_puts(out, lists[depth - 1].begun ? ", " : "<");
        lists[depth - 1].begun = true;
        put_name(out, &type);
        if (depth < depth_max) {
            lists[depth].rest = type.arguments;
            lists[depth++].begun = false;
        }
    }
}

static void put_kernel(struct buf *out, const struct cxx_name *kernel)
{
    if (kernel->name.len <= VAGUE_NAME_MAX && kernel->scope.len &&
        !slice_is(kernel->scope, "native")) {
        put_slice(out, kernel->scope);
        buf_puts(out, "::");
    }
    put_slice(out, kernel->name);
}

/* Writes "<Operation<type>>", or with `typed` false only "<Operation>". */
static void put_operation(struct buf *out, struct cxx_name operation, bool typed)
{
    buf_putc(out, '<');
    if (typed)
        put_name(out, &operation);
    else
        put_slice(out, operation.name);
    if (typed && operation.arguments.len)
        put_arguments(out, cxx_name_take_argument(&operation.arguments), 1);
    buf_putc(out, '>');
}

/* The operation gets the room that it needs first, and the launcher's name what is left. */
static void put_launcher(struct buf *out, const char *head, struct cxx_name operation, size_t width,
                         struct buf *tail)
{
    size_t head_min = min_size(terminal_text_width(head), LAUNCHER_WIDTH);
    for (int typed = 1; typed >= 0; typed--) {
        buf_clear(tail);
        put_operation(tail, operation, typed);
        size_t tail_width = terminal_text_width(buf_text(tail));
        if (head_min + tail_width <= width) {
            terminal_put_start(out, head, width - tail_width);
            buf_puts(out, buf_text(tail));
            return;
        }
    }
    buf_clear(tail);
    put_slice(tail, operation.name);
    terminal_put_fitted(out, buf_text(tail), width);
}

static void put_shortened(struct buf *out, const struct cxx_name *kernel, const char *head,
                          size_t width, struct buf *tail)
{
    size_t head_width = terminal_text_width(head);
    struct cxx_name operation;
    bool applies = is_launcher(kernel->name) && find_operation(kernel->arguments, &operation);

    put_arguments(tail, kernel->arguments, DEPTH_MAX);
    if (head_width + terminal_text_width(buf_text(tail)) > width && applies) {
        put_launcher(out, head, unwrapped(operation, true), width, tail);
        return;
    }
    terminal_put_fitted(out, head, width);
    if (head_width + terminal_text_width(buf_text(tail)) <= width) {
        buf_puts(out, buf_text(tail));
    } else if (head_width + strlen("<...>") <= width) {
        terminal_put_start(out, buf_text(tail), width - head_width - 1);
        buf_putc(out, '>');
    }
}

static void put_short(struct buf *out, const char *name, size_t width)
{
    struct slice text = {name, strlen(name)};
    if (!cxx_name_is_valid(text)) {
        terminal_put_fitted(out, name, width);
        return;
    }
    struct cxx_name kernel = cxx_name_of_function(text);
    struct buf head = {0};
    struct buf tail = {0};
    put_kernel(&head, &kernel);
    put_shortened(out, &kernel, buf_text(&head), width, &tail);
    out->failed |= head.failed || tail.failed;
    buf_free(&head);
    buf_free(&tail);
}

void kernel_name_put_short(struct buf *out, const char *name, size_t width)
{
    struct buf printable = {0};
    text_put_printable(&printable, name, strlen(name));
    put_short(out, buf_text(&printable), width);
    out->failed |= printable.failed;
    buf_free(&printable);
}

/* Returns how many have claimed the label now: 1 if it was free, and 0 without memory. */
static json_int_t claim(struct kernel_labels *labels, struct buf *label)
{
    const char *text = buf_text(label);
    json_int_t claims = json_integer_value(json_object_get(labels->claims, text)) + 1;
    label->failed |= json_object_set_new_nocheck(labels->claims, text, json_integer(claims)) < 0;
    return label->failed ? 0 : claims;
}

static void make_label(struct kernel_labels *labels, struct buf *label, const char *name)
{
    put_short(label, name, labels->width);
    for (json_int_t number = claim(labels, label); number > 1; number++) {
        char mark[sizeof(" #-9223372036854775808")];
        size_t len = (size_t)snprintf(mark, sizeof(mark), " #%" JSON_INTEGER_FORMAT, number);
        buf_clear(label);
        put_short(label, name, labels->width - min_size(len, labels->width));
        buf_puts(label, mark);
        labels->numbered = true;
        if (claim(labels, label) <= 1)
            break;
    }
}

void kernel_labels_put(struct kernel_labels *labels, struct buf *out, const char *identity,
                       const char *name, size_t width)
{
    if (!labels->by_kernel || labels->width != width) {
        kernel_labels_free(labels);
        *labels = (struct kernel_labels){json_object(), json_object(), width, false};
    }
    const char *given = json_string_value(json_object_get(labels->by_kernel, identity));
    if (given) {
        buf_puts(out, given);
        return;
    }
    struct buf label = {0};
    make_label(labels, &label, name);
    const char *text = buf_text(&label);
    buf_puts(out, text);
    int rc = json_object_set_new_nocheck(labels->by_kernel, identity, json_string_nocheck(text));
    out->failed |= rc < 0 || label.failed;
    buf_free(&label);
}

void kernel_labels_free(struct kernel_labels *labels)
{
    json_decref(labels->by_kernel);
    json_decref(labels->claims);
    *labels = (struct kernel_labels){0};
}
