kstatd(8)

# NAME

kstatd - record GPU kernel launches and answer questions about them

# SYNOPSIS

*kstatd* [_options_]

# DESCRIPTION

*kstatd* takes launch records from the processes of one node, stores each of them
exactly once in an SQLite database, rolls them up by the minute, and answers
*kstatctl*(1). It runs in the foreground and logs to standard error. It needs no
privileges and no GPU.

Anyone may record. Root, the daemon's own user and the members of
*--admin-group* see every process; anyone else sees their own. A member has the
group as its primary or a supplementary one, or is listed in it by the group
database. The database file is created readable by its owner only.

A process's user and pid come from the socket, and its Slurm job, Kubernetes pod
and container from _/proc/PID/cgroup_. That needs the host's pid namespace and a
_/proc_ without *hidepid*. Its job is the first of: the name given to kstat, the
Slurm job number in its cgroup, its scheduler's or launcher's variable, Slurm's
other id, its pod's uid, and the first 12 digits of its container's id.

A database has one daemon. One that is not kstat's, or was written by a newer
kstat, is refused and left as it is. An older one is migrated.

The database stays within *--max-size*. The oldest launches go first, and totals
stay exact after they are gone.

# GPUS

At start-up a short-lived child lists the node's GPUs through the CUDA driver, so
that *kstatctl gpus* shows idle ones too, numbered in the order of the PCI bus.
The daemon itself never loads the driver and holds no GPU open, so it blocks no
reset and no change of MIG mode. Restart it after such a change, or after
installing the driver. *CUDA_VISIBLE_DEVICES* does not narrow the list.

Nothing waits for the child. With no driver, or one that fails or hangs, the
daemon logs a line and works the same, and knows the GPUs that processes name.
*kstatctl status* shows the outcome. There is no probe with *--read-only* or
*--private*.

# OPTIONS

A _size_ is bytes, or a number with K, M, G or T (powers of 1,024). A _duration_
is numbers with units, such as _90s_, _1h30m_ or _2d_.

## Keys that take a restart

*--socket-dir* _dir_
	The folder for _ingest.sock_ and _query.sock_, made if it is missing.
	Default: _/run/kstat_.

*--db* _file_
	The database, made if it is missing. Default: _/var/lib/kstat/kstat.db_.

*--node-name* _name_
	This node's name in answers and exports. Default: the host name.

*--probe-timeout* _duration_
	How long the driver may take to list the GPUs. With _0s_ it is not asked.
	Default: _60s_.

*--remote-listen* _host_:_port_
	Take read-only queries from other machines, over mutual TLS. It needs the three
	*--tls* files. The usual port is 15783, and with no host it is every address.
	Default: off.

*--metrics-listen* _host_:_port_
	Serve _/metrics_ for Prometheus, and _/healthz_, over plain HTTP. Whoever can
	reach the port sees every user's job and kernel names. With no host it listens
	on every address, and with no port on 15782. Default: off.

## Keys that a reload changes

*--max-size* _size_
	The most that the database takes, with its WAL. At least _1M_. Default: _10G_.

*--min-free* _size_|*auto*
	How much of the database's file system is left free. Default: _auto_, which
	is 5% of it and at most 256M.

*--hourly-after* _duration_
	The age at which minute rollups become hourly. Default: _2d_.

*--keep-for* _duration_
	How long rollups are kept. At least _1s_. Default: _90d_.

*--keep-final* _duration_
	The stretch at the end of each process whose launches are deleted last.
	Default: _10s_.

*--sync* *normal*|*full*
	With _normal_, a power loss can cost what was acknowledged in the last 2
	seconds, plus the time that the disk takes to sync. With _full_, nothing is
	acknowledged before it is on the disk. Default: _normal_.

*--admin-group* _group_
	Its members see and control every process. Default: none.

*--user-connections* _n_
	How many connections one user may hold on each socket. Default: _2048_.

*--user-queries* _n_
	How many queries one user may have under way. Default: _16_.

*--stall-timeout* _duration_
	How long a peer may stop in the middle of a message before it is disconnected,
	and how long an answer waits for its next page to be asked for. Default: _10m_.

*--tls-cert* _file_, *--tls-key* _file_, *--tls-ca* _file_
	The node's certificate, its key, and the CA of those who may ask, as
	*kstat-certs*(1) makes them. A certificate with the common name uid:_N_ sees
	that user's processes, and any other sees all. A reload reads the files again.

