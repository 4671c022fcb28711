#include "ctl/input/input.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "ctl/input/unicode.h"

enum {
    READ_SIZE = 128 * 1024, /* small enough to be parsed while it is still in the cache */
    WINDOW_SIZE = INPUT_HEAD_SIZE + 2 * READ_SIZE + INPUT_PADDING,
    COUNT_STRIDE = 128,
};

enum encoding {
    ENCODING_UNSEEN,
    ENCODING_UTF8,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG,
};

struct input_file {
    gzFile stream; /* zlib passes plain files through */
    int plain_fd;  /* if the content is all the bytes of a regular file; else -1 */
    uint64_t size; /* 0: not known */
    struct progress *progress;
    XXH3_state_t *hash;
    enum encoding encoding;
    uint32_t high_surrogate; /* that the last read ended with, or 0 */
    bool ended;
    int status;
    struct error error;
    uint8_t utf16[READ_SIZE];
    char window[WINDOW_SIZE];
};

static void note_end(struct input_file *file)
{
    int read_errno = errno;
    int code = Z_OK;
    const char *text = gzerror(file->stream, &code);
    const char *cause = strrchr(text, ':'); /* zlib names the descriptor first */
    int64_t offset = gzoffset(file->stream);

    file->ended = true;
    if (code == Z_BUF_ERROR)
        file->status =
            error_set(&file->error, -ENODATA, "the file ends early, inside its gzip data");
    else if (code == Z_ERRNO)
        file->status = error_set(&file->error, -EIO, "cannot read: %s", strerror(read_errno));
    else if (code != Z_OK)
        file->status =
            error_set(&file->error, -EIO, "the gzip data is corrupt%s", cause ? cause : "");
    if (file->status < 0 && offset > 0)
        error_format(&file->error, "%sbyte %" PRId64 ": %s", code == Z_BUF_ERROR ? "" : "before ",
                     offset, file->error.text);
}

/* Only the last read is short. */
static size_t read_bytes(struct input_file *file, void *out)
{
    int got = gzread(file->stream, out, READ_SIZE);
    if (got < READ_SIZE)
        note_end(file);
    if (file->progress && file->progress->enabled) {
        z_off_t done = file->size ? gzoffset(file->stream) : gztell(file->stream);
        progress_show(file->progress, "Reading", (uint64_t)done, file->size);
    }
    return got > 0 ? (size_t)got : 0;
}

/* Returns the size of the byte-order mark. UTF-16 without one shows in its zero bytes. */
static size_t detect_encoding(struct input_file *file, const char *head, size_t len)
{
    file->encoding = ENCODING_UTF8;
    if (len >= 3 && memcmp(head, "\xef\xbb\xbf", 3) == 0)
        return 3;
    if (len < 4)
        return 0;

    bool little = memcmp(head, "\xff\xfe", 2) == 0;
    bool big = memcmp(head, "\xfe\xff", 2) == 0;
    if (little || (head[0] && !head[1] && head[2] && !head[3]))
        file->encoding = ENCODING_UTF16_LITTLE;
    else if (big || (!head[0] && head[1] && !head[2] && head[3]))
        file->encoding = ENCODING_UTF16_BIG;
    return little || big ? 2 : 0;
}

/* Writes at most three bytes for every two, and three more. */
static size_t convert_utf16(struct input_file *file, const uint8_t *in, size_t len, char *out)
{
    size_t high_byte = file->encoding == ENCODING_UTF16_LITTLE;
    size_t size = 0;

    for (size_t i = 0; i + 1 < len; i += 2) {
        uint32_t unit = (uint32_t)in[i + high_byte] << 8 | in[i + 1 - high_byte];
        uint32_t high = file->high_surrogate;
        file->high_surrogate = utf16_is_high(unit) ? unit : 0;
        if (high && utf16_is_low(unit))
            unit = utf16_join(high, unit);
        else if (high)
            size += utf8_write(out + size, high);
        if (!file->high_surrogate)
            size += utf8_write(out + size, unit);
    }
    return size;
}

