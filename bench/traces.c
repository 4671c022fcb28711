/* The bytes that a launch of each real recording takes in chunks, beside those in its file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "bench/bench.h"
#include "bench/corpus.h"
#include "bench/daemon.h"

enum {
    LAUNCHES_MIN = 1000,
    TARGET_BYTES = 5,
};

static int64_t unpacked_bytes(const char *path)
{
    static char block[1 << 16];
    gzFile file = gzopen(path, "r");
    int64_t bytes = 0;
    int len = -1;
    while (file && (len = gzread(file, block, sizeof(block))) > 0)
        bytes += len;
    if (len < 0)
        bench_fail("cannot read %s", path);
    gzclose(file);
    return bytes;
}

static void measure(const char *path, int64_t launches)
{
    int64_t launches_before = daemon_ask("status", "stored_launches");
    int64_t bytes_before = daemon_ask("status", "chunk_bytes");
    daemon_run(
        (const char *const[]){"kstatctl", "--socket-dir", DAEMON_SOCKET_DIR, "import", path, NULL});
    daemon_settle();
    bench_verify(path, daemon_ask("status", "stored_launches") - launches_before, launches);
    int64_t bytes = daemon_ask("status", "chunk_bytes") - bytes_before;

    char unit[64];
    snprintf(unit, sizeof(unit), "bytes a launch, beside %.0f",
             (double)unpacked_bytes(path) / (double)launches);
    bench_report_at_most(strrchr(path, '/') + 1, (double)bytes / (double)launches, unit,
                         TARGET_BYTES);
}

void bench_traces(const struct bench_options *options)
{
    glob_t files;
    (void)options;
    if (!corpus_list(&files)) {
        puts("  not measured: KSTAT_CORPUS is not set");
        return;
    }
    pid_t daemon = daemon_start();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        int64_t launches = corpus_count_launches(files.gl_pathv[i]);
        if (launches > LAUNCHES_MIN)
            measure(files.gl_pathv[i], launches);
    }
    daemon_stop(daemon);
    globfree(&files);
}
