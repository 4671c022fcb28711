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

#include <kstat/cuda.h>

CUresult kstat_cu_launch(CUfunction function,
                 unsigned grid_x, unsigned grid_y, unsigned grid_z,
                 unsigned block_x, unsigned block_y, unsigned block_z,
                 unsigned shared_bytes, CUstream stream,
                 void **parameters, void **extra);
CUresult kstat_cu_launch_ex(const CUlaunchConfig *config,
                 CUfunction function, void **parameters, void **extra);
int kstat_cu_flush(int timeout_ms);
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

# THE DRIVER API

*kstat_cu_launch*() and *kstat_cu_launch_ex*() replace *cuLaunchKernel*() and
*cuLaunchKernelEx*(). They record an event on each side of the launch, and read
the kernel's name, registers and memory from the function, which may be a
*CUkernel*. They never wait for the GPU, and leave the current context alone.
_examples/saxpy.c_ in the source is a whole program.

NVIDIA's _cuda.h_ is not needed. A program that uses it includes it first, or the
result is an *unsigned* and not a *CUresult*. The NULL stream is the legacy one,
or the thread's own if *CUDA_API_PER_THREAD_DEFAULT_STREAM* is defined.

The first launch loads _libcuda.so.1_ and opens one client for the process, whose
source is "driver". The first in each context starts a thread that watches its
launches finish, and waits until that thread runs. The thread blocks all signals
and does not disturb a graph capture.

*kstat_cu_flush*() waits until the launches from before the call have finished
and are stored. A negative _timeout_ms_ waits without limit.

*Call it before destroying or resetting a context.* Until then that thread uses
the context, and CUDA does not define what happens to a call that overlaps the
destruction. The thread checks the context before each round of calls, and stops
when it is gone. With nothing pending it makes no call, except that check when
another context has its first launch.

## What is not recorded

The wrappers only forward, with no events:

- a launch that is captured into a graph. Its replays are not seen either.
- while the injection is capturing, which records the launch itself.
- while the process is paused, and with *KSTAT_DISABLE*.
- in a child forked after the first launch, where CUDA does not work.

A launch that the driver refuses is not recorded. One for which the driver cannot
say whether the stream is capturing is counted as dropped.

## Times

A duration is the time between the two events. It includes the launch's latency
on an idle stream, the lazy loading of a kernel's first launch, and work that
another thread puts on the same stream in between. The events may also keep a
kernel from overlapping the one before it by programmatic dependent launch.

A start is measured from an event whose host time is known, which is renewed
every 2 seconds while launches are pending. On a GPU that is slow to answer, that
time can be off by up to 25 ms.

A launch is stored with no duration, at the time of its call, when:

- 4,096 launches of its context are pending, or 64 other contexts are in use.
- an event fails, or its context is destroyed first.
- the process exits and it does not finish within 75 ms. That is part of the one
  second that an exit may take.
- the driver is older than CUDA 12.0.

Before CUDA 12.3 the driver gives no names, and every kernel is "(unnamed
kernel)". *kstatctl processes* says so.

# RETURN VALUE

The launch wrappers return the driver's result. With no driver, or one older than
CUDA 11.3, that is *CUDA_ERROR_NOT_INITIALIZED*.

The other calls return 0, or a negative errno:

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
	A Slurm job number in the process's cgroup comes before the last two. With
	none of them, the job is the process's pod or container: see *kstatd*(8).

*RANK*, *OMPI_COMM_WORLD_RANK*, *PMIX_RANK*, *PMI_RANK*, *SLURM_PROCID*
	The first that is set gives the rank.

Of the command line, only the program's name is sent.

# LIMITS

A kernel name over 65,536 bytes is cut, and ends in "...#" and a hash of the
whole. Other texts are cut to 255 bytes.

A client keeps 140,000 shapes and 32 MiB of names; an import keeps 917,504 and
256 MiB. A shape takes about 190 bytes beside the buffer. Past the limit a new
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

*kstatctl*(1), *kstat_occupancy*(3), *kstatd*(8)
