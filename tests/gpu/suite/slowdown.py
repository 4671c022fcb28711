"""The arithmetic of a measurement: pairs of runs, without and with capture."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass

PAIRS_MIN = 3

# Student's t for 95%, by degrees of freedom. A lower row stands in for one that is left out.
T_95 = {2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 9: 2.262, 14: 2.145, 29: 2.045}


@dataclass
class Estimate:
    mean: float
    margin: float  # of the mean, at 95%

    @staticmethod
    def of(values: list[float]) -> Estimate:
        t = T_95[max(row for row in T_95 if row < len(values))]
        margin = t * statistics.stdev(values) / math.sqrt(len(values))
        return Estimate(statistics.mean(values), margin)

    def against(self, goal: float) -> str:
        if self.mean + self.margin <= goal:
            return "met"
        return "MISSED" if self.mean - self.margin > goal else "too close to tell"


@dataclass
class Slowdown:
    percent: Estimate
    added_us: Estimate  # to each kernel

    @staticmethod
    def of(pairs_ns: list[tuple[int, int]], kernels: int) -> Slowdown:
        return Slowdown(
            Estimate.of([100 * (on - off) / off for off, on in pairs_ns]),
            Estimate.of([(on - off) / kernels / 1000 for off, on in pairs_ns]),
        )


def spread(runs_ns: list[int]) -> str:
    low, middle, high = (pick(runs_ns) / 1e6 for pick in (min, statistics.median, max))
    return f"{middle:.1f} ms ({low:.1f} to {high:.1f})"
