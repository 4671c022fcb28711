/* A file of any format, read as `kstatctl import` reads it. The input is the file itself, so a
 * finding can be handed to kstatctl. Its hash picks the few that are also read in a slower way. */
#define ZLIB_CONST
#include <sqlite3.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/random.h"
#include "ctl/import/reading.h"
#include "tests/fuzz/fuzz.h"

struct outcome {
    int rc;
    uint64_t launches;
    uint64_t hash; /* of the launches, their shapes and their names */
};

/* libkstat must take every launch: a refusal would end an import with half of it stored. */
static void check_launch(const struct recording *recording, const struct recorded_process *process,
                         const struct spooled *spooled, uint64_t *hash)
{
    struct launch launch = spooled->launch;
    struct shape shape;
    struct buf name = {0};
    struct error error;

    launch.start_ns += recording->base_ns;
    assert_true(launch_is_valid(&launch));
    assert_true(launch.gpu <= process->gpu_count);
    assert_int_equal(spool_read_shape(recording->spool, spooled->shape, &shape, &name, &error), 0);
    assert_true(shape_is_valid(&shape));
    assert_true(name.len > 0 && strlen(buf_text(&name)) == name.len);

    *hash = XXH3_64bits_withSeed(&launch, sizeof(launch), *hash);
    *hash = XXH3_64bits_withSeed(&shape, sizeof(shape), *hash);
    *hash = XXH3_64bits_withSeed(name.data, name.len, *hash);
    buf_free(&name);
}

static void check_process(const struct recording *recording, const struct recorded_process *process,
                          struct outcome *outcome)
{
    struct spool_cursor cursor = spool_seek(recording->spool, process->number);
    const struct spooled *launches;
    struct error error;
    uint64_t seen = 0;
    int count;

    assert_true(process->pid >= UNKNOWN && process->rank >= UNKNOWN);
    for (size_t i = 0; i < process->gpu_count; i++)
        assert_true(process->gpus[i].index >= UNKNOWN &&
                    gpu_limits_are_valid(&process->gpus[i].limits));
    while ((count = spool_read(recording->spool, &cursor, &launches, &error)) > 0)
        for (int i = 0; i < count; i++, seen++)
            check_launch(recording, process, &launches[i], &outcome->hash);
    assert_int_equal(count, 0);
    assert_int_equal(seen, process->launches);
    outcome->launches += seen;
}

static struct outcome import(const void *data, size_t len, bool salvage)
{
    struct recording recording;
    struct error error = {0};
    struct reading reading = {.recording = &recording, .salvage = salvage, .error = &error};
    assert_true(gpu_model_find("gfx942", &reading.model)); /* for rocprofv3's occupancy */
    int fd = memfd_create("input", MFD_CLOEXEC);

    assert_int_equal(pwrite(fd, data, len, 0), len);
    assert_int_equal(recording_open(&recording, &error), 0);
    struct outcome outcome = {.rc = reading_run(&reading, fd, NULL)};
    if (outcome.rc < 0) {
        assert_int_not_equal(outcome.rc, -ENOMEM);
        assert_true(error.text[0]);
    } else {
        for (size_t i = 0; i < recording.processes.count; i++)
            check_process(&recording, dict_value(&recording.processes, i), &outcome);
        assert_int_equal(outcome.launches, recording.launches);
    }
    reading_free(&reading);
    recording_close(&recording);
    return outcome;
}

static void put_gzip(struct buf *out, const void *data, size_t len)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)len};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, len);
    stream.next_out = (Bytef *)buf_room(out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->len += stream.total_out;
    deflateEnd(&stream);
}

static void assert_same(struct outcome a, struct outcome b)
{
    assert_int_equal(a.rc, b.rc);
    assert_int_equal(a.launches, b.launches);
    assert_int_equal(a.hash, b.hash);
}

static void import_gzipped(const uint8_t *data, size_t len, struct outcome plain)
{
    struct buf file = {0};
    if (len >= 2 && data[0] == 0x1f && data[1] == 0x8b)
        return;
    put_gzip(&file, data, len);
    assert_same(import(file.data, file.len, true), plain);
    buf_free(&file);
}

