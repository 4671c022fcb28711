/* How long each release's records are. tests/unit/cupti_oracle_test.c checks the toolkit's row. */
#ifndef TESTS_STANDIN_CUPTI_RELEASES_H
#define TESTS_STANDIN_CUPTI_RELEASES_H

#include <stddef.h>
#include <stdint.h>

enum {
    RECORD_BYTES_MAX = 256
};

static const struct release {
    const char *name;
    uint32_t api_version;
    size_t kernel_bytes;
    size_t device_bytes;
    size_t graph_bytes;
} releases[] = {
    {"12.1", 18, 208, 176, 48},     {"12.2", 20, 208, 184, 48},     {"12.9", 28, 208, 184, 56},
    {"13.0", 130001, 216, 184, 56}, {"13.1", 130101, 224, 184, 56}, {"13.2", 130200, 224, 192, 56},
};

#endif
