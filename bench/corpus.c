#include "bench/corpus.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "bench/bench.h"
#include "bench/workload.h"
#include "ctl/import/reading.h"

static struct kstat_launch shapes[WORKLOAD_SHAPES];
static struct dict seen; /* each key is a shape and then its name */

static int by_size(const void *a, const void *b)
{
    const char *left = *(const char *const *)a;
    const char *right = *(const char *const *)b;
    int order = COMPARE(bench_file_bytes(left), bench_file_bytes(right));
    return order ? order : strcmp(left, right);
}

bool corpus_list(glob_t *files)
{
    const char *folder = getenv("KSTAT_CORPUS");
    if (!folder || !folder[0])
        return false;

    char pattern[PATH_MAX];
    snprintf(pattern, sizeof(pattern),
             "%s/{kineto/*.json.gz,kineto/*/*.json.gz,nsys/*.sqlite,rocprof/*.csv}", folder);
    if (glob(pattern, GLOB_BRACE, NULL, files) != 0)
        bench_fail("KSTAT_CORPUS is %s, which holds no recordings", folder);
    qsort(files->gl_pathv, files->gl_pathc, sizeof(*files->gl_pathv), by_size);
    return true;
}

static void take_shape(const struct shape *shape, const struct buf *name)
{
    struct buf key = {0};
    bool added;
    buf_put(&key, shape, sizeof(*shape));
    buf_put(&key, name->data, name->len);
    if (key.failed || !dict_add(&seen, key.data, key.len, &added))
        bench_fail("out of memory");
    buf_free(&key);
    if (!added)
        return;

    struct kstat_launch *launch = &shapes[seen.count - 1];
    *launch = (struct kstat_launch)KSTAT_LAUNCH_INIT;
    launch->name = dict_key(&seen, seen.count - 1, NULL) + sizeof(*shape);
    memcpy(launch->grid, shape->grid, sizeof(launch->grid));
    memcpy(launch->block, shape->block, sizeof(launch->block));
    launch->static_shared_bytes = shape->static_shared_bytes;
    launch->dynamic_shared_bytes = shape->dynamic_shared_bytes;
    launch->shared_bytes = shape->shared_bytes;
    launch->registers = shape->registers;
}

static int take_process(struct spool *spool, uint32_t process, struct error *error)
{
    struct spool_cursor cursor = spool_seek(spool, process);
    const struct spooled *launches;
    struct buf name = {0};
    int count = 0;
    int rc = 0;

    while (rc == 0 && (count = spool_read(spool, &cursor, &launches, error)) > 0) {
        for (int i = 0; rc == 0 && i < count && seen.count < WORKLOAD_SHAPES; i++) {
            struct shape read;
            rc = spool_read_shape(spool, launches[i].shape, &read, &name, error);

            /* Only what is passed on may tell two shapes apart. */
            read.local_bytes = UNKNOWN;
            read.occupancy = UNKNOWN;
            memset(read.cluster, 0, sizeof(read.cluster));
            if (rc == 0 && name.len < WORKLOAD_NAME_SIZE)
                take_shape(&read, &name);
        }
    }
    buf_free(&name);
    return rc < 0 ? rc : count;
}

static void read_file(const char *path, struct recording *recording)
{
    struct error error;
    struct reading reading = {.recording = recording, .path = path, .error = &error};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        bench_fail("%s: %s", path, strerror(errno));
    if (recording_open(recording, &error) < 0 || reading_run(&reading, fd, NULL) < 0)
        bench_fail("%s: %s", path, error.text);
    reading_free(&reading);
}

int64_t corpus_count_launches(const char *path)
{
    struct recording recording;
    read_file(path, &recording);
    int64_t launches = (int64_t)recording.launches;
    recording_close(&recording);
    return launches;
}

static void take_file(const char *path)
{
    struct recording recording;
    struct error error;
    read_file(path, &recording);
    for (uint32_t i = 0; i < recording.processes.count; i++)
        if (take_process(recording.spool, i, &error) < 0)
            bench_fail("%s: %s", path, error.text);
    recording_close(&recording);
}

/* As when a job's input is a little larger. */
static void take_wider(size_t index)
{
    const char *key = dict_key(&seen, index, NULL);
    struct buf name = {0};
    struct shape shape;
    memcpy(&shape, key, sizeof(shape));
    shape.grid[0] += shape.grid[0] != 0;
    buf_puts(&name, key + sizeof(shape));
    take_shape(&shape, &name);
    buf_free(&name);
}

bool corpus_lend_shapes(void)
{
    glob_t files;
    if (!corpus_list(&files))
        return false;
    for (size_t i = 0; i < files.gl_pathc && seen.count < WORKLOAD_SHAPES; i++)
        take_file(files.gl_pathv[i]);
    globfree(&files);
    for (size_t i = 0; i < seen.count && seen.count < WORKLOAD_SHAPES; i++)
        take_wider(i);
    if (seen.count < WORKLOAD_SHAPES)
        bench_fail("KSTAT_CORPUS has %zu shapes, and %d are needed", seen.count, WORKLOAD_SHAPES);
    workload_use_shapes(shapes);
    return true;
}