/* Blank lines after the first put the end of the reader's first window somewhere in the rest. */
static void import_across_windows(const uint8_t *data, size_t len, uint64_t choice)
{
    const uint8_t *line_end = memchr(data, '\n', len);
    struct buf file = {0};
    if (!line_end || len > INPUT_HEAD_SIZE)
        return;

    size_t head = (size_t)(line_end - data);
    size_t blanks = INPUT_HEAD_SIZE - head - choice % (len - head);
    buf_put(&file, data, head);
    char *room = memset(buf_room(&file, blanks), ' ', blanks);
    for (size_t i = 0; i < blanks; i += 4096)
        room[i] = '\n';
    file.len += blanks;
    buf_put(&file, line_end, len - head);
    import(file.data, file.len, true);
    buf_free(&file);
}

void fuzz_one(const uint8_t *data, size_t len)
{
    uint64_t choice = XXH3_64bits(data, len);
    struct outcome salvaged = import(data, len, true);

    if (choice % 16 == 0) {
        struct outcome strict = import(data, len, false);
        if (strict.rc == 0)
            assert_same(strict, salvaged);
    } else if (choice % 16 == 1) {
        import_gzipped(data, len, salvaged);
    } else if (choice % 1024 == 2) {
        import_across_windows(data, len, choice / 1024);
    }
}

static bool is_in_number(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
}

/* Changes to bytes seldom give a number at the end of its range, so a third put one there. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t len_max, unsigned seed)
{
    /* clang-format off */
    static const char *const numbers[] = {
        "0", "-1", "-2", "2", "1.0000005", "1e-400", "1e400", "65536", "2147483647", "2147483648",
        "4294967296", "31622400000000001", "9223372036854775.807", "-9223372036854775.808",
        "9223372036854775806", "9223372036854775808", "18446744073709551616", "null", "",
    };
    /* clang-format on */
    uint64_t random = seed;
    const char *number = numbers[random_below(&random, ARRAY_LEN(numbers))];
    size_t number_len = strlen(number);
    size_t first = random_below(&random, 3) ? len : random_below(&random, (uint32_t)len);

    while (first < len && !is_in_number(data[first]))
        first++;
    if (first == len || len + number_len > len_max)
        return LLVMFuzzerMutate(data, len, len_max);

    size_t end = first;
    while (first > 0 && is_in_number(data[first - 1]))
        first--;
    while (end < len && is_in_number(data[end]))
        end++;
    memmove(data + first + number_len, data + end, len - end);
    memcpy(data + first, number, number_len); /* NOLINT(bugprone-not-null-terminated-result) */
    return len - (end - first) + number_len;
}

/* Small pages keep it within the size of an input. */
static void seed_nsys(void)
{
    static const char sql[] =
        "PRAGMA page_size = 512;"
        "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
        "INSERT INTO StringIds VALUES (1, 'tick');"
        "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 utcEpochNs;"
        "CREATE TABLE TARGET_INFO_GPU AS"
        " SELECT 3 id, 0 cuDevice, 9 computeMajor, 0 computeMinor, 32 threadsPerWarp;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 7 start, 9 end, 0 deviceId;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1 start, 5 end, 1 demangledName,"
        " 0 deviceId, 1 << 24 globalPid, 2 gridX, 1 gridY, 1 gridZ, 32 registersPerThread;";
    struct buf seed = {0};
    sqlite3_int64 size;
    sqlite3 *db;

    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    unsigned char *bytes = sqlite3_serialize(db, "main", &size, 0);
    assert_non_null(bytes);
    assert_int_equal(import(bytes, (size_t)size, false).launches, 2);
    buf_put(&seed, bytes, (size_t)size);
    fuzz_seed(&seed);
    sqlite3_free(bytes);
    sqlite3_close(db);
}

void fuzz_start(void)
{
    static const char csv[] = "kernel_name,stream,elapsed_ms\ntick,4,0.5\ntock,8,1.25\n";
    struct buf seed = {0};

    seed_nsys();
    put_gzip(&seed, csv, strlen(csv));
    fuzz_seed(&seed);

    /* UTF-16 in both orders, ending in a row whose name is a surrogate pair. */
    static const uint16_t last_row[] = {0xd83d, 0xde80, ',', '1', ',', '2', '\n'};
    for (int big = 0; big < 2; big++) {
        buf_puts(&seed, big ? "\xfe\xff" : "\xff\xfe");
        for (size_t i = 0; i < strlen(csv) + sizeof(last_row) / 2; i++) {
            uint16_t unit = i < strlen(csv) ? (uint8_t)csv[i] : last_row[i - strlen(csv)];
            buf_putc(&seed, (char)(big ? unit >> 8 : unit));
            buf_putc(&seed, (char)(big ? unit : unit >> 8));
        }
        fuzz_seed(&seed);
    }
}
