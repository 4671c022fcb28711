kstatctl(1)

# NAME

kstatctl - record a CUDA program, ask what ran on the GPUs, export and import

# SYNOPSIS

*kstatctl* _COMMAND_ [_OPTIONS_]

*kstatctl* *run* [_OPTIONS_] [*--*] _PROGRAM_ [_ARGUMENT_...]

*kstatctl* *import* [_OPTIONS_] _PATH_...

*kstatctl* *ptx* [_OPTIONS_] [_PATH_...]

*kstatctl* *sql* [_OPTIONS_] [_STATEMENT_]

*kstatctl* *backup* [_OPTIONS_] _FILE_

*kstatctl* *help* [_COMMAND_]

# DESCRIPTION

kstatctl answers questions about the kernel launches that *kstatd*(8) has
recorded. Root, kstatd's own user and the members of its *admin-group* are
administrators, and see every process. Anyone else sees their own.

Options may stand before or after the command, as *--option* _VALUE_ or
*--option*=_VALUE_. After *--*, every word is an operand.

# COMMANDS

*run* _PROGRAM_ [_ARGUMENT_...]
	Runs a CUDA program unchanged, and records its kernels. See *RUN*.

*status*
	Whether a daemon answers, what its database holds, how many hours of
	launches fit in it at the rate of the last day, how many pauses are in force,
	what came of its listing the node's GPUs, and any fault.

*top*
	The GPUs, processes and kernels that are running now, on the whole screen.
	See *TOP*.

*summary*
	One row for all selected launches. Total time adds up their durations.
	Busy time is the union of the launches of each process on each GPU, added
	up. The hottest kernel is the one with the most total time.

*kernels*
	A row for each kernel, by total time: launches, total, share of the
	selection's total, mean, minimum, maximum, the nearest-rank p50, p95 and
	p99 (within 1%), theoretical occupancy (OCC) and the achieved occupancy
	that a producer measured. Means are over the launches that have the value.

	*--by* kernel|shape
		With *shape*, a row for each way that a kernel was launched: grid,
		block, registers, shared memory and what limits its occupancy.

	*--sort* total|launches|mean|min|max|p50|p95|p99|occupancy|achieved|name
		Largest first, except that names and occupancies rise. Unknown values
		come last.

*advise*
	What holds the kernels back and what to try, ranked by the GPU time that
	each finding touches, which is not the time that a change would save. The
	rules cover grids too small for the GPU, tail waves, partial warps, small
	steps in occupancy, local memory, low achieved occupancy, swarms of tiny
	kernels, unfused operations, layout conversions and unaligned GEMMs. A rule
	is silent where the recording lacks what it needs. See _advice.md_.

	*--ptx* _PATH_
		Add the findings of *ptx* for the kernels that ran, checked with their
		real block, shared memory and architecture. May be repeated. If a file
		cannot be read, the advice is still printed and the exit status is 1.

	*--nvcc-flags* _FLAGS_
		As for *ptx*.

*diff*
	Compares two jobs, windows, ranks or GPUs, kernel by kernel. See *DIFF*.

*stragglers*
	A row for each rank of one job, the worst first, and a verdict in words. See
	*STRAGGLERS*.

*last*
	For each process: whether it is alive, how long it has been silent by its
	daemon's clock, how many collectives it is behind, and the last kernels that
	finished on each stream, by *--until* if that is given. A sentence names the
	ranks that stand out, and they come first. A kernel that never finishes
	leaves no record. A pause or a drop is not silence. Counts are not compared
	across holes, restarts, different groups or the start of a window.
	*--kernel* chooses only the kernels that are listed. See _methods.md_.

	*--by* process|kernel
		Only one of the two tables. The rows of JSON and CSV are processes
		unless this says otherwise.

	*-n*, *--count* _N_
		Kernels for each stream, up to 100. The default is 3.

*gaps*
	The time in which each GPU ran no kernel of the selected processes, by length
	of gap, and the longest gaps with the kernels on either side. Copies are not
	recorded, so a gap may hold one. Holes in the recording, shed chunks and
	untimed launches are unknown time, not idle. An ordinary user's gaps may hold
	other users' kernels. *--kernel* selects the gaps next to such a kernel, and
	*--limit* sets how many of the longest are listed, up to 1,000. It reads every
	launch in the window. See _methods.md_.

	*--by* gpu|length|gap
		Only one of the three tables. The rows of JSON and CSV are GPUs unless
		this says otherwise.

