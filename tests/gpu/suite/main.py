"""Runs kstat's checks and measurements on the first visible GPU."""

from __future__ import annotations

import argparse
import fnmatch
import json
import platform
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from . import check_graphs, check_launches, check_timing, check_torch
from .measure import MEASUREMENTS
from .processes import Failure, Json
from .rig import BUNDLE, Check, Machine, Rig, Skip
from .slowdown import PAIRS_MIN

CHECKS = [
    *check_launches.CHECKS,
    *check_graphs.CHECKS,
    *check_timing.CHECKS,
    *check_torch.CHECKS,
    *MEASUREMENTS,
]
ROUNDS = 6
PROBLEMS_SHOWN = 5


def parse_arguments() -> tuple[argparse.Namespace, list[Check]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a check, or a pattern such as 'torch-*'")
    add("--list", action="store_true", help="print the names and exit")
    add("-o", "--output", type=Path, metavar="DIR", help="default: kstat-gpu-DATE-TIME")
    add("--time-limit", type=float, default=500, metavar="SECONDS", help="default: %(default)s")
    add("--rounds", type=int, default=ROUNDS, help="of each measurement; default: %(default)s")
    options = parser.parse_intermixed_args()
    if options.rounds < PAIRS_MIN:
        parser.error(f"a spread needs at least {PAIRS_MIN} rounds")
    if not options.time_limit > 0:
        parser.error("the time limit must be above 0")
    chosen = set()
    for pattern in options.names or ["*"]:
        names = fnmatch.filter([check.name for check in CHECKS], pattern)
        if not names:
            parser.error(f"there is no check '{pattern}': see --list")
        chosen.update(names)
    return options, [check for check in CHECKS if check.name in chosen]


def read_manifest() -> Json:
    """Exits unless this is a bundle whose programs can run here."""
    try:
        manifest: Json = json.loads((BUNDLE / "manifest.json").read_text())
    except FileNotFoundError:
        sys.exit(f"{BUNDLE} is not a bundle: build one with 'make gpu-bundle', and run it there")
    if manifest["machine"] != platform.machine():
        sys.exit(f"the bundle is for {manifest['machine']}, and this is {platform.machine()}")
    needed, here = manifest["glibc"], platform.libc_ver()[1] or "0"
    if [int(part) for part in here.split(".")] < [int(part) for part in needed.split(".")]:
        sys.exit(
            f"the bundle needs glibc {needed}, and this is {here}: build it on an older system"
        )
    return manifest


def make_output(folder: Path | None) -> Path:
    folder = (folder or Path(time.strftime("kstat-gpu-%Y%m%d-%H%M%S"))).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "results.json").touch(exist_ok=False)
    except OSError as error:
        sys.exit(f"cannot write new results to {folder}: {error}")
    return folder


def run_check(machine: Machine, check: Check, deadline: float) -> Json:
    started = time.monotonic()
    scale = max(machine.rounds / ROUNDS, 1) if check in MEASUREMENTS else 1
    machine.log.write(f"==== {check.name}")
    rig = Rig(machine, check, min(deadline, started + scale * check.limit_s))
    skipped = None
    try:
        with rig.serving():
            check.run(rig)
    except Skip as reason:
        skipped = str(reason)
    except Failure as failure:
        rig.problems.insert(0, str(failure))
    except KeyboardInterrupt:
        rig.problems.insert(0, "interrupted")
        machine.interrupted = True
    except Exception as error:
        machine.log.write(traceback.format_exc())
        place = traceback.extract_tb(error.__traceback__)[-1]
        rig.problems.insert(0, f"{error!r} at {Path(place.filename).name}:{place.lineno}")
    return {
        "name": check.name,
        "status": "failed" if rig.problems else "skipped" if skipped else "passed",
        "seconds": round(time.monotonic() - started, 1),
        "skipped_because": skipped,
        "problems": list(dict.fromkeys(rig.problems)),
        "remarks": rig.remarks,
        "figures": rig.figures,
    }


def describe(result: Json) -> str:
    """Short, however much went wrong. results.json has the rest."""
    if result["status"] == "skipped":
        return f"skipped {result['name']}: {result['skipped_because']}"
    problems = result["problems"]
    lines = result["remarks"] + [f"! {problem[:240]}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        lines.append(f"! and {len(problems) - PROBLEMS_SHOWN} more")
    head = f"{'FAILED' if problems else 'passed':7} {result['name']} ({result['seconds']} s)"
    return "\n        ".join([head, *lines])


def main() -> int:
    options, checks = parse_arguments()
    if options.list:
        print("\n".join(check.name for check in checks))
        return 0
    manifest = read_manifest()
    machine = Machine(make_output(options.output), options.rounds)
    deadline = time.monotonic() + options.time_limit
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)

    results: list[Json] = []
    record = {"bundle": manifest, "system": platform.platform(), "found": machine.found}
    for check in checks:
        results.append(run_check(machine, check, 0 if machine.interrupted else deadline))
        text = json.dumps({**record, "checks": results}, indent=1)
        (machine.output / "results.json").write_text(text + "\n")
        machine.log.write(describe(results[-1]))
        print(describe(results[-1]), flush=True)

    counts = Counter(result["status"] for result in results)
    print(f"\nResults, logs and databases are in {machine.output}")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 0 if counts["passed"] and not counts["failed"] else 1
