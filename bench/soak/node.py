"""The kstatd under test: starting and killing it, asking it, and watching what it uses."""

import json
import os
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

PATIENCE_S = 300
SAMPLE_PERIOD_S = 0.005
SAMPLES_PER_USAGE = 20


class Failure(Exception):
    """The soak cannot go on."""


@dataclass
class Usage:
    resident_bytes: int
    descriptors: int


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


class Node:
    def __init__(self, folder: Path, build: Path, max_size: int) -> None:
        self.folder = folder
        self.db = folder / "kstat.db"
        self.log = folder / "kstatd.log"
        self.max_size = max_size
        self.daemon: Optional[subprocess.Popen[bytes]] = None
        self.children: set[subprocess.Popen[str]] = set()
        self.abandoned = False
        self.answering = threading.Event()
        self.kills = 0
        self.peak_bytes = 0
        self.size_samples = 0
        self.usage: list[Usage] = []

        # Other users may not be able to reach the build folder.
        folder.chmod(0o755)
        for program in ("kstatd", "kstatctl", "bench/soak-producer"):
            shutil.copy(build / program, folder)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("KSTAT_")}
        self.environment["KSTAT_SOCKET_DIR"] = str(folder / "run")

    def run(self, uid: int, *command: str, **variables: str) -> "subprocess.CompletedProcess[str]":
        identity: dict[str, Any] = {}
        if uid != os.geteuid():
            identity = {"user": uid, "group": uid, "extra_groups": []}
        with subprocess.Popen(command, cwd=self.folder, env=self.environment | variables, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, **identity) as child:
            self.children.add(child)
            try:
                output, errors = child.communicate(timeout=0 if self.abandoned else PATIENCE_S)
            finally:
                child.kill()
                self.children.remove(child)
        return subprocess.CompletedProcess(command, child.returncode, output, errors)

    def ask(self, *arguments: str) -> Any:
        result = self.run(os.geteuid(), "./kstatctl", "--format", "json", *arguments)
        if result.returncode != 0:
            raise Failure(f"kstatctl {' '.join(arguments)}: {result.stderr.strip()}")
        return json.loads(result.stdout)

    def start(self) -> None:
        command = ["./kstatd", "--config", "/dev/null", "--socket-dir", str(self.folder / "run"),
                   "--db", str(self.db), "--max-size", str(self.max_size)]
        with self.log.open("ab") as log:
            self.daemon = subprocess.Popen(command, cwd=self.folder, env=self.environment,
                                           stdout=log, stderr=log)

    def check_alive(self) -> None:
        assert self.daemon
        if self.daemon.poll() is not None:
            raise Failure(f"kstatd ended by itself, with status {self.daemon.returncode}")

    def wait_until_answering(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self.run(os.geteuid(), "./kstatctl", "status").returncode != 0:
            self.check_alive()
            if time.monotonic() > deadline:
                raise Failure("kstatd does not answer")
            time.sleep(0.02)
        self.answering.set()

    def kill(self) -> None:
        """A query that finds `kills` changed, or began without `answering`, may have been hit."""
        self.check_alive()
        self.answering.clear()
        self.kills += 1
        assert self.daemon
        self.daemon.kill()
        self.daemon.wait()

    def abandon(self) -> None:
        """Ends all that was started, and whatever another thread starts from now on."""
        self.abandoned = True
        for child in list(self.children):
            child.kill()
        if self.daemon:
            self.daemon.kill()
            self.daemon.wait()

    def stop(self) -> None:
        assert self.daemon
        self.daemon.terminate()
        if self.daemon.wait(PATIENCE_S) != 0:
            raise Failure(f"kstatd stopped with status {self.daemon.returncode}")

    def sample_usage(self) -> None:
        assert self.daemon
        process = Path(f"/proc/{self.daemon.pid}")
        try:
            pages = int((process / "statm").read_text().split()[1])
            descriptors = len(os.listdir(process / "fd"))
        except OSError:
            return  # it has just been killed
        self.usage.append(Usage(pages * os.sysconf("SC_PAGESIZE"), descriptors))

    def watch(self, done: threading.Event) -> None:
        wal = Path(f"{self.db}-wal")
        while not done.wait(SAMPLE_PERIOD_S):
            # The two cannot be measured at one moment, so the database is, before and after.
            before, wal_bytes, after = size_of(self.db), size_of(wal), size_of(self.db)
            self.peak_bytes = max(self.peak_bytes, min(before, after) + wal_bytes)
            self.size_samples += 1
            if self.size_samples % SAMPLES_PER_USAGE == 0 and self.answering.is_set():
                self.sample_usage()