static size_t read_content(struct input_file *file, char *out)
{
    size_t len = read_bytes(file, out);
    if (file->encoding == ENCODING_UNSEEN) {
        size_t mark = detect_encoding(file, out, len);
        if (mark || file->encoding != ENCODING_UTF8 || !gzdirect(file->stream))
            file->plain_fd = -1;
        len -= mark;
        memmove(out, out + mark, len);
    }
    if (file->encoding != ENCODING_UTF8) {
        memcpy(file->utf16, out, len);
        len = convert_utf16(file, file->utf16, len, out);
    }
    XXH3_128bits_update(file->hash, out, len);
    return len;
}

/* The inner loop has a fixed length so that compilers vectorize it at -O2. */
static uint64_t count_line_ends(const char *text, size_t len)
{
    uint64_t count = 0;
    for (; len >= COUNT_STRIDE; text += COUNT_STRIDE, len -= COUNT_STRIDE) {
        uint8_t some = 0;
        for (size_t i = 0; i < COUNT_STRIDE; i++)
            some = (uint8_t)(some + (text[i] == '\n'));
        count += some;
    }
    for (size_t i = 0; i < len; i++)
        count += text[i] == '\n';
    return count;
}

/* How many lines and columns lie before `at`. */
static void measure(const struct input *input, uint64_t *lines, uint64_t *columns)
{
    size_t len = (size_t)(input->at - input->start);
    const char *line_end = memrchr(input->start, '\n', len);
    *lines = input->lines_before + count_line_ends(input->start, len);
    *columns = line_end ? (uint64_t)(input->at - line_end - 1) : input->columns_before + len;
}

size_t input_refill(struct input *input, size_t wanted)
{
    struct input_file *file = input->file;
    size_t left = (size_t)(input->end - input->at);

    assert(wanted <= INPUT_HEAD_SIZE);
    if (!file || file->ended)
        return left;
    measure(input, &input->lines_before, &input->columns_before);
    memmove(input->start, input->at, left);
    while (left < wanted && !file->ended)
        left += read_content(file, input->start + left);
    input->at = input->start;
    input->end = input->start + left;
    memset(input->end, 0, INPUT_PADDING);
    return left;
}

int input_open(struct input *input, int fd, struct progress *progress, struct error *error)
{
    struct input_file *file = calloc(1, sizeof(*file));
    XXH3_state_t *hash = XXH3_createState();
    gzFile stream = file && hash ? gzdopen(fd, "rb") : NULL;
    if (!stream) {
        XXH3_freeState(hash);
        free(file);
        close(fd);
        return error_set(error, -ENOMEM, "out of memory");
    }

    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        file->size = (uint64_t)status.st_size;
    file->plain_fd = file->size && lseek(fd, 0, SEEK_CUR) == 0 ? fd : -1;
    gzbuffer(stream, READ_SIZE / 2); /* zlib copies nothing for reads of twice its buffer */
    XXH3_128bits_reset(hash);
    file->stream = stream;
    file->hash = hash;
    file->progress = progress;
    *input = (struct input){
        .at = file->window, .end = file->window, .start = file->window, .file = file};
    input_need(input, INPUT_HEAD_SIZE);
    return 0;
}

void input_close(struct input *input)
{
    gzclose(input->file->stream);
    XXH3_freeState(input->file->hash);
    free(input->file);
    *input = (struct input){0};
}

int input_plain_file(const struct input *input, int64_t *size)
{
    *size = input->file->plain_fd < 0 ? 0 : (int64_t)input->file->size;
    return input->file->plain_fd;
}

struct input input_view(const struct input *input)
{
    struct input view = *input;
    view.file = NULL;
    return view;
}

void input_locate(const struct input *input, struct error *error)
{
    uint64_t lines;
    uint64_t columns;
    measure(input, &lines, &columns);
    error_format(error, "line %" PRIu64 ", column %" PRIu64 ": %s", lines + 1, columns + 1,
                 error->text);
}

int input_finish(struct input *input, uint8_t digest[DIGEST_SIZE], struct error *error)
{
    do
        input->at = input->end;
    while (input_need(input, 1));

    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(input->file->hash));
    memcpy(digest, hash.digest, DIGEST_SIZE);
    if (input_failed(input))
        *error = input->file->error;
    return input->file->status;
}

bool input_failed(const struct input *input)
{
    return input->file->status < 0;
}
