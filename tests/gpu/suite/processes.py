"""Child processes, each in a process group of its own and none waited for without a limit."""

from __future__ import annotations

import contextlib
import json
import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]


class Failure(Exception):
    """The check cannot go on."""


class Refusal(Failure):
    """A workload said why it cannot go on, as opposed to crashing or hanging."""


class Log:
    """One file for every command and all that it prints."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("a", buffering=1, errors="replace")
        self.started = time.monotonic()

    def write(self, text: str) -> None:
        self.file.write(f"[{time.monotonic() - self.started:7.3f}] {text.rstrip()}\n")


class Child:
    def __init__(self, argv: list[str], env: dict[str, str], log: Log, deadline: float) -> None:
        self.name = Path(argv[1] if argv[1].endswith(".py") else argv[0]).name
        self.log = log
        self.deadline = deadline
        self.errors: IO[bytes] = tempfile.TemporaryFile()
        self.unread = b""
        changes = [f"{key}={value}" for key, value in env.items() if os.environ.get(key) != value]
        log.write("$ " + shlex.join(changes + argv))
        self.process = subprocess.Popen(
            argv,
            env=env,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.pid = self.process.pid

    def stderr(self) -> str:
        fd = self.errors.fileno()
        return os.pread(fd, os.fstat(fd).st_size, 0).decode(errors="replace")

    def last_words(self) -> str:
        return " | ".join(self.stderr().strip().splitlines()[-3:])

    def timed_out(self) -> Failure:
        for task in Path(f"/proc/{self.pid}/task").glob("*"):
            with contextlib.suppress(OSError):
                name, where = ((task / file).read_text().strip() for file in ("comm", "wchan"))
                self.log.write(f"thread {task.name} ({name}) is in {where}")
        return Failure(f"{self.name} timed out")

    def read_more(self) -> bool:
        left = self.deadline - time.monotonic()
        if left <= 0 or not select.select([self.output], [], [], left)[0]:
            raise self.timed_out()
        data = os.read(self.output.fileno(), 1 << 20)
        self.unread += data
        return bool(data)

    def read_line(self) -> str:
        while b"\n" not in self.unread:
            if not self.read_more():
                raise Failure(f"{self.name} ended with status {self.wait()}: {self.last_words()}")
        line, self.unread = self.unread.split(b"\n", 1)
        return line.decode(errors="replace")

    def wait(self) -> int:
        try:
            return self.process.wait(max(self.deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            raise self.timed_out() from None

    def communicate(self) -> tuple[int, str]:
        """Ends its input, and returns its exit status and the rest of its output."""
        self.input.close()
        while self.read_more():
            pass
        return self.wait(), self.unread.decode(errors="replace")

    def close(self) -> None:
        """Kills what is left of it. A process that is stuck in the driver may outlast that."""
        if self.errors.closed:
            return
        if self.process.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(2)
        if self.stderr():
            self.log.write(f"{self.name} on standard error:\n{self.stderr()[-50_000:]}")
        for file in (self.errors, self.input, self.output):
            file.close()


class Workload(Child):
    """A program of workload/. Its launches are those of `job`."""

    def __init__(self, argv: list[str], env: dict[str, str], log: Log, deadline: float) -> None:
        super().__init__(argv, env, log, deadline)
        self.job = env["KSTAT_JOB"]
        self.description: Json = {}

    def receive(self) -> Json:
        line = self.read_line()
        self.log.write(f"< {line[:400]}")
        try:
            answer: Json = json.loads(line)
        except ValueError:
            raise Failure(f"{self.name} printed something that is no answer: {line}") from None
        if "error" in answer:
            raise Refusal(answer["error"])
        return answer

    def ask(self, *words: object) -> Json:
        line = " ".join(map(str, words))
        self.log.write(f"> {line}")
        with contextlib.suppress(BrokenPipeError):
            self.input.write(f"{line}\n".encode())
        return self.receive()

    def finish(self) -> None:
        """Lets it exit as a program does, which is when kstat sends what is left."""
        status, _ = self.communicate()
        if status != 0:
            raise Failure(f"{self.name} ended with status {status}: {self.last_words()}")
