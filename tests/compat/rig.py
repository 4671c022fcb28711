"""A kstatd in a folder of its own, and the ways to talk to it."""

import contextlib
import json
import os
import socket
import struct
import subprocess
import threading
import time
import urllib.request

GREETING_SIZE = 8


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition.__name__)
        time.sleep(0.02)


def read_message(stream):
    frame = stream.read(9)
    return frame + stream.read(struct.unpack(">Q", frame[1:])[0]) if frame else b""


class Daemon:
    def __init__(self, folder, *flags):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.process = subprocess.Popen(
            ["kstatd", "--config=/dev/null", f"--socket-dir={folder}", f"--db={folder}/kstat.db",
             "--node-name=gpu001", "--probe-timeout=0s", f"--metrics-listen=127.0.0.1:{self.port}",
             *flags])

    def __enter__(self):
        wait_until(lambda: self.process.poll() is not None or self.run("status").returncode == 0)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        if self.process.wait() != 0:
            raise RuntimeError("kstatd did not end well")

    def run(self, *words):
        return subprocess.run(["kstatctl", f"--socket-dir={self.folder}", *words],
                              capture_output=True, text=True, check=False, cwd=self.folder)

    def ask(self, *words):
        done = self.run(*words, *([] if "--format" in words else ["--format", "json"]))
        if done.returncode != 0:
            raise RuntimeError(f"kstatctl {words}: {done.stderr}")
        return done.stdout.splitlines() if "csv" in words else json.loads(done.stdout)

    def settle(self):
        wait_until(lambda: self.ask("status")["rows"][0]["pending_launches"] == 0)

    def scrape(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.port}/metrics") as reply:
            return reply.read().decode()

    @contextlib.contextmanager
    def connect(self, name):
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(f"{self.folder}/{name}.sock")
            with link.makefile("rwb") as stream:
                yield stream

    def request(self, request):
        """The first line of the reply."""
        body = b"\x80\0\0\1" + json.dumps(request).encode()
        with self.connect("query") as stream:
            stream.write(b"\0SP\0\0\x30\0\0\1" + struct.pack(">Q", len(body)) + body)
            stream.flush()
            stream.read(GREETING_SIZE)
            return json.loads(read_message(stream)[13:].partition(b"\n")[0])

    def relay(self, source, sink):
        """Passes on a producer's connection. Returns all that it sent, and all that it got."""
        with self.connect("ingest") as stream:
            sent = got = b""
            message = source.read(GREETING_SIZE)
            while message:
                stream.write(message)
                stream.flush()
                reply = read_message(stream) if sent else stream.read(GREETING_SIZE)
                sink(reply)
                sent, got = sent + message, got + reply
                message = read_message(source)
            return sent, got


def tap(daemon, command, job):
    """Runs a producer, and returns its talk with the daemon."""
    folder = daemon.folder / "tap"
    folder.mkdir(exist_ok=True)
    talk = []
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "ingest.sock"))
        listener.listen()

        def serve():
            link = listener.accept()[0]
            with link, link.makefile("rb") as source:
                talk.extend(daemon.relay(source, link.sendall))

        thread = threading.Thread(target=serve)
        thread.start()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL,
                       env={"PATH": os.environ["PATH"], "KSTAT_SOCKET_DIR": str(folder),
                            "KSTAT_JOB": job, "RANK": "0"})
        thread.join()
    (folder / "ingest.sock").unlink()
    return talk
