"""An unchanged PyTorch program, with torch.profiler as the reference and as a neighbour."""

from __future__ import annotations

import time
from collections import Counter
from pathlib import Path

from .check_timing import SOON_S
from .processes import Failure, Json, Workload
from .rig import BUNDLE, INJECTION, Check, Rig, apart, window

STEPS = 10
SHAPE = ("grid_dim", "block_dim", "register_count", "shared_memory_bytes")


def start_warm(rig: Rig, inject: bool) -> Workload:
    """The first steps also launch kernels that set things up, and run at a lower clock."""
    workload = rig.start_torch(inject)
    workload.ask("train", 2 * STEPS)
    return workload


def reference(rig: Rig) -> list[Json]:
    """The kernels of STEPS steps as torch.profiler sees them without kstat. Taken once a run."""
    if not rig.machine.profiled:
        workload = start_warm(rig, inject=False)
        kernels = workload.ask("profile", STEPS)["kernels"]
        workload.finish()
        if not kernels or len(kernels) % STEPS:
            raise Failure(f"even without kstat, {STEPS} steps profile as {len(kernels)} kernels")
        rig.machine.profiled = kernels
    return rig.machine.profiled


def durations_by_name(kernels: list[Json]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for kernel in kernels:
        totals[kernel["kernel_name"]] += kernel["duration_ns"] or 0
    return totals


def compare_counts(rig: Rig, stored: list[Json], profiled: list[Json]) -> None:
    rig.same("launches", len(stored), len(profiled))
    for keys in (("kernel_name",), SHAPE):
        ours, theirs = (
            Counter(", ".join(str(kernel[key]) for key in keys) for kernel in kernels)
            for kernels in (stored, profiled)
        )
        for kind in sorted(ours.keys() | theirs.keys()):
            rig.expect(ours[kind] == theirs[kind], f"{ours[kind]}, not {theirs[kind]}, of {kind}")


def compare_times(rig: Rig, stored: list[Json], profiled: list[Json]) -> None:
    """The two come from different runs, hence the room."""
    ours, theirs = durations_by_name(stored), durations_by_name(profiled)
    total_ns = sum(theirs.values())
    ratio = sum(ours.values()) / total_ns
    rig.remarks.append(f"{len(stored)} launches in {ratio:.3f} of the profiler's kernel time")
    rig.expect(abs(ratio - 1) <= 0.1, "the total time is over 10% off")
    rig.figures["stored_profiled_ns"] = {name: (ours[name], ns) for name, ns in theirs.items()}
    for name, ns in theirs.items():
        if ns >= 0.03 * total_ns:
            rig.expect(abs(ours[name] / ns - 1) <= 0.2, f"{ours[name]} ns, not {ns}, in {name}")


def check_counts(rig: Rig) -> None:
    profiled = reference(rig)
    workload = start_warm(rig, inject=True)
    span = apart(workload, "train", STEPS)
    libraries = workload.ask("libraries")["paths"]
    workload.finish()

    cuptis = [path for path in libraries if Path(path).name.startswith("libcupti")]
    rig.figures["cupti"] = cuptis
    rig.expect(len(cuptis) <= 1, f"more than one CUPTI in the process: {cuptis}")
    ours = [path for path in libraries if BUNDLE in Path(path).parents and path not in cuptis]
    rig.same("the bundle's libraries in Python", ours, [INJECTION])
    rig.expect_whole(workload, "cupti")
    stored = rig.rows("launches", workload, *window(span))
    # The profiler leaves long names mangled.
    names = {kernel["kernel_name"] for kernel in profiled}
    for row in stored:
        if row["raw_name"] in names:
            row["kernel_name"] = row["raw_name"]
    compare_counts(rig, stored, profiled)
    compare_times(rig, stored, profiled)


def check_data_loader(rig: Rig) -> None:
    expected = len(reference(rig))
    workload = start_warm(rig, inject=True)
    spans = {command: apart(workload, command, STEPS) for command in ("load", "train")}
    workload.finish()
    rig.expect_whole(workload, "cupti")
    for command, span in spans.items():
        rig.same(f"launches of '{command}'", rig.count(workload, *window(span)), expected)


def check_beside_profiler(rig: Rig) -> None:
    """The first profile starts while kstat has records pending, the second after it has noticed."""
    expected = len(reference(rig))
    workload = start_warm(rig, inject=True)
    spans = {"well before": apart(workload, "train", STEPS)}
    time.sleep(SOON_S)
    spans["just before"] = apart(workload, "train", STEPS)
    spans["first profile"] = apart(workload, "profile", STEPS)
    spans["between"] = apart(workload, "train", STEPS)
    time.sleep(SOON_S)
    spans["second profile"] = apart(workload, "profile", STEPS)
    spans["after"] = apart(workload, "train", STEPS)
    workload.finish()

    counts = {name: rig.count(workload, *window(span)) for name, span in spans.items()}
    rig.remarks.append(f"stored of {expected} each: {counts}")
    rig.same("launches well before the profiler", counts["well before"], expected)
    for name, span in spans.items():
        if "kernels" in span:
            rig.same(f"kernels in the {name}", len(span["kernels"]), expected)
        rig.expect(counts[name] <= expected, f"{name}: more launches stored than made")
        if counts[name] < expected:
            rig.expect(rig.holes(workload, *window(span)), f"{name}: launches lost, but no hole")
    if min(counts.values()) < expected:
        notes = [row["note"] for row in rig.rows("processes", workload) if row["note"]]
        rig.expect(notes, "launches were lost, but 'kstatctl processes' does not say why")
        rig.remarks += notes


# The first import of PyTorch from a cold disk can take a minute.
CHECKS = [
    Check("torch-counts", check_counts, limit_s=150),
    Check("torch-loader", check_data_loader, limit_s=120),
    Check("torch-profiler", check_beside_profiler, limit_s=120),
]
