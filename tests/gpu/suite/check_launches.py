"""What kstat stores of the GPU and of single launches, against the Driver API's own answers."""

from __future__ import annotations

import contextlib
import itertools
import json
import math
from dataclasses import replace
from functools import partial

from .kernels import BOTH, INJECTED, WRAPPED, Launch, Source, compare_durations, numbered
from .processes import Failure, Json
from .rig import CLOCK_SLACK_NS, DRIVER_WORKLOAD, KSTATCTL, Check, Rig, Skip

LIMITS = (
    "sm_count",
    "warp_size",
    "threads_per_sm",
    "blocks_per_sm",
    "registers_per_sm",
    "registers_per_block",
    "shared_bytes_per_sm",
    "shared_bytes_per_block",
)

SHAPES = (
    Launch(ns=20_000),
    Launch(grid=(3, 1, 2), block=(8, 4, 2), ns=100_000, extended=True),
    Launch("registers_some", block=(128, 1, 1), ns=500_000),
    Launch("shared_small", dynamic_shared=1234, ns=2_000_000, extended=True),
    Launch("shared_large", dynamic_shared=20_000, ns=50_000),
    Launch("local_array", block=(33, 3, 1), ns=10_000_000),
)
CLUSTER = Launch(grid=(4, 1, 1), cluster=2, ns=100_000, extended=True)
BURST = 500


def check_driver(rig: Rig) -> None:
    """Fails where the others skip: a machine that cannot launch a kernel has proved nothing."""
    try:
        gpu = rig.gpu()
    except Skip as reason:
        raise Failure(str(reason)) from None
    rig.remarks.append(f"{gpu['name']}, sm_{gpu['major']}{gpu['minor']}, driver {gpu['driver']}")
    workload = rig.start_driver(inject=False)
    Launch(ns=1_000_000).select(workload)
    event_ns = min(workload.ask("time", "kernel")["event_ns"] for _ in range(5))
    rig.expect(990_000 <= event_ns <= 1_100_000, f"a kernel of 1 ms took {event_ns} ns")
    workload.finish()
    rig.same("processes recorded without capture", rig.rows("processes", workload), [])


def check_doctor(rig: Rig) -> None:
    env = {}
    with contextlib.suppress(Skip):
        env = rig.cupti_env()
    status, output = rig.command(KSTATCTL, "doctor", **env)
    if not rig.same("doctor's exit status", status, 0):
        rig.remarks += output.splitlines()


def check_run(rig: Rig) -> None:
    """With no service, as a newcomer runs it."""
    database = str(rig.scratch / "run.db")
    argv = [KSTATCTL, "run", "--db", database, "--", *DRIVER_WORKLOAD]
    workload = rig.start(argv, **rig.cupti_env())
    Launch(ns=10_000).select(workload)
    workload.ask("loop", "kernel", 100)
    workload.finish()
    rig.expect("spin" in workload.stderr(), f"no top kernels in: {workload.last_words()}")
    rows = json.loads(rig.kstatctl("kernels", "--db", database, "--format", "json"))["rows"]
    rig.same("kernels", [(row["name"], row["launches"]) for row in rows], [("spin", 100)])


def check_gpu(rig: Rig, source: Source) -> None:
    workload = rig.start_driver(source.inject)
    Launch(wrapped=source.wrapped).select(workload)
    workload.ask("loop", "kernel", 1)
    workload.finish()
    rig.expect_whole(workload, source.stored_as)
    gpu, rows = rig.gpu(), rig.rows("gpus", workload)
    if not rig.same("GPUs", len(rows), 1):
        return
    rig.same("UUID", str(rows[0]["uuid"]).replace("-", "")[-32:], gpu["uuid"])
    rig.same("made up", rows[0]["made_up"], False)
    rig.same("architecture", rows[0]["arch"], f"sm_{gpu['major']}{gpu['minor']}")
    for key in ("name", *LIMITS):
        rig.same(key, rows[0][key], gpu[key])


def compare_shape(rig: Rig, row: Json, launch: Launch, seen: Json) -> None:
    expected = {
        "kernel_name": launch.kernel,
        "grid_dim": list(launch.grid),
        "block_dim": list(launch.block),
        "static_shared_bytes": seen["static_shared"],
        "dynamic_shared_bytes": launch.dynamic_shared,
        "local_memory_bytes": seen["local"],
        "graph_id": None,
    }
    for key, value in expected.items():
        rig.same(f"{launch.kernel}: {key}", row[key], value)
    cluster = [launch.cluster or 1, 1, 1]
    rig.same(f"{launch.kernel}: cluster_dim", row["cluster_dim"] or [1, 1, 1], cluster)
    # CUPTI's records never have fewer than 16.
    rig.expect(
        row["register_count"] in (seen["registers"], max(seen["registers"], 16)),
        f"{launch.kernel}: {row['register_count']} registers, expected {seen['registers']}",
    )
    off_ns = max(seen["since_ns"] - row["start_ns"], row["start_ns"] - seen["until_ns"])
    rig.expect(off_ns <= CLOCK_SLACK_NS, f"a start is {off_ns / 1e6:.0f} ms off the host's clock")


