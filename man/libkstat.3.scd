libkstat(3)

# NAME

libkstat - record GPU kernel launches

# SYNOPSIS

```
#include <kstat/kstat.h>

int kstat_open(struct kstat_client **client,
               const struct kstat_options *options);
void kstat_close(struct kstat_client *client);

int kstat_record(struct kstat_client *client,
                 const struct kstat_launch *launch);
int kstat_register_shape(struct kstat_client *client,
                 const struct kstat_launch *launch, uint32_t *shape);
int kstat_record_shape(struct kstat_client *client, uint32_t shape,
                 const struct kstat_launch *launch);
int kstat_register_gpu(struct kstat_client *client,
                 const struct kstat_gpu *gpu, uint32_t *handle);

int kstat_flush(struct kstat_client *client, int timeout_ms);
int kstat_disable(struct kstat_client *client);
int kstat_enable(struct kstat_client *client);
int kstat_get_counters(struct kstat_client *client,
                 struct kstat_counters *counters);
const char *kstat_version(void);
```

Compile and link with *pkg-config --cflags --libs kstat*.

# DESCRIPTION

libkstat puts launches in a buffer of fixed size, and a thread of its own sends
them to *kstatd*(8) within 250 ms. Each launch is stored once or counted as
dropped, also when the daemon is absent, stopped or restarting. The library
needs only libc, never prints and leaves *errno* alone.

Start every struct from its macro: *KSTAT_OPTIONS_INIT*, *KSTAT_LAUNCH_INIT*,
*KSTAT_GPU_INIT*, *KSTAT_COUNTERS_INIT* or *KSTAT_IMPORT_INIT*. That sets _size_
and makes the optional numbers *KSTAT_UNKNOWN*, which is reported as null. The
header describes each field. No string need outlive the call that it is given to.

## Opening and closing

*kstat_open*() makes a client, whether or not a daemon is running. _options_ may
be NULL. A process may have several clients, and its threads may share each.

*kstat_close*() sends what is left, waiting at most a second, and frees the
client. No other thread may be using it. *exit*(3) gives all open clients that
same second, after the program's *atexit*(3) handlers. A process that ends in
any other way, or runs out of time, is reported as possibly missing launches.

## Recording

*kstat_record*() takes one launch. Its start is in nanoseconds since the Unix
epoch, by default the moment of the call. When the buffer is full, the launch is
dropped, and kstatd learns the number and time range of the drops.

*kstat_register_shape*() reads the name, dimensions and resources in _launch_
and gives a handle. *kstat_record_shape*() takes that handle and reads only the
other fields, which saves hashing the name. *kstat_register_gpu*() gives the
value for _launch.gpu_. The same description gives the same handle, and handles
last as long as the client.

Recording never waits for the daemon. It takes no lock and makes no system call,
except that a thread's first launch and a new shape allocate memory, and a
sudden burst wakes the sending thread once.

## Flushing and pausing

*kstat_flush*() waits until the launches, drops and pauses from before the call
are stored. A negative _timeout_ms_ waits without limit.

After *kstat_disable*(), recording returns 0 and keeps nothing until
*kstat_enable*(). Answers that touch the pause say that they are incomplete.
The daemon can pause a client in the same way.

*kstat_get_counters*() gives the launches that were _recorded_, _stored_,
_dropped_ and _refused_, and the number of _connections_ made.

## Forks, signals and descriptors

A forked child keeps the client, its handles and whether it is disabled. It
forgets its parent's launches and counters, and becomes a process of its own in
kstatd with its first launch. Until then it has no thread and no socket.

The sending thread blocks all signals, never raises SIGPIPE, and ends when the
program's last thread has. The calls are not async-signal-safe.

The socket is closed on exec. If the program closes it, the library connects
again. It checks before each use that the descriptor is still its socket.

## Imports

With _options.import_ set, the client replays a process that ran elsewhere or
earlier. Record from one thread, and do not use the client in a forked child.

- Recording waits for room, and nothing is dropped.
- The same launches in the same order under the same _id_ are stored once. Those
  that an earlier run stored are counted in _already_stored_.
- The process counts as whole only if a *kstat_flush*() succeeds after its last
  launch.
- Of the environment, only *KSTAT_SOCKET_DIR* applies.

# RETURN VALUE

0, or a negative errno:

*-EINVAL*
	A NULL argument, a _size_ that is too small, an unknown handle, or an
	impossible record: no name, a negative start, a duration over 366 days, an
	end that overflows, an occupancy that is NaN or outside 0 to 1, dimensions
	of which only some are 0, or shared memory whose parts do not add up.

*-ENOBUFS*
	The launch was dropped and counted.

*-ETIMEDOUT*
	The flush ran out of time. The launches are still sent. For an import, also:
	nothing was acknowledged for 30 seconds, which ends it.

*-ESTALE*, *-EPROTONOSUPPORT*, *-ECHILD*
	An import has ended because the database was replaced, the daemon speaks
	another version, or this is a forked child. Run it again from its start.

*-ESHUTDOWN*
	The flush came after the process had begun to exit.

*-ENAMETOOLONG*
	The socket's path is longer than 107 bytes.

*-ENOSPC*
	The client has 1,024 GPUs.

*-ENOMEM*, *-EAGAIN*
	There was no memory, or no thread could be started.

# ENVIRONMENT

*kstat_open*() reads these, unless the program is set-uid. An option wins over
its variable. A value that is empty or makes no sense counts as not set.

*KSTAT_SOCKET_DIR*
	The daemon's socket folder. Default: _/run/kstat_.

*KSTAT_DISABLE*
	Unless it is 0, false, no or off: the calls succeed and do nothing, and there
	is no thread and no socket.

*KSTAT_BUFFER_SIZE*
	Such as 64M; from 64K to 64G. The default, 13M, holds 282,880 launches.
	Memory is used only as launches wait. Each recording thread holds on to 4 KiB
	of it, or less in a buffer under 4M.

*KSTAT_JOB*, *SLURM_JOB_ID*, *TORCHELASTIC_RUN_ID*
	The first that is set names the job. torchrun's "none" does not count.

*RANK*, *OMPI_COMM_WORLD_RANK*, *PMIX_RANK*, *PMI_RANK*, *SLURM_PROCID*
	The first that is set gives the rank.

Of the command line, only the program's name is sent.

# LIMITS

A kernel name over 65,536 bytes is cut, and ends in "...#" and a hash of the
whole. Other texts are cut to 255 bytes.

A client keeps 140,000 shapes and 32 MiB of names; an import keeps 917,504 and
256 MiB. A shape takes about 170 bytes beside the buffer. Past the limit a new
shape is marked as folded and loses its grid, later all but its name, and at
last becomes "(other kernels)". Its launches and their time are still stored.

At most 32 pauses wait to be sent. Further ones lengthen the last.

# EXAMPLE

```
struct kstat_client *client;
if (kstat_open(&client, NULL) < 0)
	return;

struct kstat_launch launch = KSTAT_LAUNCH_INIT;
launch.name = "vector_add";
launch.grid[0] = 4;
launch.block[0] = 256;
launch.start_ns = start;
launch.duration_ns = 1500;
kstat_record(client, &launch);

kstat_close(client);
```

# SEE ALSO

*kstatctl*(1), *kstatd*(8)
