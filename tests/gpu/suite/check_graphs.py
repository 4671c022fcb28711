"""CUDA graphs: both modes of the injection, and the wrappers while a graph is captured."""

from __future__ import annotations

import time
from functools import partial

from .kernels import Launch, compare_durations
from .processes import Workload
from .rig import Check, Rig

NODES = 8
NODE_NS = 100_000
REPLAYS = 20


def capture(rig: Rig, workload: Workload, launch: Launch, nodes: int, hold_s: float = 0) -> None:
    launch.select(workload)
    workload.ask("begin_capture")
    workload.ask("queue", nodes)
    time.sleep(hold_s)
    rig.same("nodes in the graph", workload.ask("end_capture")["nodes"], nodes)


def check_replays(rig: Rig, mode: str) -> None:
    workload = rig.start_driver(inject=True, KSTAT_GRAPHS=mode)
    capture(rig, workload, Launch(ns=NODE_NS), NODES)
    event_ns = [workload.ask("time", "graph")["event_ns"] for _ in range(REPLAYS)]
    workload.finish()

    rig.expect_whole(workload, "cupti", ("graph_level",) if mode == "whole" else ())
    rows = rig.rows("launches", workload)
    outside = [row["kernel_name"] for row in rows if row["graph_id"] is None]
    rig.same("launches outside the graph", (len(outside), set(outside)), (REPLAYS, {"gate"}))
    inside = [row for row in rows if row["graph_id"] is not None]
    rig.same("graph ids", len({row["graph_id"] for row in inside}), 1)
    if mode == "kernels":
        rig.same("kernels in the graph", {row["kernel_name"] for row in inside}, {"spin"})
    each = NODES if mode == "kernels" else 1
    if not rig.same("launches in the graph", len(inside), REPLAYS * each):
        return
    timed = []
    for replay in range(REPLAYS):
        first, last = inside[replay * each], inside[(replay + 1) * each - 1]
        span_ns = last["start_ns"] + last["duration_ns"] - first["start_ns"]
        timed.append((NODES * NODE_NS, span_ns, event_ns[replay]))
    compare_durations(rig, timed)


def check_wrappers_in_capture(rig: Rig) -> None:
    """A launch is still running when the capture begins, so libkstat polls its events meanwhile."""
    workload = rig.start_driver(inject=False)
    # Loading a kernel can wait for the GPU, so the one to be captured is loaded first.
    Launch().select(workload)
    Launch("shared_small", ns=500_000_000, wrapped=True).select(workload)
    workload.ask("queue", 1)
    capture(rig, workload, Launch(ns=NODE_NS, wrapped=True), NODES, hold_s=1.5)
    capture(rig, workload, Launch(ns=NODE_NS, wrapped=True, extended=True), NODES)
    event_ns = workload.ask("time", "graph")["event_ns"]
    rig.expect(event_ns >= 0.95 * NODES * NODE_NS, f"the replay took only {event_ns} ns")
    Launch("tiny", wrapped=True).select(workload)
    workload.ask("loop", "kernel", 1)
    workload.finish()

    stored = [
        (row["kernel_name"], row["duration_ns"] is not None)
        for row in rig.rows("launches", workload)
    ]
    rig.same("launches, and if they are timed", stored, [("shared_small", True), ("tiny", True)])


CHECKS = [
    Check("graphs-kernels", partial(check_replays, mode="kernels")),
    Check("graphs-whole", partial(check_replays, mode="whole")),
    Check("graphs-wrappers", check_wrappers_in_capture),
]
