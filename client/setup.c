#include "client/setup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/array.h"
#include "base/parse.h"
#include "proto/environment.h"

/* The default holds 282,880 launches, which leaves 250,000 when 390 threads each sit on a nearly
 * empty block. An import waits for room, so it needs only enough to keep the sender busy. */
#define BUFFER_DEFAULT ((size_t)13 << 20)
#define BUFFER_IMPORT ((size_t)4 << 20)
#define BUFFER_MIN ((size_t)64 << 10)
#define BUFFER_MAX ((size_t)64 << 30)

static int32_t inherited_rank(void)
{
    static const char *const names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const char *text = environment_value(names[i]);
        uint64_t rank;
        if (text && parse_u64(text, &rank) == 0 && rank <= INT32_MAX)
            return (int32_t)rank;
    }
    return UNKNOWN;
}

static size_t inherited_buffer_bytes(void)
{
    const char *text = environment_value("KSTAT_BUFFER_SIZE");
    uint64_t bytes;
    return text && parse_size(text, &bytes) == 0 && bytes ? bytes : BUFFER_DEFAULT;
}

static bool write_path(struct sockaddr_un *address, const char *parent, const char *dir)
{
    int len = snprintf(address->sun_path, sizeof(address->sun_path), "%s%s%s/" INGEST_SOCKET_NAME,
                       parent, *parent ? "/" : "", dir);
    return len > 0 && (size_t)len < sizeof(address->sun_path);
}

/* A relative folder is made absolute if that fits, since the program may change directory. */
static int find_socket(struct sockaddr_un *address, const char *dir)
{
    if (!dir || !*dir)
        dir = environment_value("KSTAT_SOCKET_DIR");
    if (!dir)
        dir = DEFAULT_SOCKET_DIR;
    address->sun_family = AF_UNIX;

    char here[sizeof(address->sun_path)];
    if (*dir != '/' && getcwd(here, sizeof(here)) && write_path(address, here, dir))
        return 0;
    return write_path(address, "", dir) ? 0 : -ENAMETOOLONG;
}

static int describe_import(struct setup *setup, const struct kstat_import *import)
{
    if (import->size < sizeof(*import) || import->pid < UNKNOWN || import->graphs_since_ns < 0 ||
        import->graphs_until_ns < import->graphs_since_ns)
        return -EINVAL;
    setup->imported = true;
    memcpy(setup->import_id, import->id, sizeof(setup->import_id));
    setup->pid = import->pid;
    setup->command = label_of(import->command);
    setup->host = label_of(import->host);
    if (!setup->buffer_bytes)
        setup->buffer_bytes = BUFFER_IMPORT;
    return 0;
}

static void describe_self(struct setup *setup)
{
    setup->command = label_of(program_invocation_short_name);
    if (!setup->job.len) {
        setup->job = label_of(environment_job());
        setup->job_is_inherited = setup->job.len && !environment_value("KSTAT_JOB");
    }
    if (setup->rank == UNKNOWN)
        setup->rank = inherited_rank();
    if (!setup->buffer_bytes)
        setup->buffer_bytes = inherited_buffer_bytes();
}

int setup_read(struct setup *setup, const struct kstat_options *options)
{
    static const struct kstat_options defaults = KSTAT_OPTIONS_INIT;
    if (!options)
        options = &defaults;
    if (options->size < sizeof(*options) || options->rank < UNKNOWN)
        return -EINVAL;
    if (!options->import && environment_is_disabled()) {
        *setup = (struct setup){.off = true};
        return 0;
    }

    *setup = (struct setup){
        .buffer_bytes = options->buffer_bytes,
        .pid = UNKNOWN,
        .rank = options->rank,
        .source = label_of(options->source ? options->source : "api"),
        .job = label_of(options->job),
    };
    if (!options->import)
        describe_self(setup);
    else if (describe_import(setup, options->import) < 0)
        return -EINVAL;
    setup->buffer_bytes =
        setup->buffer_bytes < BUFFER_MIN ? BUFFER_MIN : min_size(setup->buffer_bytes, BUFFER_MAX);
    return find_socket(&setup->address, options->socket_dir);
}

struct wire_record setup_define_process(const struct setup *setup)
{
    struct wire_process process = {
        .imported = setup->imported,
        .job_is_inherited = setup->job_is_inherited,
        .pid = setup->pid,
        .rank = setup->rank,
        .source = label_text(&setup->source),
        .command = label_text(&setup->command),
        .job = label_text(&setup->job),
        .host = label_text(&setup->host),
    };
    return (struct wire_record){.type = WIRE_PROCESS, .process = process};
}
