"""What the soak asks of kstatd: processes that come and go, and questions meanwhile."""

import itertools
import json
import os
import random
import threading
import time
from dataclasses import dataclass

from node import Failure, Node

RANKS_PER_JOB = 8

# Of the time, the share in which a question is open.
ASKING_SHARE = 0.15

QUESTIONS = [
    "--format json summary",
    "--format json status",
    "--format json kernels --window 5m",
    "--format json kernels --by shape --job {job}",
    "--format json processes --since 2m",
    "--format json jobs",
    "--format json gpus --since 90s",
    "--format json launches --job {job} --limit 100",
    "export --format csv --since 2m --limit 50000",
    "export --format json --job {job} --limit 20000",
    "export --format chrome --limit 50000",
]


@dataclass
class Totals:
    launches: int = 0
    total_ns: int = 0
    dropped: int = 0

    def __str__(self) -> str:
        return f"{self.launches:,} launches, {self.total_ns:,} ns, {self.dropped:,} dropped"


class Load:
    def __init__(self, node: Node, process_launches: int, seed: int) -> None:
        self.node = node
        self.process_launches = process_launches
        self.seed = seed
        self.uids = [0, 61001, 61002] if os.geteuid() == 0 else [os.geteuid()]

        self.lock = threading.Lock()  # for what the producers' threads share:
        self.goal = float("inf")  # no process starts once so many launches are handed out
        self.handed_out = 0
        self.processes = 0
        self.accepted = {uid: Totals() for uid in self.uids}

        self.answered = 0
        self.cut_short = 0
        self.query_errors: list[str] = []

    def launches(self) -> int:
        return sum(totals.launches for totals in self.accepted.values())

    def produce(self, done: threading.Event) -> None:
        """Runs one process after another."""
        while not done.is_set():
            with self.lock:
                number = self.processes
                share = random.Random(f"{self.seed} {number}").uniform(0, 2)
                launches = int(min(share * self.process_launches + 1, self.goal - self.handed_out))
                if launches <= 0:
                    return
                self.processes += 1
                self.handed_out += launches

            job = number // RANKS_PER_JOB
            uid = self.uids[job % len(self.uids)]
            result = self.node.run(uid, "./soak-producer", str(number), str(launches),
                                   KSTAT_JOB=f"job-{job}")
            if result.returncode != 0:
                raise Failure(f"process {number} failed: {result.stderr.strip()}")
            accepted, total_ns, dropped = map(int, result.stdout.split())
            with self.lock:
                self.accepted[uid].launches += accepted
                self.accepted[uid].total_ns += total_ns
                self.accepted[uid].dropped += dropped

    def ask_once(self, question: str, uid: int) -> None:
        kills = self.node.kills
        if not self.node.answering.is_set():
            return
        acknowledged = self.launches() if uid == os.geteuid() else self.accepted[uid].launches
        result = self.node.run(uid, "./kstatctl", *question.split())

        fault = ""
        if result.returncode == 1 and self.node.kills != kills:
            self.cut_short += 1
            return
        if result.returncode != 0:
            fault = f"status {result.returncode}: {result.stderr.strip()}"
        elif question.startswith("--format json"):
            answer = json.loads(result.stdout)
            if answer.get("coverage", {}).get("damaged_chunks"):
                fault = "it found damaged chunks"
            elif question.endswith("summary") and answer["rows"][0]["launches"] < acknowledged:
                fault = f"{answer['rows'][0]['launches']} launches, of {acknowledged} acknowledged"
        if fault:
            self.query_errors.append(f"uid {uid}: kstatctl {question}: {fault}")
        else:
            self.answered += 1

    def ask(self, done: threading.Event) -> None:
        """Asks each question in turn, at least once, as any user and about any job so far."""
        chance = random.Random(self.seed)
        for asked, question in enumerate(itertools.cycle(QUESTIONS), 1):
            while not self.node.answering.wait(0.1) and not done.is_set():
                continue
            began = time.monotonic()
            job = chance.randint(0, self.processes // RANKS_PER_JOB)
            self.ask_once(question.format(job=f"job-{job}"), chance.choice(self.uids))
            rest = (time.monotonic() - began) * (1 / ASKING_SHARE - 1)
            if done.wait(rest) and (asked >= len(QUESTIONS) or self.node.abandoned):
                return
