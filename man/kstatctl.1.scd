kstatctl(1)

# NAME

kstatctl - ask what ran on the GPUs, and export or import kernel launches

# SYNOPSIS

*kstatctl* _COMMAND_ [_OPTIONS_]

*kstatctl* *import* [_OPTIONS_] _PATH_...

*kstatctl* *help* [_COMMAND_]

# DESCRIPTION

kstatctl answers questions about the kernel launches that *kstatd*(8) has
recorded. Root and kstatd's own user see every process, and anyone else their
own.

Options may stand before or after the command, as *--option* _VALUE_ or
*--option*=_VALUE_. After *--*, every word is an operand.

# COMMANDS

*status*
	Whether a daemon answers, and what its database holds.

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

*launches*
	Single launches, earliest first. JSON and CSV have the fields of the
	exports, and are streamed.

*processes*
	The most recent job first, by rank. The state is *running*, *closed*,
	*exited* or *no_goodbye*: the process went away without closing, so its
	last launches may be missing.

*gpus*
	The GPUs that the selected launches ran on. BUSY% is the part of the window
	in which any of them was running. An open end of the window is drawn in to
	the GPU's launches.

*export*
	Writes the selected launches. See *EXPORT*.

*import* _PATH_...
	Stores the launches in files and folders. See *IMPORT*.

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
	An index, the start of a UUID or a part of the GPU's name.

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
went away without closing within the window, or if a part of the database is
damaged. A table then says so below its rows, JSON in *coverage*, and CSV and
exports on standard error. The exit status is still 0.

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

Reads Kineto (PyTorch profiler) traces and kstat's three exports, plain or gzip,
told apart by their content. A folder is one job, and *-* is standard input. A
file that cannot be read stores nothing, and one that is imported again is
stored once.

*--job* _JOB_
	The job to file the launches under. The default is the one that an export
	recorded, or else the name of the folder or file.

*--rank* _N_
	The rank to file the launches under.

*--salvage*
	Keep the whole launches of a cut-off or damaged file.

# CONNECTION

*--socket-dir* _DIR_
	Where kstatd listens.

*--db* _FILE_
	Work on a database file with no service running, in place of
	*--socket-dir*. kstatctl starts a private kstatd, which ends with it. Only
	*import* creates or changes the file.

*--timeout* _DURATION_
	How long a daemon that is alive may work on one reply: 10m by default. One
	that is stopped or gone gives an error within seconds.

*-h*, *--help*, *-V*, *--version*
	Show help, or the version.

# ENVIRONMENT

*KSTAT_SOCKET_DIR*
	The default for *--socket-dir*. Without it, _/run/kstat_.

*KSTATD*
	The program that *--db* starts. Without it, kstatd is looked for beside
	kstatctl, in _../sbin_ from there, where it was installed, and in *PATH*.

*TMPDIR*
	Holds the private daemon's sockets, unless it is too long for their paths.

*COLUMNS*
	The width of a table. Without it, the terminal's, and no limit in a pipe.

*NO_COLOR*
	Turns colour off. It is only ever used on a terminal.

*TZ*
	The zone in which times are read and shown.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage.

# EXAMPLES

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
