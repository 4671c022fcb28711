#!/usr/bin/env -S python3 -B
"""usage: release.py freeze|database|stream|names FOLDER

Holds this build to what a release promised: docs/compatibility.md. `freeze` fills the folder once,
at the release, and the others check against it. The programs come from PATH.
"""

import contextlib
import gzip
import io
import json
import math
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from rig import Daemon, tap, wait_until

TOOLS = Path(__file__).resolve().parent.parent / "tools"
START = "start=1750000000000000000"

# Their values are facts about the launches, which no later version may change.
FACTS = [
    ["summary"], ["kernels"], ["kernels", "--by", "shape"], ["processes"], ["jobs"], ["gpus"],
    ["summary", "--since", "@1750000000.002", "--until", "@1750000061"],
    ["history", "--job", "live", "--step", "1m"], ["launches", "--limit", "5"],
    ["export", "--format", "json", "--kernel", "scale"],
    ["export", "--format", "csv", "--job", "killed"],
]

# Their values may be judged better later, and only their keys are fixed.
JUDGEMENTS = [
    ["status"], ["top", "--window", "all"], ["advise"], ["last"], ["gaps", "--job", "train"],
    ["stragglers", "--job", "train"], ["diff", "--job", "train", "--rank", "1", "--against-rank", "0"],
    ["occupancy", "--kernel", "scale"], ["report", "--job", "train"], ["pause", "--job", "none"],
    ["export", "--format", "chrome", "--job", "killed"],
    *(["sql", f"SELECT * FROM {view} LIMIT 1"] for view in
      "launches timeline minutes processes gpus kernels shapes holes".split()),
]
REQUESTS = [
    {"op": "kernels", "by": "shape_and_gpu", "busy": True},
    *({"op": op} for op in "hello status processes jobs gpus extents launches export history last "
      "gaps ranks collectives swarms packed_kernels".split()),
]

# These tell of who sent a stream and when, and not of what is in it.
OF_THE_SENDER = {"uid", "user", "pid", "connected_ns", "seen_ns", "last_ns", "slurm_job", "pod",
                 "container"}

PRODUCERS = {
    "live": ["gpu=0", START, "name=_Z5scalePfi", "grid=64", "block=256", "registers=32",
             "shared=1024", "duration=1500", "achieved=0.5", "jitter=900", "record=4", "stream=9",
             "name=gemm<128, \"é\">", "achieved=-1", "duration=40000", "step=100000000",
             "record=700", "gpu=1", "duration=-1", "record=2", "pause=1", "pause=0"],
    "killed": ["gpu=1", START, "name==sum", "duration=7", "record=3", "vanish=1"],
}


def names_in(value, path=""):
    if isinstance(value, list):
        return {name for item in value for name in names_in(item, path)}
    if not isinstance(value, dict):
        return {path}
    return {path} | {name for key in value for name in names_in(value[key], f"{path}.{key}")}


def help_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def list_names(daemon):
    """Every name that a program may have come to rely on."""
    names = {f"kstatd {flag}" for flag in re.findall(r"^  (--[\w-]+)", help_of("kstatd", "--help"), re.M)}
    commands = help_of("kstatctl", "help").partition("Commands:\n")[2].partition("\n\n")[0]
    for command in re.findall(r"^  (\w+) ", commands, re.M):
        flags = re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", help_of("kstatctl", "help", command), re.M)
        names |= {f"kstatctl {command} {flag}" for flag in flags}
    for words in FACTS + JUDGEMENTS:
        names |= names_in(daemon.ask(*words), f"json {' '.join(words[:2 if words[0] == 'sql' else 1])} ")
    for request in REQUESTS:
        names |= names_in(daemon.request(request), f"request {request['op']} ")
    for metric, labels in re.findall(r"^(kstat_\w+)(\{.*\})? ", daemon.scrape(), re.M):
        names |= {f"metric {metric} {label}" for label in ["", *re.findall(r'[{,](\w+)="', labels)]}
    return {name.rstrip() for name in names}


def facts_of(daemon):
    return {" ".join(words): daemon.ask(*words) for words in FACTS}


