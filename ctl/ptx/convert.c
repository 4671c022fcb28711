#include "ctl/ptx/convert.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/clock.h"
#include "ctl/locate.h"
#include "ctl/output/terminal.h"

#define DEFAULT_TIMEOUT_NS (10 * NS_PER_MINUTE)

enum {
    MESSAGES_SHOWN_MAX = 64 * 1024,
    OWN_ARGUMENTS_MAX = 10,
};

static int64_t timeout_of(const struct ptx_request *request)
{
    return request->timeout_ns ? request->timeout_ns : DEFAULT_TIMEOUT_NS;
}

static void show(const struct tool_file *messages)
{
    struct buf text = {0};
    if (messages->len)
        terminal_put_lines(&text, messages->data, min_size(messages->len, MESSAGES_SHOWN_MAX));
    if (text.len && text.data[text.len - 1] != '\n')
        buf_putc(&text, '\n');
    (void)fputs(buf_text(&text), stderr);
    buf_free(&text);
}

static bool holds(const struct tool_file *file, const char *words)
{
    return file->len && memmem(file->data, file->len, words, strlen(words));
}

/* nvcc puts its file's name, and the folder's, into commands for a shell, where $(...) would run.
 * So a path that is not plain is only ever seen by the preprocessor. */
static int name_source(const struct tool *tool, const char *path, char name[PATH_MAX],
                       struct error *error)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_+-./";
    char real[PATH_MAX];
    if (!locate_absolute(path, name) || !realpath(path, real))
        return error_set(error, -EIO, "cannot open: %s", strerror(errno));
    if (!name[strspn(name, plain)] && !real[strspn(real, plain)])
        return 0;
    if (strpbrk(name, "\"\r\n"))
        return error_set(error, -EINVAL,
                         "nvcc cannot be given a path with a quote or a line end in it: rename it");

    char line[PATH_MAX + sizeof("#include \"\"\n")];
    int len = snprintf(line, sizeof(line), "#include \"%s\"\n", name);
    tool_path(tool, "source.cu", name);
    return tool_write(tool, "source.cu", line, (size_t)len, error);
}

static bool names_architecture(const char *flag)
{
    flag += strspn(flag, "-");
    return strncmp(flag, "arch", strlen("arch")) == 0 ||
           strncmp(flag, "gpu-arch", strlen("gpu-arch")) == 0 ||
           strncmp(flag, "gencode", strlen("gencode")) == 0 ||
           strncmp(flag, "generate-code", strlen("generate-code")) == 0;
}

/* `flags` is cut into its words. */
static void fill_arguments(const char **argv, const struct ptx_request *request, char *flags)
{
    const struct gpu_arch *arch = request->analysis.arch;
    bool passes_arch = arch && arch->vendor == GPU_VENDOR_NVIDIA;
    while (*argv)
        argv++;
    for (char *place, *flag = strtok_r(flags, " \t\n", &place); flag;
         flag = strtok_r(NULL, " \t\n", &place)) {
        passes_arch &= !names_architecture(flag);
        *argv++ = flag;
    }
    if (passes_arch) {
        *argv++ = "-arch";
        *argv = request->target ? request->target : arch->name;
    }
}

/* Returns nvcc's exit status. */
static int compile(const struct tool *tool, const struct ptx_request *request, const char *path,
                   struct error *error)
{
    char source[PATH_MAX];
    char result[PATH_MAX];
    int rc = name_source(tool, path, source, error);
    if (rc < 0)
        return rc;
    tool_path(tool, "result.ptx", result);

    struct buf flags = {0};
    for (size_t i = 0; i < request->nvcc_flags.count; i++)
        buf_printf(&flags, "%s ", request->nvcc_flags.lists[i]);
    buf_putc(&flags, '\0');
    const char *own[] = {"nvcc", "-ptx", "-lineinfo", "-o", result, source};
    const char **argv = calloc(flags.len + OWN_ARGUMENTS_MAX, sizeof(*argv));
    if (argv && !flags.failed) {
        memcpy(argv, own, sizeof(own));
        fill_arguments(argv, request, flags.data);
        rc = tool_run(tool, argv, -1, timeout_of(request), error);
    } else {
        rc = error_set(error, -ENOMEM, "out of memory");
    }
    free(argv);
    buf_free(&flags);
    return rc;
}

int convert_source(const struct ptx_request *request, const char *path, struct tool_file *ptx,
                   struct error *error)
{
    struct tool tool;
    struct tool_file messages = {0};
    int rc = tool_open(&tool, error);
    if (rc < 0)
        return rc;
    rc = compile(&tool, request, path, error);
    if (rc == 0)
        rc = tool_read(&tool, "result.ptx", ptx, error);
    else if (rc > 0)
        (void)tool_read(&tool, TOOL_MESSAGES, &messages, error);
    tool_close(&tool);

    show(&messages);
    tool_file_free(&messages);
    if (rc == -ENOENT)
        return error_set(error, rc,
                         "CUDA source needs nvcc, which is not on the PATH: add the toolkit's bin "
                         "folder, or give the output of 'nvcc -ptx -lineinfo'");
    if (rc > 0)
        return error_set(error, -EINVAL, "nvcc could not compile it (--nvcc-flags passes flags)");
    return rc;
}

/* Returns cuobjdump's exit status. It never sees the file's own name. */
static int dump(const struct tool *tool, const struct ptx_request *request, int fd,
                const struct buf *content, struct error *error)
{
    char path[PATH_MAX] = "/dev/stdin";
    if (fd < 0) {
        tool_path(tool, "binary", path);
        int rc = tool_write(tool, "binary", content->data, content->len, error);
        if (rc < 0)
            return rc;
    }
    return tool_run(tool, (const char *[]){"cuobjdump", "-ptx", path, NULL}, fd,
                    timeout_of(request), error);
}

static int judge_dump(int status, const struct tool_file *ptx, const struct tool_file *messages,
                      struct error *error)
{
    if (holds(messages, "does not contain device code"))
        return error_set(error, -ENODATA, "it is a binary with no GPU code in it, so no PTX");
    if (status > 0) {
        show(messages);
        return error_set(error, -EINVAL, "cuobjdump could not read it");
    }
    if (!holds(ptx, "Fatbin ptx code:"))
        return error_set(error, -ENODATA,
                         "it holds no PTX, only machine code: build it with PTX too, as with "
                         "-gencode arch=compute_90,code=compute_90");
    return 0;
}

int convert_binary(const struct ptx_request *request, int fd, const struct buf *content,
                   struct tool_file *ptx, struct error *error)
{
    struct tool tool;
    struct tool_file messages = {0};
    int rc = tool_open(&tool, error);
    if (rc < 0)
        return rc;
    int status = dump(&tool, request, fd, content, error);
    rc = status < 0 ? status : tool_read(&tool, TOOL_MESSAGES, &messages, error);
    if (rc == 0)
        rc = tool_read(&tool, TOOL_OUTPUT, ptx, error);
    tool_close(&tool);

    if (rc == 0)
        rc = judge_dump(status, ptx, &messages, error);
    tool_file_free(&messages);
    if (rc == -ENOENT)
        return error_set(error, rc,
                         "it is a binary, not PTX, and reading one needs cuobjdump, which is not "
                         "on the PATH: it comes with the CUDA toolkit");
    return rc;
}