def check_launches(rig: Rig, source: Source) -> None:
    shapes = SHAPES + ((CLUSTER,) if rig.gpu()["major"] >= 9 else ())
    workload = rig.start_driver(source.inject)
    made = {}
    for number, shape in enumerate(shapes * 4, 1):
        grid = (shape.grid[0], number, shape.grid[2])
        launch = replace(shape, grid=grid, wrapped=source.wrapped)
        launch.select(workload)
        made[number] = launch, {**workload.ask("time", "kernel"), **workload.ask("attributes")}
    if source.wrapped:
        rig.same("kstat_cu_flush()", workload.ask("flush")["result"], 0)
    # Nothing flushes these but the exit.
    Launch("tiny", wrapped=source.wrapped).select(workload)
    workload.ask("loop", "kernel", BURST)
    workload.finish()

    rig.same("printed by kstat in the program", printed_by_kstat(workload.stderr()), [])
    rig.expect_whole(workload, source.stored_as)
    rows = rig.rows("launches", workload)
    names = [row["kernel_name"] for row in rows]
    rig.same("launches of the burst", names.count("tiny"), BURST)
    rig.same("unwrapped launches", names.count("gate"), len(made) if source.inject else 0)
    rig.same("streams", len({row["stream"] for row in rows} - {None}), 1)
    stored = numbered(rig, [row for row in rows if row["kernel_name"] not in ("tiny", "gate")])
    rig.same("launches that are missing or were never made", sorted(stored.keys() ^ made), [])
    timed = []
    for number in sorted(stored.keys() & made):
        launch, seen = made[number]
        compare_shape(rig, stored[number], launch, seen)
        timed.append((launch.ns, stored[number]["duration_ns"], seen["event_ns"]))
    compare_durations(rig, timed)


def printed_by_kstat(stderr: str) -> list[str]:
    return [line for line in stderr.splitlines() if not line.startswith("the driver refused")]


def check_occupancy(rig: Rig, source: Source) -> None:
    gpu = rig.gpu()
    workload = rig.start_driver(source.inject)
    kernels = ["spin", "shared_small", "shared_large"]
    kernels += [f"registers_{amount}" for amount in ("few", "some", "many", "most")]
    made: dict[int, tuple[str, float]] = {}
    for kernel in kernels:
        Launch(kernel).select(workload)
        seen = workload.ask("attributes")
        room = gpu["shared_bytes_per_block"] - seen["static_shared"]
        sizes = [n for n in (0, 6_300, 20_000, 49_152, 57_400, 116_000) if n < room] + [room]
        for threads, size in itertools.product((32, 65, 96, 128, 256, 416, 640, 1024), sizes):
            number = len(made) + 1
            launch = Launch(kernel, (1, number, 1), (threads, 1, 1), size, wrapped=source.wrapped)
            launch.select(workload)
            warps = workload.ask("occupancy")["blocks"] * math.ceil(threads / gpu["warp_size"])
            if warps == 0:
                continue
            workload.ask("loop", "kernel", 1)
            shared = seen["static_shared"] + size
            what = f"{threads} threads, {seen['registers']} registers, {shared} B shared"
            made[number] = what, warps * gpu["warp_size"] / gpu["threads_per_sm"]
    workload.finish()

    rig.expect_whole(workload, source.stored_as)
    stored = numbered(rig, rig.rows("launches", workload))
    rig.same("launches", len(stored), len(made))
    rig.expect(len(made) >= 100, f"the driver says that only {len(made)} of the shapes can run")
    for number in sorted(stored.keys() & made):
        (what, expected), actual = made[number], stored[number]["theoretical_occupancy"]
        rig.expect(
            actual is not None and abs(actual - expected) < 1e-4,
            f"{what}: occupancy {actual}, but the driver says {expected:.4f}",
        )
    values = {expected for _, expected in made.values()}
    rig.remarks.append(f"{len(made)} shapes with {len(values)} different occupancies")


CHECKS = [
    Check("driver", check_driver, limit_s=40),
    Check("doctor", check_doctor, limit_s=40),
    Check("run", check_run),
    Check("gpu-inject", partial(check_gpu, source=INJECTED)),
    Check("gpu-wrappers", partial(check_gpu, source=WRAPPED)),
    Check("launches-inject", partial(check_launches, source=INJECTED)),
    Check("launches-wrappers", partial(check_launches, source=WRAPPED)),
    Check("launches-both", partial(check_launches, source=BOTH)),
    Check("occupancy-inject", partial(check_occupancy, source=INJECTED)),
    Check("occupancy-wrappers", partial(check_occupancy, source=WRAPPED)),
]