*--clickhouse-url* _url_
	Send minute rollups to ClickHouse at _http://host:port_ or _https://host:port_,
	into the tables of _kstat/clickhouse/schema.sql_ in the shared data folder.
	Each launch is counted once, and ingest never waits for the server. Redirects
	and proxies are not used. Default: off.

*--clickhouse-database* _name_
	The database with those tables. Default: _kstat_.

*--clickhouse-credentials* _file_
	It holds one line, _user_:_password_, and is read before each insert.
	Default: no login.

*--clickhouse-ca* _file_
	The CA of the server's certificate. Default: the system's.

*--clickhouse-interval* _duration_
	The time between inserts, on average. A backlog goes ten times as often.
	Default: _5m_.

*--clickhouse-timeout* _duration_
	How long one insert may take. Default: _2m_.

*--metrics-kernels* _count_
	How many of the hottest kernels get series of their own. With _0_ no kernel
	name is shown. Default: _50_.

*--metrics-jobs* _count_
	How many pairs of a job and a GPU get series of their own. With _0_ no job
	name is shown. Default: _128_.

*--metrics-expire* _duration_
	How long a job keeps its series after its last process on the GPU has ended.
	Default: _5m_.

*--health-timeout* _duration_
	How long one write may last before _/healthz_ calls the writer stuck.
	Default: _30s_.

## Flags only

*--config* _file_
	The configuration file, which must then exist. Default:
	_kstat/kstatd.conf_ in the system configuration folder, if it is there.

*--check-config*
	Read the flags and the file, say whether they are valid, and exit.

*--read-only*
	Answer queries, take no launches and change nothing. This may stand beside
	a daemon that writes the same database.

*--private*
	Serve one parent, for *kstatctl --db* and *kstatctl run*. No configuration is read and only
	errors are logged. Once it listens, the daemon prints "ready". When its
	standard input, a pipe, ends, it finishes its rollups, removes the socket
	folder if that is empty, and exits. It ignores the signals with which a
	terminal or a scheduler warns or ends a job.

*-h*, *--help*, *--version*
	Print that, and exit.

# CONFIGURATION

A key is a flag without its dashes, and the flag wins.
One _key_ = _value_ a line, in no section or in *[kstatd]*. A comment starts with
# or ; at the start of a line or after white space. A line holds at most 199 bytes.
A file with a fault is refused, with the line, the cause and a suggestion.

```
socket-dir = /run/kstat
db = /scratch/kstat/kstat.db
max-size = 50G
sync = full
```

# DAMAGE

A damaged database is renamed to _FILE_.damaged-_TIME_, with its WAL, and
*kstatd* carries on with a new one. It never deletes the old one, which does not
count towards *--max-size*, and *kstatctl status* shows it until it is removed.
With *--read-only*, and behind *kstatctl --db*, nothing is set aside.

To salvage what can be read, on a copy of the file and of its WAL:

```
sqlite3 copy.db .dump | sed 's/^ROLLBACK;/COMMIT;/' | sqlite3 salvaged.db
sqlite3 salvaged.db 'PRAGMA application_id = 0x6b737464; PRAGMA user_version = 1'
kstatctl export --db salvaged.db --format json -o salvaged.json.gz
```

# SYSTEMD

With *NOTIFY_SOCKET* set, the daemon says when it is ready, reloading and stopping,
and shows a standing fault as the unit's status. A start that is still working,
such as a long migration, does not time out. The watchdog is fed while the event
loop runs and no transaction has taken more than half of *WatchdogSec*; a full disk
does not stop that. A build without libsystemd does none of this, and its unit is
installed with *Type=exec* and no *WatchdogSec*.

If standard error is the journal, each line carries its priority.

# SIGNALS

On *SIGHUP* the daemon reads its file again, and logs which settings changed and
which wait for a restart. If the file is bad or gone, all the old settings stay,
and *kstatctl status* shows a fault until a reload succeeds.

On *SIGTERM* or *SIGINT* the daemon stores and acknowledges what it has taken,
closes the database and removes its sockets. After *SIGKILL* nothing that was
acknowledged is lost. Either way, recording processes keep their launches and send
them when a daemon is back.

# EXIT STATUS

0 after a clean stop or check, 1 if it cannot start or the file is bad, 2 for wrong usage.

# EXAMPLE

A daemon of your own:

```
kstatd --socket-dir /tmp/kstat --db launches.db
```

Once it logs that it serves, in another terminal:

```
export KSTAT_SOCKET_DIR=/tmp/kstat
kstatctl status
```

# SEE ALSO

*kstatctl*(1), *libkstat*(3)
