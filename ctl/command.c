#include "ctl/command.h"

#include <string.h>

const struct command commands[] = {
    {
        .name = "run",
        .run = command_run,
        .option_groups = OPTIONS_RUN | OPTIONS_SERVICE | OPTIONS_TABLE,
        .operands = "PROGRAM [ARGUMENT...]",
        .runs_program = true,
        .summary = "Run a CUDA program, and record every kernel that it launches",
        .details = "The program needs no change, and its children are recorded too. The launches "
                   "go to the node's kstatd if one answers, and otherwise, or with --db, to a "
                   "database file that is kept. The top kernels and the way to the timeline are "
                   "then printed on standard error. The exit status is the program's.",
        .examples = "run -- python train.py\n"
                    "run --db run.db --graphs whole -- ./server\n"
                    "run --duty 10s/60s -- ./train.sh config.yaml\n",
    },
    {
        .name = "status",
        .run = command_status,
        .option_groups = OPTIONS_SERVICE | OPTIONS_NODES | OPTIONS_TABLE,
        .summary = "Show whether kstatd answers, and what it holds",
        .details = "Exits with status 1 if no daemon answers.",
        .examples = "status\n"
                    "status --db run.db --format json\n"
                    "status --nodes 'gpu[001-064]'\n",
    },
    {
        .name = "top",
        .run = command_top,
        .check = command_top_check,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TOP | OPTIONS_TABLE,
        .summary = "Watch the GPUs, processes and kernels that are running now",
        .details = "A full-screen view of the last minute, or with --db of all that the file "
                   "holds. Press ? for its keys, and q to quit. When it is not on a terminal it "
                   "prints once. The rows of JSON and CSV are the kernels, and JSON has the GPUs "
                   "and processes beside them.",
        .examples = "top\n"
                    "top --job 4711 --window 15m --sort p99\n"
                    "top --db run.db\n"
                    "top --format json\n",
    },
    {
        .name = "summary",
        .run = command_summary,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "Sum up the selected launches",
        .details =
            "Total time adds up the durations. Busy time counts launches that overlap "
            "within a process and GPU once. Means are over the launches that have the value.",
        .examples = "summary --since 1h\n"
                    "summary --job 4711 --rank 0 --format json\n",
    },
    {
        .name = "kernels",
        .run = command_kernels,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_KERNELS,
        .summary = "List kernels by the time that they took",
        .details =
            "SHARE is of the total time of all selected launches. Percentiles are within 1%. "
            "OCC is theoretical occupancy, and ACHIEVED what a producer measured. A wider "
            "terminal shows more columns and more of each name.",
        .examples = "kernels --window 5m\n"
                    "kernels --job 4711 --sort p99 --limit 5\n"
                    "kernels --kernel gemm --by shape\n"
                    "kernels --nodes 'gpu[001-064]' --job 4711\n"
                    "kernels --db run.db --format csv >kernels.csv\n",
    },
    {
        .name = "advise",
        .run = command_advise,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_ADVISE,
        .summary = "Say what holds the kernels back, and what to try",
        .details = "Findings are ranked by the GPU time that they touch, which is not the time "
                   "that a change would save. They cover small grids, tail waves, partial warps, "
                   "occupancy, local memory, swarms of tiny kernels and work that could be fused. "
                   "A rule is silent where the recording lacks what it needs.",
        .examples = "advise --job 4711\n"
                    "advise --window 15m --kernel attention\n"
                    "advise --db run.db --ptx build/kernels.ptx\n",
    },
    {
        .name = "diff",
        .run = command_diff,
        .check = diff_request_check,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_DIFF,
        .summary = "Compare two jobs, windows, ranks or GPUs, kernel by kernel",
        .details =
            "The filters select the run, and the baseline is the same with the options below "
            "in their place. EFFECT is the time that a kernel took beyond what the "
            "baseline would have in a run as long. It is split BY TIME per launch at the "
            "same shape, BY SHARE of the launches, and BY SHAPE or registers. A row is "
            "SIGNIFICANT if one of those is beyond noise.",
        .examples = "diff --job 4712 --against-job 4711\n"
                    "diff --job 4711 --since 1h --against-since 25h\n"
                    "diff --job 4711 --rank 7 --against-rank 0\n"
                    "diff --db ci.db --job change --against-job main --fail-over 5\n",
    },
    {
        .name = "stragglers",
        .run = command_stragglers,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "Find the ranks that hold a job back, and why",
        .details = "A collective ends on all ranks at once, so the rank that spent least time in "
                   "it came last. DELAY is how much later a rank came in all than a typical one, "
                   "WAITED its time in waiting for the last, and LAST% how often it was the last. "
                   "SLOWER is how much longer the same kernels and shapes take on it. +COMPUTE and "
                   "+IDLE are its time with and without a kernel beyond the typical rank's. Of a "
                   "long job the last collectives in the window are examined. Where they cannot "
                   "be matched it says so, and names nobody.",
        .examples = "stragglers --job 4711\n"
                    "stragglers --job 4711 --until 03:12 --format json\n",
    },
    {
        .name = "last",
        .run = command_last,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_LAST,
        .summary = "Show what ran last before a hang, and which ranks stand out",
        .details = "For each rank: whether it is alive, how long it has been silent, how far it is "
                   "behind in collectives, and the last kernels that finished on each stream. A "
                   "kernel that never finishes leaves no record. Counts are compared only where "
                   "that is sound, which with --since it seldom is.",
        .examples = "last --job 4711\n"
                    "last --job 4711 --until 03:15\n"
                    "last --job 4711 --rank 7 --by kernel -n 20\n",
    },
    {
        .name = "gaps",
        .run = command_gaps,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_GAPS,
        .summary = "Show when the GPUs had no kernel running",
        .details = "Idle time for each GPU and by length of gap, and the longest gaps with the "
                   "kernels on either side. Copies are not recorded, so a gap may hold one. A hole "
                   "in the recording is unknown, not idle. --kernel selects the gaps next to such "
                   "a kernel. It reads every launch in the window.",
        .examples = "gaps --window 5m\n"
                    "gaps --job 4711 --kernel nccl\n"
                    "gaps --gpu 0 --by gap --format csv\n",
    },
    {
        .name = "launches",
        .run = command_launches,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "List single launches, earliest first",
        .details = "JSON and CSV hold the whole record of each launch, and are streamed.",
        .examples = "launches --pid 4242 --since 03:12 --until 03:13\n"
                    "launches --kernel nccl --format json --limit 1000\n",
    },
    {
        .name = "processes",
        .run = command_processes,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "List the processes that launched kernels",
        .details = "The most recent job comes first, by rank. The state no_goodbye means that a "
                   "process went away without closing, so its last launches may be missing.",
        .examples = "processes --since 1d\n"
                    "processes --user root --gpu 0\n",
    },
    {
        .name = "jobs",
        .run = command_jobs,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "List the jobs, and what each took of the GPUs",
        .details = "The most recent comes first. GPU TIME adds up the durations of its launches. "
                   "BUSY% is how much of the time from its first start to its last end it had a "
                   "launch running, on average over its GPUs. A user's processes that have no job "
                   "share a row.",
        .examples = "jobs --since 1d\n"
                    "jobs --gpu 0 --format json\n",
    },
    {
        .name = "gpus",
        .run = command_gpus,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE,
        .summary = "List the GPUs, and how busy they were",
        .details = "BUSY% is the part of the window in which any selected launch was running. An "
                   "open end of the window is drawn in to the GPU's launches. The node's idle GPUs "
                   "are listed too, unless a filter names processes or kernels.",
        .examples = "gpus --window 15m\n"
                    "gpus --job 4711 --format json\n",
    },
    {
        .name = "history",
        .run = command_history,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_HISTORY,
        .summary = "Chart launch rate, busy share and a kernel's duration over time",
        .details = "With --kernel it adds the mean and p99. Where a figure moves from one level to "
                   "another, its title says when. In a chart ? is not known and ! marks a hole in "
                   "the recording. JSON and CSV have a row for each bucket. Steps of whole minutes "
                   "are the cheapest, and need no single launches to be kept.",
        .examples = "history --since 1d\n"
                    "history --job 4711 --kernel flash_fwd\n"
                    "history --since 7d --gpu 0 --step 1h --format csv\n",
    },
    {
        .name = "occupancy",
        .run = command_occupancy,
        .check = occupancy_request_check,
        .option_groups = OPTIONS_QUESTION | OPTIONS_OCCUPANCY | OPTIONS_TABLE,
        .summary = "Work out how many blocks fit on an SM, and what would fit more",
        .details = "The GPU is that of --arch or --arch-file, or else this node's, chosen with "
                   "--gpu. Any other filter selects recorded launches, with a row for each shape; "
                   "the options then replace what was recorded. Only that needs a daemon or --db. "
                   "Exits with status 1 if the launch cannot run.",
        .examples = "occupancy --arch h100 --block 256 --regs 72 --grid 1000\n"
                    "occupancy --arch sm_86 --regs 40 --smem 12K --sweep block\n"
                    "occupancy --job 4711 --kernel softmax\n"
                    "occupancy --kernel softmax --arch b200 --regs 64\n",
    },
    {
        .name = "pause",
        .run = command_pause,
        .option_groups = OPTIONS_DAEMON | OPTIONS_TABLE | OPTIONS_TARGET,
        .summary = "Stop recording in a process, a job or the whole node",
        .details = "With no option it pauses the node, or for an ordinary user all their own "
                   "processes. The pause also holds for processes that start later, and outlasts a "
                   "restart of kstatd. It waits a few seconds for the running ones to confirm.",
        .examples = "pause --pid 4242\n"
                    "pause --job 4711\n"
                    "pause\n",
    },
    {
        .name = "resume",
        .run = command_resume,
        .option_groups = OPTIONS_DAEMON | OPTIONS_TABLE | OPTIONS_TARGET,
        .summary = "Record again after a pause",
        .details = "With no option it lifts every pause that you may. An ordinary user cannot lift "
                   "an administrator's, and nobody that of a program which called kstat_disable().",
        .examples = "resume --job 4711\n"
                    "resume\n",
    },
    {
        .name = "sql",
        .run = command_sql,
        .check = command_sql_check,
        .option_groups = OPTIONS_QUESTION | OPTIONS_TABLE | OPTIONS_SQL,
        .operands = "STATEMENT",
        .reads_input = true,
        .summary = "Ask anything else in read-only SQL, as an administrator",
        .details = "One SELECT in SQLite's dialect, from the operand or standard input, over the "
                   "views launches, timeline, minutes, processes, gpus, kernels, shapes and holes. "
                   "The filters narrow what the views hold. launches and timeline decode single "
                   "launches; the totals come from rollups, are far faster and outlast them. "
                   "'SELECT * FROM VIEW LIMIT 1' shows a view's columns.",
        .examples = "sql 'SELECT name, launches, p99_ns FROM kernels ORDER BY p99_ns DESC'\n"
                    "sql --since 5m 'SELECT * FROM timeline WHERE duration_us > 10000'\n"
                    "sql --db run.db --format csv <query.sql\n",
    },
    {
        .name = "report",
        .run = command_report,
        .check = command_report_check,
        .option_groups = OPTIONS_QUESTION | OPTIONS_REPORT | OPTIONS_TABLE | OPTIONS_ADVISE,
        .summary = "Write one web page to attach to a ticket",
        .details = "It has the coverage, the summary, the busy share over time, the kernels with "
                   "their histograms and shapes, the comparison of ranks and the advice, and needs "
                   "no network. It lists 200 kernels, 32 ranks, 16 GPUs and 20 findings unless "
                   "--limit says otherwise, and --full opens every kernel, for printing. With "
                   "--format json or csv, the data goes to standard output.",
        .examples = "report --job 4711 -o report.html\n"
                    "report --db run.db --limit all -o run.html\n"
                    "report --since 03:00 --until 03:30 --format json\n",
    },
    {
        .name = "export",
        .run = command_export,
        .option_groups = OPTIONS_QUESTION | OPTIONS_EXPORT,
        .summary = "Write launches as a Chrome trace, JSON or CSV",
        .details = "A Chrome trace opens in Perfetto and chrome://tracing. A file gets its name "
                   "only once it is whole, so a failed export leaves an older file as it was.",
        .examples = "export --since 10m -o trace.json.gz\n"
                    "export --job 4711 --split rank -o traces/\n"
                    "export --kernel gemm -o gemm.csv\n"
                    "export --format json | jq length\n",
    },
    {
        .name = "import",
        .run = command_import,
        .option_groups = OPTIONS_IMPORT | OPTIONS_SERVICE | OPTIONS_TABLE,
        .operands = "PATH...",
        .summary = "Store the launches of profiler traces and of kstat's exports",
        .details = "Reads Kineto (PyTorch) traces, Nsight Systems SQLite, Nsight Compute raw CSV, "
                   "rocprofv3 kernel traces and kstat's exports, plain or gzip, told apart by "
                   "their content. For a .nsys-rep or .ncu-rep it gives the command that converts "
                   "it. A folder is one job, and - is standard input. A file that cannot be read "
                   "stores nothing, and one that is imported again is stored once. The job is the "
                   "one that an export recorded, or else the name of the folder or file.",
        .examples = "import trace.json.gz\n"
                    "import --job baseline traces/\n"
                    "import --number-ranks torchrun.sqlite\n"
                    "import --job before --arch h100 report.sqlite\n"
                    "import --db run.db --salvage cut-off.json\n",
    },
    {
        .name = "ptx",
        .run = command_ptx,
        .check = command_ptx_check,
        .option_groups = OPTIONS_PTX | OPTIONS_TABLE | OPTIONS_UNSERVED,
        .operands = "PATH...",
        .reads_input = true,
        .summary = "Measure the functions in PTX, and find their faults",
        .details = "Reads files, folders and standard input; also .cu files with nvcc on the PATH, "
                   "and binaries with cuobjdump. With ptxas it adds physical registers, spills and "
                   "occupancy. The worst functions come first. Exits with status 1 if an input "
                   "could not be read. It needs no daemon and no GPU.",
        .examples = "ptx kernel.ptx\n"
                    "ptx gemm.cu --arch h100 --block 16x16 --nvcc-flags '-Iinc -DN=16'\n"
                    "ptx libmodel.so --kernel attention --no-ptxas\n"
                    "ptx build/ --fail-on critical --format json\n",
    },
    {
        .name = "backup",
        .run = command_backup,
        .option_groups = OPTIONS_BACKUP | OPTIONS_SERVICE | OPTIONS_TABLE,
        .operands = "FILE",
        .summary = "Copy the whole database while kstatd runs",
        .details = "For administrators. The copy is consistent, shows the database as it is when "
                   "the copying ends, and gets its name only once it is whole. Read it with "
                   "--db, or restore it by putting it in the place of a stopped kstatd's database.",
        .examples = "backup /srv/backups/kstat.db\n"
                    "backup --replace nightly.db\n",
    },
    {
        .name = "purge",
        .run = command_purge,
        .check = command_purge_check,
        .option_groups = OPTIONS_SERVICE | OPTIONS_TABLE | OPTIONS_PURGE,
        .summary = "Delete the launches of a job, a user or a time",
        .details = "It shows what would go, and asks. Totals and kernel names go too. An ordinary "
                   "user reaches only their own processes.",
        .examples = "purge --job 4711\n"
                    "purge --until 30d --yes\n",
    },
    {
        .name = "doctor",
        .run = command_doctor,
        .option_groups = OPTIONS_DAEMON | OPTIONS_TABLE,
        .summary = "Check that capture works here, and say how to fix what does not",
        .details = "Checks kstatd, its sockets, the driver, CUPTI and the injection library, and "
                   "then records one empty kernel on the first GPU. Exits with status 1 if a check "
                   "failed.",
        .examples = "doctor\n"
                    "doctor --format json\n"
                    "run -- kstatctl doctor\n",
    },
    {0},
};

const struct command *command_find(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}
