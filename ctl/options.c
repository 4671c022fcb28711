#include "ctl/options.h"

#include <stdio.h>

#include "base/parse_time.h"
#include "ctl/nodes/options.h"
#include "ctl/output/destination.h"
#include "proto/sql.h"

#define AT(member) offsetof(struct options, member)

const struct option option_table[] = {
    {"by", "kernel|shape", OPTIONS_KERNELS, 0, option_set_text, AT(by),
     "A row for each kernel (the default), or for each way that it was launched"},
    {"sort", "total|launches|mean|min|max|p50|p95|p99|occupancy|achieved|name",
     OPTIONS_KERNELS | OPTIONS_TOP, 0, option_set_text, AT(sort),
     "Largest first, except names and occupancies. Default: total"},

    {"interval", "DURATION", OPTIONS_TOP, 0, option_set_duration, AT(interval_ns),
     "From one update to the next, if the daemon answers quickly. Default: 1s"},
    {"once", NULL, OPTIONS_TOP, 0, option_set_flag, AT(once), "Print once, also on a terminal"},

    {"step", "DURATION", OPTIONS_HISTORY, 0, option_set_duration, AT(step_ns),
     "The length of a bucket: 500us, 10s, 1h. Default: a round one that fits the terminal"},

    {"against-job", "JOB", OPTIONS_DIFF, 0, option_set_text, AT(diff.against.job),
     "The baseline's job. All of it is taken if it did not run in the window"},
    {"against-since", "TIME", OPTIONS_DIFF, 0, option_set_time, AT(diff.against.since_ns),
     "The start of the baseline. With one end given, it is as long as the run's window"},
    {"against-until", "TIME", OPTIONS_DIFF, 0, option_set_time, AT(diff.against.until_ns),
     "The end of the baseline, and the start of a run that has none"},
    {"against-rank", "N", OPTIONS_DIFF, 0, option_set_id, AT(diff.against.rank),
     "The baseline's rank"},
    {"against-gpu", "GPU", OPTIONS_DIFF, 0, option_set_text, AT(diff.against.gpu),
     "The baseline's GPU"},
    {"against-pid", "N", OPTIONS_DIFF, 0, option_set_id, AT(diff.against.pid),
     "The baseline's process"},
    {"fail-over", "PERCENT", OPTIONS_DIFF, 0, diff_request_set_percent, AT(diff.fail_over),
     "Exit with status 1 if significant changes add more than that to kernel time, or to a launch "
     "of any kernel that has 1% of it"},

    {"by", "process|kernel", OPTIONS_LAST, 0, option_set_text, AT(by),
     "Only the table of processes, or only that of their last kernels"},
    {"count", "N", OPTIONS_LAST, 'n', option_set_depth, AT(last_depth),
     "Kernels for each stream, up to 100. Default: 3"},

    {"by", "gpu|length|gap", OPTIONS_GAPS, 0, option_set_text, AT(by),
     "Only the table of GPUs, that of lengths, or that of the longest gaps"},

    {"format", "chrome|json|csv", OPTIONS_EXPORT, 0, option_set_text, AT(export_format),
     "Default: csv for a file named *.csv, otherwise chrome"},
    {"output", "FILE", OPTIONS_EXPORT, 'o', option_set_text, AT(export_path),
     "Compressed if it is named *.gz. Default: standard output"},
    {"split", "rank", OPTIONS_EXPORT, 0, option_set_text, AT(split),
     "A file for each rank, named after FILE, or inside it if it is a folder"},
    {"limit", "N", OPTIONS_EXPORT, 0, option_set_limit, AT(output.limit),
     "Only the first N launches of each file"},

    {"output", "FILE", OPTIONS_REPORT, 'o', option_set_text, AT(report_path),
     "The HTML page. Compressed if it is named *.gz"},

    {"job", "JOB", OPTIONS_IMPORT, 0, option_set_text, AT(filter.job),
     "The job to file the launches under"},
    {"rank", "N", OPTIONS_IMPORT, 0, option_set_id, AT(filter.rank),
     "The rank to file the launches under"},
    {"arch", "ARCH", OPTIONS_IMPORT, 0, option_set_model, AT(import_model),
     "For GPUs that the file does not name: sm_90, gfx942, or a product such as h100"},
    {"number-ranks", NULL, OPTIONS_IMPORT, 0, option_set_flag, AT(number_ranks),
     "Give each process a rank of its own, by file and then by pid, from 0 or from --rank"},
    {"salvage", NULL, OPTIONS_IMPORT, 0, option_set_flag, AT(salvage),
     "Keep the whole launches of a cut-off or damaged file"},

    {"arch", "ARCH", OPTIONS_OCCUPANCY, 0, occupancy_request_set_model, AT(occupancy.model),
     "sm_50 to sm_121, gfx942, generic, or a product such as h100, rtx4090 or mi300x"},
    {"arch-file", "FILE", OPTIONS_OCCUPANCY, 0, option_set_text, AT(occupancy.arch_file),
     "The limits of any other device"},
    {"sms", "N", OPTIONS_OCCUPANCY, 0, occupancy_request_set_sm_count, AT(occupancy.sm_count),
     "The number of SMs, if the GPU does not give it"},
    {"block", "XxYxZ", OPTIONS_OCCUPANCY, 0, occupancy_request_set_dimensions, AT(occupancy.block),
     "Threads in a block: 256 or 16x16. Default: the best block size"},
    {"grid", "XxYxZ", OPTIONS_OCCUPANCY, 0, occupancy_request_set_dimensions, AT(occupancy.grid),
     "Blocks in the grid, for the waves and the tail"},
    {"regs", "N", OPTIONS_OCCUPANCY, 0, option_set_id, AT(occupancy.registers),
     "Registers of a thread. For AMD: VGPRs rounded up to 4, plus AGPRs"},
    {"sgprs", "N", OPTIONS_OCCUPANCY, 0, option_set_id, AT(occupancy.scalar_registers),
     "Scalar registers of a wave, for AMD"},
    {"smem", "SIZE", OPTIONS_OCCUPANCY, 0, occupancy_request_set_bytes,
     AT(occupancy.static_shared_bytes), "Static shared memory of a block: 4096 or 48K. Default: 0"},
    {"dynamic-smem", "SIZE", OPTIONS_OCCUPANCY, 0, occupancy_request_set_bytes,
     AT(occupancy.dynamic_shared_bytes), "Dynamic shared memory of a block. Default: 0"},
    {"barriers", "N", OPTIONS_OCCUPANCY, 0, occupancy_request_set_barriers, AT(occupancy.barriers),
     "Barriers that a block uses. Default: 1"},
    {"sweep", "block|regs|smem", OPTIONS_OCCUPANCY, 0, option_set_text, AT(occupancy.sweep),
     "Draw occupancy over every value of one of them"},

    {"replace", NULL, OPTIONS_BACKUP, 0, option_set_flag, AT(replace), "Replace FILE if it exists"},

    {"job", "JOB", OPTIONS_TARGET, 0, option_set_text, AT(filter.job),
     "One job, also its later processes"},
    {"rank", "N", OPTIONS_TARGET, 0, option_set_id, AT(filter.rank), "One rank"},
    {"pid", "N", OPTIONS_TARGET, 0, option_set_id, AT(filter.pid), "One running process"},
    {"user", "USER", OPTIONS_TARGET, 0, option_set_user, AT(filter.uid),
     "One user, by name or uid"},

    {"job", "JOB", OPTIONS_RUN, 0, option_set_text, AT(filter.job),
     "The job to file the launches under. Default: $KSTAT_JOB, the scheduler's, or a new name"},
    {"graphs", "kernels|whole", OPTIONS_RUN, 0, option_set_text, AT(graphs),
     "Record each kernel of a CUDA graph (the default), or each replay as one launch"},
    {"duty", "ON/PERIOD", OPTIONS_RUN, 0, option_set_duty, AT(duty),
     "Record only part of the time: 10s/60s is 10 seconds in every 60"},

    {"job", "JOB", OPTIONS_PURGE, 0, option_set_text, AT(filter.job), "One job"},
    {"user", "USER", OPTIONS_PURGE, 0, option_set_user, AT(filter.uid), "One user, by name or uid"},
    {"rank", "N", OPTIONS_PURGE, 0, option_set_id, AT(filter.rank), "One rank"},
    {"pid", "N", OPTIONS_PURGE, 0, option_set_id, AT(filter.pid), "One process id"},
    {"since", "TIME", OPTIONS_PURGE, 0, option_set_time, AT(filter.since_ns),
     "Only launches that start at or after TIME"},
    {"until", "TIME", OPTIONS_PURGE, 0, option_set_time, AT(filter.until_ns),
     "Only launches that start before TIME"},
    {"yes", NULL, OPTIONS_PURGE, 'y', option_set_flag, AT(yes), "Do not ask"},

    {"ptx", "PATH", OPTIONS_ADVISE, 0, option_add_path, AT(ptx_paths),
     "Add the findings in the code of kernels that ran: PTX, a folder, a .cu file or a binary. It "
     "may be repeated"},

    {"arch", "ARCH", OPTIONS_PTX, 0, ptx_request_set_arch, AT(ptx),
     "The GPU to judge and compile for: sm_90a, h100. Default: each module's .target"},
    {"block", "XxYxZ", OPTIONS_PTX, 0, ptx_request_set_block, AT(ptx.analysis.block),
     "Threads in a block, for kernels that have no .reqntid: 256 or 16x16"},
    {"dynamic-smem", "SIZE", OPTIONS_PTX, 0, occupancy_request_set_bytes,
     AT(ptx.analysis.dynamic_shared_bytes), "The dynamic shared memory that a launch asks for"},
    {"kernel", "TEXT", OPTIONS_PTX, 0, option_set_text, AT(ptx.kernel),
     "Functions with TEXT in their raw or demangled name"},
    {"fail-on", "info|warning|critical", OPTIONS_PTX, 0, option_set_text, AT(fail_on),
     "Exit with status 1 if a finding is at least that severe"},
    {"nvcc-flags", "FLAGS", OPTIONS_PTX | OPTIONS_ADVISE, 0, ptx_request_add_flags,
     AT(ptx.nvcc_flags), "For compiling .cu files, with spaces between them. May be repeated"},
    {"no-ptxas", NULL, OPTIONS_PTX, 0, option_set_flag, AT(ptx.no_ptxas),
     "Do not run ptxas, and go without physical registers, spills and occupancy"},
    {"timeout", "DURATION", OPTIONS_PTX, 0, option_set_duration, AT(ptx.timeout_ns),
     "For one run of a tool. Default: 30s for ptxas, 10m for nvcc and cuobjdump"},

    {"time-limit", "DURATION", OPTIONS_SQL, 0, option_set_duration, AT(time_limit_ns),
     "How long the statement may run. Default: 30s, and at most 5m"},

    {"since", "TIME", OPTIONS_FILTER, 0, option_set_time, AT(filter.since_ns),
     "Launches that start at or after TIME: 15m, '2h ago', 03:12, ISO 8601 or @EPOCH_SECONDS"},
    {"until", "TIME", OPTIONS_FILTER, 0, option_set_time, AT(filter.until_ns),
     "Launches that start before TIME"},
    {"window", "1m|5m|15m|all", OPTIONS_FILTER, 0, option_set_text, AT(window),
     "The last minutes by the daemon's clock, in place of --since and --until"},
    {"job", "JOB", OPTIONS_FILTER, 0, option_set_text, AT(filter.job), "One job"},
    {"rank", "N", OPTIONS_FILTER, 0, option_set_id, AT(filter.rank), "One rank"},
    {"pid", "N", OPTIONS_FILTER, 0, option_set_id, AT(filter.pid), "One process id"},
    {"user", "USER", OPTIONS_FILTER, 0, option_set_user, AT(filter.uid),
     "One user, by name or uid"},
    {"gpu", "GPU", OPTIONS_FILTER, 0, option_set_text, AT(filter.gpu),
     "An index, the start of a UUID or a part of the GPU's name"},
    {"kernel", "TEXT", OPTIONS_FILTER, 0, option_set_text, AT(filter.kernel),
     "Kernels with TEXT in their raw or demangled name"},

    {"format", "table|json|csv", OPTIONS_TABLE, 0, option_set_format, AT(output.format),
     "Default: table"},
    {"limit", "N", OPTIONS_TABLE, 0, option_set_limit, AT(output.limit),
     "At most N rows, or 'all'. Default: 20 in a table, all in JSON and CSV"},
    {"full", NULL, OPTIONS_TABLE, 0, option_set_flag, AT(output.full),
     "Whole names and every column, however wide the table gets"},

    {"socket-dir", "DIR", OPTIONS_SERVICE | OPTIONS_DAEMON | OPTIONS_UNSERVED, 0, option_set_text,
     AT(service.socket_dir),
     "Where kstatd listens. Default: $KSTAT_SOCKET_DIR, then " DEFAULT_SOCKET_DIR},
    {"db", "FILE", OPTIONS_SERVICE | OPTIONS_UNSERVED, 0, option_set_text, AT(service.db),
     "Work on a database file, with no service running"},
    {"timeout", "DURATION", OPTIONS_SERVICE | OPTIONS_DAEMON, 0, option_set_duration,
     AT(service.timeout_ns),
     "How long a daemon that is alive may work on one reply. Default: 10m, and 30s with --nodes"},

    {"nodes", "LIST", OPTIONS_NODES, 0, nodes_option_add, AT(service.nodes),
     "Ask these machines and merge their answers: host[:port],... with ranges such as "
     "gpu[001-064], or @FILE"},
    {"tls-cert", "FILE", OPTIONS_NODES, 0, option_set_text, AT(service.tls.cert),
     "Your certificate, for --nodes. Default: $KSTAT_TLS_CERT"},
    {"tls-key", "FILE", OPTIONS_NODES, 0, option_set_text, AT(service.tls.key),
     "Its key. Default: $KSTAT_TLS_KEY"},
    {"tls-ca", "FILE", OPTIONS_NODES, 0, option_set_text, AT(service.tls.ca),
     "The CA of the nodes' certificates. Default: $KSTAT_TLS_CA"},

    {"help", NULL, OPTIONS_GENERAL, 'h', option_set_flag, AT(help), "Show help"},
    {"version", NULL, OPTIONS_GENERAL, 'V', option_set_flag, AT(version), "Show the version"},
    {0},
};

