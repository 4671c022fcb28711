/* A window that slides over the content of a file: after gzip, as UTF-8, without a byte-order mark.
 *
 * Readers move `at` themselves. A failure to read looks like the end of the content, and
 * input_finish() tells the two apart. */
#ifndef CTL_INPUT_INPUT_H
#define CTL_INPUT_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "ctl/output/progress.h"

enum {
    INPUT_HEAD_SIZE = 1 << 20, /* the most that can be asked to be in view at once */
    INPUT_PADDING = 16,        /* zero bytes after `end`, so that a scan needs no other bound */
    DIGEST_SIZE = 16,
};

struct input {
    char *at;
    char *end;
    struct input_file *file; /* NULL: there is only what is in view */
    char *start;             /* of the window */
    uint64_t lines_before;   /* line ends that have left the window */
    uint64_t columns_before; /* bytes that have left it since the last of those */
};

/* Takes ownership of `fd`, also on failure. Leaves the head of the content in view. */
int input_open(struct input *input, int fd, struct progress *progress, struct error *error);
void input_close(struct input *input);

/* For a format that cannot be read in order: the descriptor and size of the file, if that is a
 * regular one whose bytes are the content. Otherwise -1. */
int input_plain_file(const struct input *input, int64_t *size);

/* A second reader of what is in view, with no file behind it. It needs no closing. */
struct input input_view(const struct input *input);

/* The slow half of input_need(). */
size_t input_refill(struct input *input, size_t wanted);

/* Brings `wanted` bytes into view, or all that are left, and returns how many are in view.
 * Pointers into the window do not survive it. */
static inline size_t input_need(struct input *input, size_t wanted)
{
    size_t left = (size_t)(input->end - input->at);
    return left >= wanted ? left : input_refill(input, wanted);
}

/* Puts "line 3, column 17: " before the text, for the byte at `at`. */
void input_locate(const struct input *input, struct error *error);

/* Reads what is left, and gives a hash of the whole content. Returns 0, -ENODATA (the gzip stream
 * is cut off, but what came out of it is sound) or -EIO (nothing that was read can be trusted). */
int input_finish(struct input *input, uint8_t digest[DIGEST_SIZE], struct error *error);

/* Whether reading has failed so far. */
bool input_failed(const struct input *input);

#endif
