#include "ctl/ptx/reading.h"

#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "ctl/input/folder.h"
#include "ctl/input/input.h"
#include "ctl/ptx/convert.h"
#include "ctl/ptx/reader.h"
#include "ctl/ptx/sections.h"

#define TOO_LARGE "it is larger than 512 MiB, which is the most that is read"

enum {
    TEXT_MAX = 512 << 20,
    MAGIC_SIZE = 8,
};

struct source {
    const char *name;
    int fd;
    bool came_upon; /* in a folder, with a name that does not promise PTX */
};

static bool ends_with(const char *name, const char *end)
{
    size_t len = strlen(name);
    return len >= strlen(end) && strcasecmp(name + len - strlen(end), end) == 0;
}

/* An ELF file, an archive or a fatbin. */
static bool is_binary(const char *head, size_t len)
{
    static const char *const magics[] = {"\177ELF", "!<arch>\n", "\x50\xed\x55\xba"};
    for (size_t i = 0; i < ARRAY_LEN(magics); i++)
        if (len >= strlen(magics[i]) && memcmp(head, magics[i], strlen(magics[i])) == 0)
            return true;
    return false;
}

static int fail_system(struct ptx_reader *reader, const char *name, int code)
{
    struct error error;
    error_format(&error, "cannot open: %s", strerror(code));
    return ptx_reader_fail(reader, name, 0, error.text);
}

/* `outcome` is that of convert.h. Frees `ptx`. */
static int take_converted(struct ptx_reader *reader, const struct source *source, int outcome,
                          struct tool_file *ptx, struct error *error)
{
    int rc = 0;
    if (outcome == 0) {
        rc = ptx_reader_take(reader, source->name, ptx->data, ptx->len);
    } else if (source->came_upon && outcome == -ENOENT) {
        error_format(error, "skipped, with others like it: %s", error->text);
        rc = ptx_reader_note(reader, source->name, error->text);
    } else if (!source->came_upon || outcome != -ENODATA) {
        rc = ptx_reader_fail(reader, source->name, 0, error->text);
    }
    tool_file_free(ptx);
    return rc;
}

static int take_binary(struct ptx_reader *reader, const struct source *source,
                       const struct buf *content)
{
    struct tool_file ptx = {0};
    struct error error;
    int rc = convert_binary(reader->request, content ? -1 : source->fd, content, &ptx, &error);
    return take_converted(reader, source, rc, &ptx, &error);
}

static int take_cuda(struct ptx_reader *reader, const struct source *source)
{
    struct tool_file ptx = {0};
    struct error error;
    int rc = convert_source(reader->request, source->name, &ptx, &error);
    return take_converted(reader, source, rc, &ptx, &error);
}

static int load(struct input *input, struct buf *content, struct error *error)
{
    for (size_t len; (len = input_need(input, 1)); input->at = input->end) {
        if (content->len + len > TEXT_MAX)
            return error_set(error, -EFBIG, TOO_LARGE);
        buf_put(content, input->at, len);
        if (content->failed)
            return error_set(error, -ENOMEM, "it does not fit in memory");
    }
    uint8_t digest[DIGEST_SIZE];
    return input_finish(input, digest, error);
}

static const char *why_not_ptx(const char *head, size_t len)
{
    if (!memchr(head, '\0', len) && memmem(head, len, "\033[", 2))
        return "it holds a terminal's colour codes: save it without them";
    return "it is not PTX, which starts with .version";
}