struct options options_default(int64_t now_ns)
{
    return (struct options){
        .now_ns = now_ns,
        .output = {.stream = stdout, .notes = stderr},
        .filter = FILTER_ALL,
        .diff = DIFF_REQUEST_EMPTY,
        .interval_ns = NS_PER_SECOND,
        .last_depth = LAST_DEPTH_DEFAULT,
        .ptx = PTX_REQUEST_DEFAULT,
        .occupancy = OCCUPANCY_REQUEST_EMPTY,
    };
}

/* A node that runs a statement for as long as it was told to is not a slow one. */
static int64_t default_timeout_ns(const struct options *options, unsigned groups)
{
    int64_t limit_ns = options->time_limit_ns ? options->time_limit_ns : SQL_TIME_LIMIT_DEFAULT_NS;
    if (options->service.nodes.count == 0)
        return 10 * NS_PER_MINUTE;
    return 30 * NS_PER_SECOND + (groups & OPTIONS_SQL ? limit_ns : 0);
}

int options_finish(struct options *options, unsigned groups, struct error *error)
{
    struct service_address *service = &options->service;
    if (nodes_options_finish(service, error) < 0)
        return -EINVAL;
    options->output.many_nodes = service->nodes.count > 0;
    if (service->timeout_ns == 0)
        service->timeout_ns = default_timeout_ns(options, groups);

    struct filter *filter = &options->filter;
    bool has_since = filter->since_ns != FILTER_ANY;
    bool has_until = filter->until_ns != FILTER_ANY;

    if (options->window && (has_since || has_until))
        return error_set(error, -EINVAL, "give either --window, or --since and --until");
    if (has_since && has_until && filter->since_ns > filter->until_ns)
        return error_set(error, -EINVAL, "--since is later than --until");
    if (options->split && destination_is_standard_output(options->export_path))
        return error_set(error, -EINVAL, "--split writes several files: name them with -o");
    if (options->window && strcmp(options->window, "all") != 0)
        return parse_duration(options->window, &filter->window_ns);
    return 0;
}
