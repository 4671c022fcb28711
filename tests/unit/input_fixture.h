/* A real input over given bytes, for the tests of the readers. */
#ifndef TESTS_UNIT_INPUT_FIXTURE_H
#define TESTS_UNIT_INPUT_FIXTURE_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/buf.h"
#include "ctl/input/input.h"
#include "tests/unit/unit.h"

static inline void open_bytes(struct input *input, const void *bytes, size_t len)
{
    struct error error;
    int fd = memfd_create("input", MFD_CLOEXEC);

    assert_true(fd >= 0);
    assert_int_equal(pwrite(fd, bytes, len, 0), len);
    assert_int_equal(input_open(input, fd, NULL, &error), 0);
}

static inline void put_repeated(struct buf *out, const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buf_puts(out, text);
}

#endif