/* What is not PTX shows it in its first bytes, however much more of it there is. */
static int take_input(struct ptx_reader *reader, const struct source *source, struct input *input,
                      off_t size)
{
    size_t len = (size_t)(input->end - input->at);
    int32_t line;
    bool binary = is_binary(input->at, len);
    enum sections_start start = sections_start_of(input->at, len, &line);
    if (source->came_upon && start != SECTIONS_PTX)
        return 0;
    if (start == SECTIONS_OTHER && !binary && !input_failed(input))
        return ptx_reader_fail(reader, source->name, line, why_not_ptx(input->at, len));
    if (size > TEXT_MAX)
        return ptx_reader_fail(reader, source->name, 0, TOO_LARGE);

    struct buf content = {0};
    struct error error;
    int64_t before = reader->modules + reader->failures;
    int rc = load(input, &content, &error);
    if (rc < 0)
        rc = ptx_reader_fail(reader, source->name, 0, error.text);
    else if (binary)
        rc = take_binary(reader, source, &content);
    else
        rc = ptx_reader_take(reader, source->name, buf_text(&content), content.len);
    buf_free(&content);
    if (rc == 0 && !source->came_upon && reader->modules + reader->failures == before)
        rc = ptx_reader_fail(reader, source->name, 0, "it is cuobjdump's output, but holds no PTX");
    return rc;
}

static int take_source(struct ptx_reader *reader, const struct source *source)
{
    struct stat status;
    char magic[MAGIC_SIZE];
    off_t size = fstat(source->fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    if (size && pread(source->fd, magic, sizeof(magic), 0) == MAGIC_SIZE &&
        is_binary(magic, sizeof(magic)))
        return take_binary(reader, source, NULL);

    struct input input;
    struct error error;
    int fd = fcntl(source->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return fail_system(reader, source->name, errno);
    int rc = input_open(&input, fd, NULL, &error);
    if (rc < 0)
        return rc;
    rc = take_input(reader, source, &input, size);
    input_close(&input);
    return rc;
}

static int take_file(struct ptx_reader *reader, const char *path, bool came_upon)
{
    struct source source = {path, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), came_upon};
    if (source.fd < 0)
        return fail_system(reader, path, errno);
    int rc = ends_with(path, ".cu") ? take_cuda(reader, &source) : take_source(reader, &source);
    (void)close(source.fd);
    return rc;
}

/* Whether x.ptx lies beside x.cu or x.o, which would only say the same again. */
static bool has_ptx_beside(const char *path)
{
    char other[PATH_MAX];
    const char *dot = strrchr(path, '.');
    if (!ends_with(path, ".cu") && !ends_with(path, ".o") && !ends_with(path, ".fatbin"))
        return false;
    int len = snprintf(other, sizeof(other), "%.*s.ptx", (int)(dot - path), path);
    return len < (int)sizeof(other) && access(other, F_OK) == 0;
}

/* A library usually has three names. */
static bool was_seen(struct ptx_reader *reader, const char *path)
{
    struct stat status;
    bool is_new = true;
    if (stat(path, &status) < 0)
        return false;
    uint64_t identity[] = {status.st_dev, status.st_ino};
    return dict_add(&reader->seen, identity, sizeof(identity), &is_new) && !is_new;
}

static int take_from_folder(void *context, const char *path, int problem)
{
    struct ptx_reader *reader = context;
    bool promised = ends_with(path, ".ptx") || ends_with(path, ".ptx.gz");
    if (problem == 0)
        return has_ptx_beside(path) || was_seen(reader, path) ? 0
                                                              : take_file(reader, path, !promised);
    if (problem == -ENOMSG || (problem == -ENOENT && !promised))
        return 0;
    return fail_system(reader, path, -problem);
}

static int take_path(struct ptx_reader *reader, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return take_source(reader, &(struct source){"standard input", STDIN_FILENO, false});
    if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return take_file(reader, path, false);

    int64_t before = reader->modules + reader->failures;
    int rc = folder_walk(path, take_from_folder, reader);
    dict_free(&reader->seen);
    if (rc == 0 && reader->modules + reader->failures == before)
        rc = ptx_reader_fail(reader, path, 0, "there is no PTX in this folder");
    return rc;
}

int ptx_read(const struct ptx_request *request, const char *const *paths, size_t count,
             const struct ptx_visitor *visitor, struct error *error)
{
    struct ptx_reader reader = {
        .request = request,
        .visitor = visitor,
        .notes = DICT_OF(bool),
        .seen = DICT_OF(bool),
        .no_ptxas = request->no_ptxas,
    };
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = take_path(&reader, paths[i]);
    ptx_reader_free(&reader);
    return rc < 0 ? error_set(error, rc, "out of memory") : reader.failures;
}
