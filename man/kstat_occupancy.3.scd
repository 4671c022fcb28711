kstat_occupancy(3)

# NAME

kstat_occupancy_compute, kstat_occupancy_best_block - choose a GPU kernel's block size

# SYNOPSIS

```
#include <kstat/occupancy.h>

int kstat_occupancy_compute(const struct kstat_kernel *kernel,
                 int32_t block_threads, struct kstat_occupancy *result);
int kstat_occupancy_best_block(const struct kstat_kernel *kernel,
                 int32_t most_threads, struct kstat_occupancy *result);
```

Compile and link with *pkg-config --cflags --libs kstat*.

# DESCRIPTION

These calls make the calculation of *kstatctl occupancy*. They need no client,
daemon, driver or GPU, allocate nothing, leave *errno* alone and may be made from
any thread.

*kstat_occupancy_compute*() says how many blocks of _block_threads_ threads fit
on an SM.

*kstat_occupancy_best_block*() chooses the largest block that keeps the most
threads on an SM, as *cudaOccMaxPotentialOccupancyBlockSize*() does.
_most_threads_ is the kernel's launch bound, or 0 if it has none.

Start the structs from *KSTAT_KERNEL_INIT* and *KSTAT_OCCUPANCY_INIT*. That sets
_size_, by which a later library knows which fields the program has.

## struct kstat_kernel

_arch_
	An architecture ("sm_90", "9.0", "gfx942", "generic") or a product ("h100"),
	in any case.

_sm_count_
	0 takes the product's.

_registers_, _scalar_registers_
	Of one thread, and on AMD of one wave. For gfx942 _registers_ is the VGPRs
	rounded up to 4, plus the AGPRs.

_shared_bytes_, _shared_bytes_per_thread_
	A block has the first, static plus dynamic, and the second for each of its
	threads. The kernel is taken to have opted in to all of it.

_barriers_
	1, unless the kernel uses named barriers.

## struct kstat_occupancy

_block_threads_
	The size that was given or chosen.

_blocks_per_sm_, _warps_per_sm_, _occupancy_
	What an SM holds at a time, and its share of the SM's warps, from 0 to 1.

_limiters_
	Each resource that allows no further block: *KSTAT_LIMITED_BY_WARPS*,
	*KSTAT_LIMITED_BY_REGISTERS*, *KSTAT_LIMITED_BY_SHARED_MEMORY*,
	*KSTAT_LIMITED_BY_BLOCKS* and *KSTAT_LIMITED_BY_BARRIERS*.

_wave_blocks_
	The smallest grid that fills the GPU, or -1 if its SMs are not known.

# RETURN VALUE

0, or a negative errno:

*-EINVAL*
	A NULL argument or _arch_, a _size_ that is too small, a negative number, or
	a _block_threads_ of 0.

*-ENODEV*
	_arch_ is not known.

*-ERANGE*
	The launch cannot run, or no block size can. _result_ has 0 blocks and the
	_limiters_. After the other errors it is unchanged.

# EXAMPLE

```
struct kstat_kernel kernel = KSTAT_KERNEL_INIT;
kernel.arch = "h100";
kernel.registers = 72;
kernel.shared_bytes_per_thread = sizeof(float);

struct kstat_occupancy best = KSTAT_OCCUPANCY_INIT;
if (kstat_occupancy_best_block(&kernel, 0, &best) == 0)
	printf("%d threads\\n", best.block_threads);
```

# SEE ALSO

*kstatctl*(1), *libkstat*(3)