def differences(old, new, path, ignored):
    """An object may gain keys, and a line of CSV columns."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - ignored:
            yield from differences(old[key], new.get(key, "nothing"), f"{path}.{key}", ignored)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{index}]", ignored)
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=1e-9):
            yield f"{path}: was {old}, is {new}"
    elif old != new and not ("csv" in path and str(new).startswith(f"{old},")):
        yield f"{path}: was {old!r}, is {new!r}"


def unpack_database(folder, work):
    (work / "kstat.db").write_bytes(gzip.decompress((folder / "kstat.db.gz").read_bytes()))


def replay(daemon, folder):
    for job in PRODUCERS:
        sent = (folder / f"{job}.sent").read_bytes()
        if daemon.relay(io.BytesIO(sent), len) != (sent, (folder / f"{job}.got").read_bytes()):
            yield f"the acknowledgements of {job}.sent differ"
    wait_until(lambda: all(row["state"] != "running" for row in daemon.ask("processes")["rows"]))


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def check_database(folder, work):
    """As a service, which migrates it, and then as an archive."""
    unpack_database(folder, work)
    for flags in [], ["--read-only"]:
        with Daemon(work, *flags) as daemon:
            daemon.settle()
            yield from differences(load(folder / "database.json.gz"), facts_of(daemon), "", {"user"})


def check_stream(folder, work):
    with Daemon(work) as daemon:
        yield from replay(daemon, folder)
        old = load(folder / "stream.json.gz")
        old = {question: answer for question, answer in old.items() if "csv" not in question}
        yield from differences(old, facts_of(daemon), "", OF_THE_SENDER)


def current_names(folder, work):
    """Metrics need live launches, and the stream is new only to another database."""
    with Daemon(work) as daemon:
        list(replay(daemon, folder))
        import_job(daemon, "train", "--slow-gpu=1=20")
        return list_names(daemon)


def check_names(folder, work):
    released = set((folder / "names.txt").read_text().splitlines())
    return (f"{name} is gone" for name in sorted(released - current_names(folder, work)))


def import_job(daemon, job, *options):
    subprocess.run([sys.executable, TOOLS / "make_job.py", daemon.folder / job, "--ranks=3",
                    "--steps=8", *options], check=True)
    daemon.ask("import", job)


def freeze(folder, work):
    def save(name, data):
        (folder / name).write_bytes(gzip.compress(data, mtime=0))

    folder.mkdir()
    with Daemon(work) as daemon:
        for job, script in PRODUCERS.items():
            sent, got = tap(daemon, ["scripted_producer", *script], job)
            (folder / f"{job}.sent").write_bytes(sent)
            (folder / f"{job}.got").write_bytes(got)
        daemon.settle()
        save("stream.json.gz", json.dumps(facts_of(daemon)).encode())

    # What is there becomes hourly, and what follows stays by the minute, less a purged stretch.
    with Daemon(work, "--hourly-after=0s") as daemon:
        with contextlib.closing(sqlite3.connect(f"file:{work}/kstat.db?mode=ro", uri=True)) as db:
            wait_until(lambda: db.execute("SELECT count(*) FROM segments").fetchall() == [(0,)])
    with Daemon(work) as daemon:
        import_job(daemon, "train", "--slow-gpu=1=20")
        daemon.settle()
        daemon.ask("purge", "--job=train", "--rank=2", "--until=@1750000000.001", "--yes")
        daemon.ask("pause", "--job=later")
        daemon.settle()
        save("database.json.gz", json.dumps(facts_of(daemon)).encode())
    save("kstat.db.gz", (work / "kstat.db").read_bytes())

    shutil.rmtree(work)
    work.mkdir()
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in sorted(current_names(folder, work))))
    return []


def main(verb, folder):
    checks = {"freeze": freeze, "database": check_database, "stream": check_stream, "names": check_names}
    with tempfile.TemporaryDirectory(prefix="kstat-test.", dir="/tmp") as work:
        broken = list(checks[verb](Path(folder).resolve(), Path(work)))
    sys.exit("\n".join(broken) or None)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