*launches*
	Single launches, earliest first. JSON and CSV have the fields of the
	exports, and are streamed.

*processes*
	The most recent job first, by rank. The state is *running*, *closed*,
	*exited* or *no_goodbye*: the process went away without closing, so its
	last launches may be missing. The note says how a process is captured, or
	why it is not. The container and the Kubernetes pod are those of its
	cgroups.

*jobs*
	A row for each user's job, the most recent first, and one for a user's
	processes that have no job. GPU TIME adds up the durations of the job's own
	launches. BUSY% is how much of the time from its first start to its last
	end, within the window, it had a launch running, on average over its GPUs.
	It is unknown if several of its processes named no GPU.

*gpus*
	The GPUs that the selected launches ran on, and the node's idle ones unless
	a filter names processes or kernels. BUSY% is the part of the window in
	which any of the launches was running, so for an ordinary user only their
	own count. An open end of the window is drawn in to the GPU's launches. If
	kstatd has just started, this waits up to 15 seconds for its list of GPUs.

*history* [*--step* _DURATION_]
	Charts of the launch rate and the busy share over time, and with *--kernel*
	of the mean and p99 duration. If a figure moved from one level to another,
	its title says when, and a ^ marks that on the axis. A ? is a value that is
	not known, and a ! a hole in the recording. Where the locale is not UTF-8
	the charts are in ASCII.

	The step is by default a round one that fits the terminal and that the data
	left can answer. A *--step* that is too short for the terminal is widened,
	unless *--full* is given. JSON and CSV have a row for each bucket, at the
	step asked for, and *--limit* applies only to them. Steps of whole minutes
	are answered from rollups; any other decodes the window's launches.

*occupancy*
	How many blocks of a kernel fit on an SM, and what would fit more. See
	*OCCUPANCY*.

*pause*, *resume*
	Stop and restart recording: in one running process (*--pid*), in a job
	(*--job*, narrowed by *--rank*), for a user (*--user*), or with none of
	these on the whole node. An ordinary user reaches only their own processes,
	and cannot lift an administrator's pause: trying gives status 1. Neither
	command takes *--db*. An order holds for processes that
	start later, outlasts a restart of *kstatd*, and overrides earlier ones.
	The command waits up to ten seconds for the running processes to confirm,
	and lists them. Coverage reports the pause, and *status* counts those in
	force.

	A process that starts under a pause records until *kstatd* first
	acknowledges it, so its first launches, or all those of a very short
	program, may be stored.

*sql* [_STATEMENT_]
	Runs one SELECT in SQLite's dialect, from the operand or else standard
	input. Only an administrator may, or with *--db* whoever can read the file.
	The views are *launches* and *timeline*, which decode single launches;
	*minutes*, *processes*, *gpus*, *kernels* and *shapes*, whose totals come
	from rollups and outlast them; and *holes*. The filters narrow what they
	hold. A statement cannot write, attach or read files, and its memory and
	its result are bounded. _sql.md_ has the columns, examples and limits.

	*--time-limit* _DURATION_
		How long the statement may run. The default is 30s, and the most 5m.

*report*
	Writes one web page to attach to a ticket. See *REPORT*.

*export*
	Writes the selected launches. See *EXPORT*.

*import* _PATH_...
	Stores the launches in files and folders. See *IMPORT*.

*ptx* [_PATH_...]
	Measures the functions in PTX, and finds what is wrong with them. See *PTX*.

*purge*
	Deletes launches with their totals, by *--job*, *--user*, *--rank*, *--pid*,
	*--since* and *--until*, of which one is needed. It shows what would go and
	asks; the exit status is 1 unless the reply is yes. An ordinary user reaches
	only their own. A minute or hour that the window cuts through stays if only
	its totals are left.

	*-y*, *--yes*
		Do not ask.

*backup* _FILE_
	Copies the whole database while *kstatd* goes on recording. Only an
	administrator may. The copy is consistent, has mode 0600, and gets its name
	only once it is whole. Read it with *--db*, or restore it by putting it in
	the place of a stopped daemon's database and removing that one's _-wal_
	file. JSON and CSV have one row, with *file* and *bytes*.

	*--replace*
		Replace _FILE_ if it exists. A database that is in use is never
		replaced.

