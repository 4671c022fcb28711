"""When launches are recorded: how soon, in a duty cycle, and around a pause."""

from __future__ import annotations

import time
from functools import partial

from .kernels import INJECTED, WRAPPED, Launch, Source, numbered
from .processes import Json, Workload
from .rig import Check, Rig, window

# "About 2 s", for a launch to be queryable and for a pause to take effect.
SOON_S = 2.5


def check_freshness(rig: Rig, source: Source) -> None:
    workload = rig.start_driver(source.inject)
    Launch(wrapped=source.wrapped).select(workload)
    delays = []
    for launches in range(1, 5):
        workload.ask("loop", "kernel", 1)
        launched = time.monotonic()
        while rig.count(workload) < launches:
            if not rig.expect(time.monotonic() - launched < 3 * SOON_S, "a launch never showed"):
                return
            time.sleep(0.05)
        delays.append(time.monotonic() - launched)
    workload.finish()
    rig.figures["delays_s"] = delays
    rig.remarks.append(f"queryable after {min(delays):.2f} to {max(delays):.2f} s")
    rig.expect(max(delays) <= SOON_S, f"a launch took over {SOON_S} s to show")


class Ticker:
    """Numbered launches at a steady pace."""

    def __init__(self, rig: Rig, workload: Workload, source: Source) -> None:
        self.rig, self.workload, self.source = rig, workload, source
        self.spans: dict[int, Json] = {}

    def run(self, seconds: float) -> set[int]:
        before = set(self.spans)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            number = len(self.spans) + 1
            Launch(grid=(1, number, 1), wrapped=self.source.wrapped).select(self.workload)
            self.spans[number] = self.workload.ask("loop", "kernel", 1)
            time.sleep(0.04)
        return set(self.spans) - before

    def finish(self, cause: str) -> set[int]:
        """Returns the stored launches. Coverage must own up to the time of each of the others."""
        self.workload.finish()
        self.rig.expect_whole(self.workload, self.source.stored_as, (cause,))
        stored = set(numbered(self.rig, self.rig.rows("launches", self.workload)))
        unreported = [
            number
            for number in sorted(set(self.spans) - stored)
            if cause not in self.rig.holes(self.workload, *window(self.spans[number], 1_000_000))
        ]
        self.rig.same("launches that are missing outside any hole", unreported, [])
        self.rig.remarks.append(f"{len(stored)} of {len(self.spans)} launches stored")
        return stored


def check_duty_cycle(rig: Rig) -> None:
    ticker = Ticker(rig, rig.start_driver(inject=True, KSTAT_DUTY="1s/3s"), INJECTED)
    made = ticker.run(9)
    stored = ticker.finish("duty_cycle")
    share = len(stored) / len(made)
    rig.expect(0.2 <= share <= 0.5, f"{share:.0%} of the launches stored, expected a third")
    stretches = sum(number - 1 not in stored for number in stored)
    rig.expect(3 <= stretches <= 5, f"{stretches} stretches recorded in three cycles")


def check_pause(rig: Rig, source: Source) -> None:
    workload = rig.start_driver(source.inject)
    ticker = Ticker(rig, workload, source)
    before = ticker.run(1.5)
    rig.kstatctl("pause", "--pid", str(workload.pid))
    ticker.run(SOON_S)
    during = ticker.run(0.5)
    rig.kstatctl("resume", "--pid", str(workload.pid))
    ticker.run(SOON_S)
    after = ticker.run(0.5)
    stored = ticker.finish("pause")
    rig.same("launches missing from before the pause", sorted(before - stored), [])
    rig.same("launches stored during the pause", sorted(during & stored), [])
    rig.same("launches missing after the pause", sorted(after - stored), [])


CHECKS = [
    Check("fresh-inject", partial(check_freshness, source=INJECTED)),
    Check("fresh-wrappers", partial(check_freshness, source=WRAPPED)),
    Check("duty-cycle", check_duty_cycle, limit_s=30),
    Check("pause-inject", partial(check_pause, source=INJECTED), limit_s=30),
    Check("pause-wrappers", partial(check_pause, source=WRAPPED), limit_s=30),
]
