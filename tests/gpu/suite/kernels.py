"""Launching the kernels of the C workload, and comparing what kstat stored with what it saw."""

from __future__ import annotations

import statistics
from dataclasses import dataclass

from .processes import Json, Workload
from .rig import Rig

# Two events take longer than the kernel between them, and more so around a wrapper's own two.
EVENT_EXCESS_NS = 25_000
TIMER_STEP_NS = 2_000


@dataclass
class Source:
    """A way to capture. `stored_as` is the source that `kstatctl processes` should show."""

    inject: bool
    wrapped: bool
    stored_as: str


INJECTED = Source(inject=True, wrapped=False, stored_as="cupti")
WRAPPED = Source(inject=False, wrapped=True, stored_as="driver")
BOTH = Source(inject=True, wrapped=True, stored_as="cupti")


@dataclass
class Launch:
    kernel: str = "spin"
    grid: tuple[int, int, int] = (1, 1, 1)
    block: tuple[int, int, int] = (32, 1, 1)
    dynamic_shared: int = 0
    cluster: int = 0
    ns: int = 0
    wrapped: bool = False
    extended: bool = False

    def select(self, workload: Workload) -> None:
        """Makes it the workload's next launch."""
        how = (int(self.wrapped), int(self.extended))
        rest = (self.dynamic_shared, self.cluster, self.ns)
        workload.ask("select", self.kernel, *how, *self.grid, *self.block, *rest)


def numbered(rig: Rig, rows: list[Json]) -> dict[int, Json]:
    """Launches that a check numbered in their grid's y. None may be there twice."""
    by_number = {row["grid_dim"][1]: row for row in rows}
    rig.same("launches stored more than once", len(rows) - len(by_number), 0)
    return by_number


def compare_durations(rig: Rig, timed: list[tuple[int, int | None, int]]) -> None:
    """Each item is how long the work spun, what kstat stored and what the events around it said."""
    excesses = []
    for spun_ns, stored_ns, event_ns in timed:
        if stored_ns is None:
            rig.expect(False, f"no duration for work that spun for {spun_ns} ns")
            continue
        rig.expect(
            0.99 * spun_ns - TIMER_STEP_NS <= stored_ns <= 1.01 * event_ns + TIMER_STEP_NS,
            f"{stored_ns} ns stored, but it spun for {spun_ns} and the events say {event_ns}",
        )
        excesses.append(event_ns - stored_ns)
    if rig.expect(excesses, "no duration to compare"):
        excess = statistics.median(excesses)
        rig.figures["spun_stored_event_ns"] = timed
        rig.remarks.append(f"{len(excesses)} durations, a median {excess:.0f} ns below the events")
        rig.expect(excess <= EVENT_EXCESS_NS, f"durations are over {EVENT_EXCESS_NS} ns too short")