*doctor*
	Checks that capture works here, and says how to fix what does not. See
	*DOCTOR*.

# FILTERS

Every command that reads launches takes these. A launch must pass all that are
given.

*--since* _TIME_, *--until* _TIME_
	Launches that start at or after the first, and before the second. The
	default is all that is kept.

*--window* 1m|5m|15m|all
	The last minutes by the daemon's clock. It cannot be combined with
	*--since* or *--until*.

*--job* _JOB_, *--rank* _N_, *--pid* _N_
	The processes with that value.

*--user* _USER_
	A user name or a uid.

*--gpu* _GPU_
	An index, the start of a UUID or a part of the GPU's name. The index is the
	node's own for a GPU that kstatd has listed, and otherwise the process's.
	A process that named no GPU, such as one that was not captured, may have
	used any: what it missed makes the answer incomplete.

*--kernel* _TEXT_
	A part of the raw or the demangled name.

A _TIME_ is exact to the nanosecond, and in the local zone unless *Z* or an
offset follows it:

*15m*, *2h ago*, *1h30m*
	So long before now. The units are ns, us, ms, s, m, h, d and w.

*now*, *today*, *yesterday*
	The last two at midnight.

*03:12*, *03:12:45.5*
	The last time that the clock showed this.

*2025-06-30T03:12:45Z*, *2025-06-30 03:12*, *2025-06-30*
	ISO 8601.

*@1751253165.000000001*
	Seconds since the Unix epoch.

# OUTPUT

*--format* table|json|csv
	A table fits the terminal: it leaves out its least important columns and
	shortens names. A C++ name loses its parameters and namespaces, and a
	generic launcher such as PyTorch's elementwise_kernel keeps the operation
	that it applies. Different kernels that would look alike get *#2*, *#3* and
	so on, which hold only within that table. An unknown value is *-*, and a
	column of nothing else is usually left out.

	JSON is one object, with *rows* and, for commands that read launches,
	*coverage*. Times are integer nanoseconds, occupancy is a fraction from 0
	to 1, and unknown is *null*. Read it with a parser that keeps 64-bit
	integers.

	CSV follows RFC 4180 and has the keys of the JSON as columns, with three
	for each dimension. Unknown is an empty cell. A text that starts with one
	of = + - @ ' gets a ' before it, so that a spreadsheet does not run it.

*--limit* _N_
	At most _N_ rows, or with *all* or 0 every row. By default a table shows
	20 and says how many more there are, and JSON and CSV hold all.

*--full*
	Whole names and every column, however wide the table gets.

An answer is incomplete if a selected process dropped launches, was paused or
went away without closing within the window, if a part of the database is
damaged, or if something that it needs has been deleted. Where only totals are
left, a window is widened to whole minutes or hours. A table then says so below
its rows, JSON in *coverage*, and CSV and exports on standard error. The exit
status is still 0, unless nodes are missing.

# TOP

*kstatctl top* shows three panes: GPUs with their busy share and a sparkline,
processes with their job and rank, and kernels. It opens on the last minute, or
with *--db* on all that the file holds. *--window* opens another, and *--since*
and *--until* add a fifth window. The line above the keys always has the
coverage.

*--interval* _DURATION_
	From one update to the next; at least 100ms. Default: 1s. While answers
	are slow, it rests for as long as one takes.

*--sort* _KEY_
	The kernels' first order, as for *kernels*.

*--once*
	Print the panes once, which it also does when standard input or output is
	not a terminal, or the terminal cannot move its cursor.

With *--format* json or csv it prints once, and the rows are the kernels. JSON
has *window*, *untimed_launches*, *gpus*, *processes* and *notes* beside them.
*--limit* and *--full* apply only to printing once.

