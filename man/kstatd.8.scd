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

Nothing is ever deleted from the database, so it grows by a few bytes a launch.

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

The first four are also keys in the configuration file. A flag wins over a key.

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

*--config* _file_
	The configuration file, which must then exist. Default:
	_kstat/kstatd.conf_ in the system configuration folder, if it is there.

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

One _key_ = _value_ a line, in no section or in *[kstatd]*. A comment starts with
# or ; at the start of a line or after white space. A line holds at most 199 bytes.
A file with a fault is refused, with the line and the cause.

```
socket-dir = /run/kstat
db = /scratch/kstat/kstat.db
node-name = gpu017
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

# SIGNALS

On *SIGTERM* or *SIGINT* the daemon stores and acknowledges what it has taken,
closes the database and removes its sockets. After *SIGKILL* nothing that was
acknowledged is lost. Either way, recording processes keep their launches and send
them when a daemon is back.

# EXIT STATUS

0 after a clean stop, 1 if it cannot start, 2 for wrong usage.

# EXAMPLE

```
kstatd --socket-dir /tmp/kstat --db launches.db &
export KSTAT_SOCKET_DIR=/tmp/kstat
kstatctl status
```

# SEE ALSO

*kstatctl*(1), *libkstat*(3)
