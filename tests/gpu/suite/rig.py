"""What a check works with: a kstatd, the workloads, and a record of what it found."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from .processes import Child, Failure, Json, Log, Refusal, Workload

BUNDLE = Path(__file__).resolve().parent.parent
KSTATCTL = str(BUNDLE / "bin/kstatctl")
INJECTION = str(BUNDLE / "lib/kstat/libkstat-inject.so")
DRIVER_WORKLOAD = [
    str(BUNDLE / path) for path in ("bin/workload", "share/kernels.fatbin", "share/kernels.ptx")
]

# How far a kernel's start may be from the host's clock.
CLOCK_SLACK_NS = 20_000_000


class Skip(Exception):
    """This machine lacks something that the check needs."""


@dataclass
class Check:
    name: str
    run: Callable[[Rig], None]
    limit_s: int = 20
    database: str = "checks.db"


class Machine:
    """What outlasts a check. `found` has what the workloads said of the machine, or why not."""

    def __init__(self, output: Path, rounds: int) -> None:
        self.output = output
        self.rounds = rounds
        self.log = Log(output / "commands.log")
        self.found: dict[str, Json] = {}
        self.profiled: list[Json] = []
        self.interrupted = False


def cupti_for(driver_version: int) -> str | None:
    """A CUPTI that is not too new for the driver: the user's, the bundle's, or one of pip's."""
    if os.environ.get("KSTAT_CUPTI"):
        return os.environ["KSTAT_CUPTI"]
    paths = list(BUNDLE.glob("lib/cupti/libcupti.so.??"))
    for folder in sys.path:
        paths += Path(folder).glob("nvidia/*/lib/libcupti.so.??")
    return next((str(p) for p in paths if int(p.suffix[1:]) <= driver_version // 1000), None)


class Rig:
    def __init__(self, machine: Machine, check: Check, deadline: float) -> None:
        self.machine = machine
        self.check = check
        self.deadline = deadline
        self.problems: list[str] = []
        self.remarks: list[str] = []
        self.figures: Json = {}
        self.children: list[Child] = []
        self.jobs = 0
        # Not in the output folder, since a socket's path must be short.
        self.scratch = Path(tempfile.mkdtemp(prefix="kstat-gpu.", dir="/tmp"))
        self.env = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith("KSTAT") and key != "CUDA_INJECTION64_PATH"
        }
        self.env["KSTAT_SOCKET_DIR"] = str(self.scratch / "run")

    # ---- Findings. A check goes on after a problem, so that one run shows them all.

    def expect(self, holds: object, problem: str) -> bool:
        if not holds:
            self.problems.append(problem)
        return bool(holds)

    def same(self, what: str, actual: object, expected: object) -> bool:
        return self.expect(actual == expected, f"{what}: {actual}, expected {expected}")

    # ---- Processes

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        """Runs a kstatd for the check, and ends all that the check started."""
        argv = [str(BUNDLE / "bin/kstatd"), "--config", "/dev/null"]
        argv += ["--socket-dir", self.env["KSTAT_SOCKET_DIR"]]
        argv += ["--db", str(self.machine.output / self.check.database)]
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, self.scratch, ignore_errors=True)
            if time.monotonic() >= self.deadline:
                raise Failure("not run: the run was interrupted or its time is up")
            daemon = Child(argv, self.env, self.machine.log, self.deadline)
            stack.callback(self.stop, daemon)
            while self.command(KSTATCTL, "status")[0] != 0:
                if daemon.process.poll() is not None:
                    raise Failure(f"kstatd does not start: {daemon.last_words()}")
                time.sleep(0.05)
            yield

    def stop(self, daemon: Child) -> None:
        for child in self.children:
            child.close()
        with contextlib.closing(daemon):
            daemon.deadline = time.monotonic() + 10
            daemon.process.terminate()
            self.same("kstatd's exit status", daemon.wait(), 0)

    def command(self, *argv: str, **env: str) -> tuple[int, str]:
        """Returns the exit status, and the output or else the errors."""
        child = Child(list(argv), {**self.env, **env}, self.machine.log, self.deadline)
        with contextlib.closing(child):
            status, output = child.communicate()
            self.machine.log.write(f"status {status}: {output[:1500]}")
            return status, output or child.stderr()

    def start(self, argv: list[str], **env: str) -> Workload:
        self.jobs += 1
        env = {**self.env, "KSTAT_JOB": f"{self.check.name}.{self.jobs}", **env}
        workload = Workload(argv, env, self.machine.log, self.deadline)
        self.children.append(workload)
        workload.description = workload.receive()
        return workload

    def probe(self, what: str, argv: list[str]) -> Json:
        """Starts a workload without kstat, once a run. Skips the check if it refuses."""
        if what not in self.machine.found:
            try:
                workload = self.start(argv)
                workload.finish()
                self.machine.found[what] = workload.description
            except Refusal as refusal:
                self.machine.found[what] = {"error": str(refusal)}
        if "error" in self.machine.found[what]:
            raise Skip(self.machine.found[what]["error"])
        return self.machine.found[what]

    def gpu(self) -> Json:
        return self.probe("gpu", DRIVER_WORKLOAD)

    def cupti_env(self) -> dict[str, str]:
        path = cupti_for(self.gpu()["driver"])
        return {"KSTAT_CUPTI": path} if path else {}

    def start_driver(self, inject: bool, **env: str) -> Workload:
        self.gpu()
        if inject:
            env.update(self.cupti_env(), CUDA_INJECTION64_PATH=INJECTION)
        return self.start(DRIVER_WORKLOAD, **env)

    def start_torch(self, inject: bool) -> Workload:
        """KSTAT_CUPTI is not set: the injection has to find the CUPTI that PyTorch brings."""
        argv = [sys.executable, str(BUNDLE / "share/train.py"), "cuda"]
        self.gpu()
        self.probe("pytorch", argv)
        return self.start(argv, **({"CUDA_INJECTION64_PATH": INJECTION} if inject else {}))

    # ---- Questions

    def kstatctl(self, *words: str) -> str:
        status, output = self.command(KSTATCTL, *words)
        if status != 0:
            raise Failure(f"kstatctl {words[0]} ended with status {status}: {output.strip()}")
        return output

    def query(self, command: str, workload: Workload, *options: str) -> Json:
        output = self.kstatctl(command, "--format", "json", "--job", workload.job, *options)
        answer: Json = json.loads(output)
        return answer

    def rows(self, command: str, workload: Workload, *options: str) -> list[Json]:
        rows: list[Json] = self.query(command, workload, *options)["rows"]
        return rows

    def count(self, workload: Workload, *options: str) -> int:
        return int(self.rows("summary", workload, *options)[0]["launches"])

    def holes(self, workload: Workload, *options: str) -> list[str]:
        coverage = self.query("summary", workload, *options)["coverage"]
        return sorted(hole["cause"] for hole in coverage["holes"])

    def expect_whole(self, workload: Workload, source: str, holes: tuple[str, ...] = ()) -> bool:
        """The job is one process, from that source, that has ended with no other holes."""
        processes = self.rows("processes", workload)
        found = [(row["source"], row["dropped"], sorted(row["holes"])) for row in processes]
        notes = "".join(f" ({row['note']})" for row in processes if row["note"])
        return self.same(f"source, drops and holes{notes}", found, [(source, 0, list(holes))])


def window(span: Json, slack_ns: int = CLOCK_SLACK_NS) -> list[str]:
    """The filter for a span that a workload answered with."""

    def at(ns: int) -> str:
        return f"@{ns // 10**9}.{ns % 10**9:09}"

    return ["--since", at(span["since_ns"] - slack_ns), "--until", at(span["until_ns"] + slack_ns)]


def apart(workload: Workload, *words: object) -> Json:
    """Asks with the GPU idle before and after, so that window() holds these launches only."""
    time.sleep(3 * CLOCK_SLACK_NS / 1e9)
    span = workload.ask(*words)
    time.sleep(3 * CLOCK_SLACK_NS / 1e9)
    return span
