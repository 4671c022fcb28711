#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

void fuzz_seed(struct buf *seed)
{
    static unsigned written;
    const char *folder = getenv("KSTAT_FUZZ_SEEDS");
    char path[PATH_MAX];

    assert_int_equal(buf_status(seed), 0);
    if (folder) {
        snprintf(path, sizeof(path), "%s/generated-%u", folder, written++);
        FILE *file = fopen(path, "wb");
        assert_non_null(file);
        assert_int_equal(fwrite(seed->data, 1, seed->len, file), seed->len);
        assert_int_equal(fclose(file), 0);
    }
    buf_free(seed);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    fuzz_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    fuzz_one(data, len);
    return 0;
}