[[ *Key*
:[ *Action*
|  1 2 3 4, w
:  The last 1, 5 or 15 minutes, or all; the next window
|  Tab
:  The next pane
|  Up, Down, k, j, PgUp, PgDn, g, G
:  Select a row
|  Enter
:  Open a kernel, or narrow the panes below to a GPU or process
|  Esc
:  Go back
|  /
:  Filter the pane by typing
|  Left, Right, s; r
:  Sort by another column; reverse the order
|  z
:  Give the pane the whole screen
|  Space
:  Hold the figures still
|  n, c, ?
:  The kernel's whole name, the coverage in full, help
|  q
:  Quit

An open kernel has its percentiles, a histogram of its durations, and its shapes
with their occupancy and what limits it.

If the daemon stops answering, the figures are dimmed and marked *STALE* with
their age, and top keeps trying. Outside a UTF-8 locale it draws in ASCII.

# RUN

The first word that is not an option, or the one after *--*, is the program, and
all that follow are its own. kstatctl sets *CUDA_INJECTION64_PATH*,
*KSTAT_SOCKET_DIR* and *KSTAT_JOB*, which its children inherit. On a cluster it
belongs on the node: *srun kstatctl run python train.py*.

The launches go to the node's kstatd if one answers. Otherwise they go to a new
file, _kstat-DATE-TIME-ID.db_, in the working directory, or if that cannot be
written in *TMPDIR*. The file is kept unless no process reached it. Its private
kstatd ends with the program, so a child that lives on is no longer recorded.

When the program has ended, standard error gets the top ten kernels, what the
recording misses, and the command that writes the timeline; or else why nothing
was recorded. The options under *OUTPUT* apply to that table. If the job's name
is not one that kstatctl made up, other processes may share it. The report then
counts those of the same user that began to record during the run, and says so.

*--job* _JOB_
	The job to file the launches under. The default is *KSTAT_JOB*, then the
	scheduler's or the launcher's id, then a new name.

*--db* _FILE_
	Record into this file, even if a service answers. It is made if it is
	missing. Earlier runs in it are kept, and left out of the report.

*--graphs* kernels|whole
	Record each kernel of a CUDA graph, which is the default, or each replay as
	one launch. Sets *KSTAT_GRAPHS*.

*--duty* _ON_/_PERIOD_
	Record only part of the time: _10s/60s_ is 10 seconds in every 60. _ON_ is
	at least 100ms. Sets *KSTAT_DUTY*.

The program has the streams, descriptors, signal dispositions and mask that it
would have had alone. A signal sent to kstatctl is passed on, unless it was sent
to the whole process group, as Ctrl-C is; a child named _kstat-witness_ tells
the two apart. Job control works. *SIGKILL* and *SIGSTOP* cannot be passed on:
sent to kstatctl alone, they leave the program running.

A failure of kstat's own is a message, and the program runs without capture. The
same holds if *KSTAT_DISABLE* is set, if the node's socket folder has a file
named _off_, or if *CUDA_INJECTION64_PATH* names another tool, which is left in
place.

# DIFF

The filters select the run. The baseline is the same selection with the options
below in their place, of which one is needed. *--kernel* only chooses rows: all
kernels give the scale. A side with no launches is an error.

A row's EFFECT is the time that the kernel took beyond what the baseline would
have in a run as long. It is the sum of three parts: BY TIME per launch at the
same shape, BY SHARE of the launches, and BY SHAPE, registers or memory. A row is
SIGNIFICANT if one of them is beyond noise; a drift under 2% never is. The largest
effect comes first, whatever its sign. _methods.md_ has the tests and the keys.

*--against-job* _JOB_
	Another job does not inherit *--pid*. It inherits the window if it has
	launches in it, and is otherwise taken whole.

*--against-rank* _N_, *--against-gpu* _GPU_, *--against-pid* _N_
	Any of them replaces all of *--rank*, *--gpu* and *--pid*. A pid also
	replaces *--job*, and treats the window as a job does.

*--against-since* _TIME_, *--against-until* _TIME_
	Either replaces the whole window. With one of them, the baseline is as long
	as the run's window, but stops where that starts; for another job or pid,
	the other end is open. If only the time differs, a run with no start begins
	at *--against-until*.

*--fail-over* _PERCENT_
	After the output, exit with status 1 if the significant parts of all rows,
	gains included, add more than _PERCENT_ to the baseline's kernel time; or if
	a launch of one kernel is significantly longer by more than _PERCENT_, and
	that kernel has at least 1% of the time of the run's rows. The status is
	also 1 if the sides have no kernel in common, or if on either side the rows
	have no launch with a duration.

# STRAGGLERS

A collective ends on all ranks at once, so the rank that spent least time in it
came last. Collectives are matched by the spacing of their ends, and the nodes'
clocks need not agree. Of a long job the last ones in the window are examined,
and the verdict says which; *--until* chooses earlier ones.

*STRAGGLER*
	Whether the rank is steadily late, by 3% of the time or more and beyond
	chance. Ranks that take turns at being late are not.

*DELAY*, *WAITED*, *LAST%*
	How much later it came in all than a typical rank, how long it waited for
	the last to come, and how often it was the last.

*SLOWER*
	How much longer the same kernels and shapes take than on ranks that do the
	same work. *--kernel* chooses the kernels for this alone.

*+COMPUTE*, *+IDLE*
	A straggler's time with a compute kernel running, and with no kernel, beyond
	the typical rank's. Copies are not recorded, and count as idle.

*CAUSE*
	*slow_gpu*, *slow_host*, *more_work*, or *slow_gpu_or_more_work* if no other
	rank is known to run the same shapes.

*UNMATCHED*
	Why its collectives could not be matched, which the verdict spells out.
	Whether it is a straggler is then unknown, but a slow GPU is still found.

The selection must hold the ranks of one job of one user. If it does not, the
verdict says so and there are no rows. The exit status is 0 whatever is found.

# DOCTOR

A row for each check: *check*, *status* (*ok*, *warning*, *failed* or *skipped*),
*detail* and *fix*. A check is skipped if one that it needs has failed.

*daemon*
	kstatd answers, can store, and is of this version.

*query_socket*, *ingest_socket*
	You may connect, and the socket's mode lets others.

*off_switch*, *pauses*
	There is no _off_ file and no *KSTAT_DISABLE*. A pause fails if it holds
	for every process that you start, and is otherwise a warning.

*driver*, *gpus*
	The CUDA driver loads and starts, and shows you a GPU.

*injection*
	_libkstat-inject.so_ is found and loads, and no other tool has its place.

*cupti*
	CUPTI 12 or 13 is found, suits the driver and the GPUs, and starts. A program
	that brings its own CUPTI is captured with that one.

*launch*
	An empty kernel runs on the first GPU under the injection, and kstatd then
	has it, in a job named _kstat-doctor-..._

Whatever touches the driver runs in a child, which is killed after a minute, or
after a shorter *--timeout*. With no service, *kstatctl run -- kstatctl doctor*
checks against a private one.

# OCCUPANCY

*occupancy* shows the active blocks and warps of an SM, the blocks that each
resource allows and which of them bind, the best block size, and the smallest
change that reaches the next step. A launch that cannot run gets 0 blocks, the
resource with its limit, and exit status 1.

With neither *--arch* nor *--arch-file*, the GPU is one of this node, or of the
recording in *--db*. *--gpu* chooses it, and can be left out if all are alike.

Any other filter, such as *--kernel*, selects recorded launches and gives a row
for each shape, or the whole report if there is one shape or *--limit 1*. The
options below then replace what was recorded. Only this needs a daemon or *--db*.

*--arch* _ARCH_
	sm_50 to sm_121 (also as sm_90a or sm_100f), gfx942, generic, or a
	product such as h100, a100, rtx4090 or mi300x, which also gives the number of
	SMs. A name that is not known lists all that are.

*--arch-file* _FILE_
	The limits of any other device, as lines of _key = value_. _occupancy.md_ in
	the documentation has the keys.

*--sms* _N_
	The number of SMs.

*--block* _XxYxZ_
	Threads in a block: 256, 16x16 or 8x8x4. Default: the best block size.

*--grid* _XxYxZ_
	Blocks in the grid. Adds the waves and the tail.

*--regs* _N_
	Registers of a thread. For gfx942, VGPRs rounded up to 4, plus AGPRs.

*--sgprs* _N_
	Scalar registers of a wave, for gfx942.

*--smem* _SIZE_, *--dynamic-smem* _SIZE_
	Static and dynamic shared memory of a block: 4096 or 48K. Default: 0.

*--barriers* _N_
	Barriers that a block uses, 0 to 16. Default: 1.

*--sweep* block|regs|smem
	Draws occupancy over every value of one input, and lists its steps. JSON and
	CSV have a row for each value.

# REPORT

*report* writes one HTML page with the selection, the coverage and main
findings, the summary, the busy share and launch rate over time, the kernels
with their histograms, occupancy and shapes, the comparison of ranks and the
advice. The page needs no network, and without its script lacks only sorting,
filtering and the switch between light and dark. It holds the names of jobs,
nodes, GPUs and kernels.

An open or rolling window is fixed first, so that all sections are about the
same launches, and the page gives the options that select them again. An empty
selection still gives a page. See _methods.md_.

*-o*, *--output* _FILE_
	The page. It gets its name only once it is whole, and is compressed if that
	ends in _.gz_. A database is never replaced. Default: standard output, unless
	that is a terminal.

*--format* json|csv
	Print the data on standard output: a row for each kernel, and in JSON the
	other sections beside them. The page is then written only with *-o*.

*--limit* _N_|all
	How long each list may be. The default is 200 kernels in at most about 2 MiB,
	32 ranks, 16 GPUs and 20 findings. The page says what it left out.

*--full*
	Open every kernel's names, histogram and shapes, as for printing.

*--ptx* _PATH_, *--nvcc-flags* _FLAGS_
	As for *advise*.

# EXPORT

*--format* chrome|json|csv
	A Chrome trace for Perfetto, chrome://tracing and Holistic Trace Analysis,
	an array of launches, or a row for each. The default is *csv* if the file's
	name ends in _.csv_ or _.csv.gz_, and otherwise *chrome*. Browsers fail on
	traces near 2 GB, and kstatctl warns as soon as it foresees one.

*-o*, *--output* _FILE_
	Compressed if the name ends in _.gz_. The file is written under a temporary
	name in the same folder and renamed once it is whole, so a failure or an
	interrupt leaves an older file as it was. Pipes and devices are written
	directly, and a database is never replaced. The default, and *-*, is
	standard output.

*--split* rank
	A file for each rank, with one time base for all. _trace.json.gz_ gives
	_trace-rank-0.json.gz_ and so on. A folder, or a name with no extension, which
	is created as one, gets _rank-0.json_ or _rank-0.csv_. Processes with no rank
	go to _rank-none_. Add *--job* to keep the ranks of several jobs apart.

*--limit* _N_
	Only the first _N_ launches of each file.

# IMPORT

Reads these, plain or gzip, told apart by their content:

- Kineto (PyTorch profiler) traces.
- SQLite exports of Nsight Systems: *nsys export --type sqlite*. The file is
  never changed.
- The raw page of Nsight Compute: *ncu --page raw --csv*. It has measured
  occupancy but no start times, so its launches are laid end to end from 1970.
  Their busy share means nothing: *gpus*, *jobs*, *gaps*, *top*, *report* and
  *history* say so, in JSON all but the last under *notes*.
- Kernel traces of rocprofv3: *--kernel-trace --output-format csv*. Their times
  count from boot, which is taken as 1970. The _agent_info.csv_ beside one
  names its GPUs.
- kstat's three exports.

Other files of these profilers, such as _.nsys-rep_ and _.ncu-rep_, get the
command that makes a readable one. nvprof and rocprof v1 and v2 are not
supported.

A folder is one job, and *-* is standard input. A file that cannot be read
stores nothing, and one that is imported again is stored once.

*--job* _JOB_
	The job to file the launches under. The default is the one that an export
	recorded, or else the name of the folder or file.

*--rank* _N_
	The rank to file the launches under. The default is the one in the file, or
	for a file of one process the one in its path, as in _rank3.sqlite_.

*--number-ranks*
	Give each process a rank of its own, by file and then by pid, from 0 or from
	*--rank*. The numbers need not be those that the job used.

*--arch* _ARCH_
	The architecture of GPUs that the file does not name, which theoretical
	occupancy needs: sm_90, gfx942, or a product such as h100.

*--salvage*
	Keep the whole launches of a cut-off or damaged file.

# PTX

Reads PTX files, folders and, for *-* or no _PATH_, standard input; also _.cu_
files with *nvcc* on the *PATH*, and binaries with *cuobjdump*. No daemon and no
GPU is needed. Each function gets its instruction mix, virtual registers, an
estimate of how many are live at once, static shared memory and findings, and
with *ptxas* its physical registers, spills and occupancy. The worst come first.
An input that cannot be read gets its name, line and cause, the others are still
analysed, and the exit status is 1. _ptx.md_ in the documentation has the checks
and the keys of the JSON.

*--arch* _ARCH_
	The GPU to judge and compile for: an architecture such as sm_90a, or a
	product such as h100. The default is each module's *.target*.

*--block* _XxYxZ_
	The block size, in one to three dimensions, for kernels that have no
	*.reqntid*.

*--dynamic-smem* _SIZE_
	The dynamic shared memory that a launch asks for: _4096_, _48K_.

*--kernel* _TEXT_
	Only functions with _TEXT_ in their raw or demangled name. If there is none,
	the exit status is 1.

*--fail-on* info|warning|critical
	Exit with status 1 if a finding is at least that severe.

*--nvcc-flags* _FLAGS_
	For compiling _.cu_ files, with spaces between them. It may be repeated.

*--no-ptxas*
	Do not run *ptxas*.

*--timeout* _DURATION_
	For one run of a tool. The default is 30s for *ptxas*, which then costs only
	its own figures, and 10m for the others.

*--full*
	The measures and all findings of every function that is listed, and whole
	names.

# CONNECTION

*--socket-dir* _DIR_
	Where kstatd listens.

*--db* _FILE_
	Work on a database file with no service running, in place of
	*--socket-dir*. kstatctl starts a private kstatd, which ends with it. Only
	*import* and *run* create the file, and only they and *purge* change it.
	*doctor*, *pause* and *resume* need the service, and refuse it. *ptx* needs no
	daemon, and passes over this and *--socket-dir*.

*--nodes* _LIST_
	Ask these machines, all at once, and merge their answers. It is for *status*
	and the commands that read launches, and may be repeated. _LIST_ has
	_host_[:_port_] with commas between, ranges such as _gpu[001-064]_, or is
	@_FILE_. The port is 15783 by default. Nodes that do not answer are named in
	the coverage.

*--tls-cert* _FILE_, *--tls-key* _FILE_, *--tls-ca* _FILE_
	For *--nodes*: your certificate, its key, and the CA of the nodes'
	certificates. *kstat-certs*(1) makes them.

*--timeout* _DURATION_
	How long a daemon that is alive may work on one reply: 10m by default, and 30s
	with *--nodes*, to which *sql* adds its *--time-limit*. One that is stopped or
	gone gives an error within seconds.

*-h*, *--help*, *-V*, *--version*
	Show help, or the version.

# ENVIRONMENT

*KSTAT_SOCKET_DIR*
	The default for *--socket-dir*. Without it, _/run/kstat_.

*KSTAT_TLS_CERT*, *KSTAT_TLS_KEY*, *KSTAT_TLS_CA*
	The defaults for *--tls-cert*, *--tls-key* and *--tls-ca*.

*KSTATD*
	The program that *--db* starts. Without it, kstatd is looked for beside
	kstatctl, in _../sbin_ from there, where it was installed, and in *PATH*.

*KSTAT_INJECT*
	The injection library for *run* and *doctor*. Without it,
	_libkstat-inject.so_ is looked for in the build tree, in _../lib/kstat_ and
	_../lib64/kstat_ from kstatctl, and where it was installed.

*KSTAT_CUPTI*
	The path of the CUPTI library that the injection should use.

*TMPDIR*
	Holds the private daemon's sockets, unless it is too long for their paths,
	the files of the tools that *ptx* runs, and large answers of many nodes.

*COLUMNS*
	The width of a table. Without it, the terminal's, and no limit in a pipe.

*NO_COLOR*
	Turns colour off. It is only ever used on a terminal.

*TZ*
	The zone in which times are read and shown.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage, 3 answered but some nodes are missing. *doctor*
gives 1 if any check failed.

*run* ends as the program did, with its status or by its signal: 127 if it is
not found, and 126 if it cannot be executed.

# EXAMPLES

Every kernel of a training run:

```
kstatctl run -- torchrun --nproc-per-node 8 train.py
```

What has taken the time in the last five minutes:

```
kstatctl kernels --window 5m
```

The timeline around a stall, a file for each rank:

```
kstatctl export --job 4711 --since 03:12 --until 03:14 --split rank -o stall/
```

A PyTorch trace, with no service running:

```
kstatctl import --db run.db trace.json.gz
kstatctl kernels --db run.db --by shape --kernel gemm
```

# SEE ALSO

*kstatd*(8), *libkstat*(3)
