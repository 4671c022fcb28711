"""What capture costs. Each run is a new process, and runs with and without capture take turns."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Callable

from . import check_torch
from .check_graphs import capture
from .kernels import Launch
from .processes import Json, Workload
from .rig import Check, Rig, apart, window
from .slowdown import PAIRS_MIN, Slowdown, spread

GOAL_PERCENT = 1.0
GOAL_ADDED_US = 1.0

TINY_LAUNCHES = 200_000
GRAPH_NODES = 200
GRAPH_REPLAYS = 1000
TRAINING_STEPS = 100

# Starts a workload and has it do the timed work.
Run = Callable[[], tuple[Workload, Json]]


@dataclass
class Variant:
    """A way to capture the work, and how many launches that should store."""

    name: str
    run: Run
    launches: int
    goal_percent: float | None = None
    goal_added_us: float | None = None
    pairs_ns: list[tuple[int, int]] = field(default_factory=list)


def time_run(rig: Rig, name: str, run: Run, launches: int) -> int | None:
    """The time of one run, if just `launches` of it were stored: losing them would be cheap."""
    workload, span = run()
    workload.finish()
    stored = rig.count(workload, *window(span))
    rig.figures.setdefault("runs", []).append({"variant": name, "stored": stored, **span})
    if not rig.same(f"{name}: a run does not count, launches stored", stored, launches):
        for row in rig.rows("processes", workload):
            rig.problems.append(f"{row['dropped']} dropped, holes {row['holes']}, {row['note']}")
        return None
    return int(span["elapsed_ns"])


def report(rig: Rig, variant: Variant, kernels: int) -> None:
    pairs = variant.pairs_ns
    if not rig.expect(len(pairs) >= PAIRS_MIN, f"{variant.name}: only {len(pairs)} runs count"):
        return
    slowdown = Slowdown.of(pairs, kernels)
    rig.figures[variant.name] = {"kernels": kernels, "pairs": len(pairs), **asdict(slowdown)}
    off, on = (spread(list(runs)) for runs in zip(*pairs))
    rig.remarks.append(f"{variant.name}, {len(pairs)} runs of {kernels} kernels: {on}, off {off}")
    for estimate, unit, goal in (
        (slowdown.percent, "%", variant.goal_percent),
        (slowdown.added_us, "us a kernel", variant.goal_added_us),
    ):
        verdict = f"; goal {goal:g} {unit}: {estimate.against(goal)}" if goal else ""
        rig.remarks.append(f"    {estimate.mean:+.3f} +/- {estimate.margin:.3f} {unit}{verdict}")


def measure(rig: Rig, baseline: Run, variants: list[Variant], kernels: int) -> None:
    """Every other round is in reverse, so that drift cancels. Rounds end early if time is short."""
    order = [Variant("off", baseline, 0), *variants]
    round_s = 0.0
    try:
        for _ in range(rig.machine.rounds):
            started = time.monotonic()
            if started + 1.3 * round_s > rig.deadline:
                rig.remarks.append("there was no time for more rounds")
                break
            times = {each.name: time_run(rig, each.name, each.run, each.launches) for each in order}
            for variant in variants:
                off_ns, on_ns = times["off"], times[variant.name]
                if off_ns and on_ns:
                    variant.pairs_ns.append((off_ns, on_ns))
            order.reverse()
            round_s = time.monotonic() - started
    finally:
        for variant in variants:
            report(rig, variant, kernels)


def measure_training(rig: Rig) -> None:
    def run(inject: bool) -> tuple[Workload, Json]:
        workload = check_torch.start_warm(rig, inject)
        return workload, apart(workload, "train", TRAINING_STEPS)

    kernels = len(check_torch.reference(rig)) // check_torch.STEPS * TRAINING_STEPS
    variant = Variant("injection", partial(run, True), kernels, goal_percent=GOAL_PERCENT)
    measure(rig, partial(run, False), [variant], kernels)


def measure_graph(rig: Rig) -> None:
    def run(inject: bool, mode: str) -> tuple[Workload, Json]:
        workload = rig.start_driver(inject, KSTAT_GRAPHS=mode)
        capture(rig, workload, Launch(ns=2_000), GRAPH_NODES)
        workload.ask("loop", "graph", GRAPH_REPLAYS // 10)
        return workload, apart(workload, "loop", "graph", GRAPH_REPLAYS)

    rig.gpu()
    kernels = GRAPH_NODES * GRAPH_REPLAYS
    variants = [
        Variant(mode, partial(run, True, mode), launches, goal_added_us=GOAL_ADDED_US)
        for mode, launches in (("kernels", kernels), ("whole", GRAPH_REPLAYS))
    ]
    measure(rig, partial(run, False, "kernels"), variants, kernels)


def measure_tiny(rig: Rig, wrappers: bool) -> None:
    def run(on: bool) -> tuple[Workload, Json]:
        workload = rig.start_driver(inject=on and not wrappers)
        Launch("tiny", wrapped=on and wrappers).select(workload)
        workload.ask("loop", "kernel", TINY_LAUNCHES // 10)
        return workload, apart(workload, "loop", "kernel", TINY_LAUNCHES)

    rig.gpu()
    name = "wrappers" if wrappers else "injection"
    variant = Variant(name, partial(run, True), TINY_LAUNCHES, goal_added_us=GOAL_ADDED_US)
    measure(rig, partial(run, False), [variant], TINY_LAUNCHES)


# A limit is for the default number of rounds, and grows with more.
MEASUREMENTS = [
    Check("cost-tiny", partial(measure_tiny, wrappers=False), 50, "cost-tiny.db"),
    Check("cost-graph", measure_graph, 70, "cost-graph.db"),
    Check("cost-training", measure_training, 200, "cost-training.db"),
    Check("cost-wrappers", partial(measure_tiny, wrappers=True), 50, "cost-wrappers.db"),
]
