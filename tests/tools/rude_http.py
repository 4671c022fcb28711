#!/usr/bin/env python3
"""rude_http.py PORT KIND COUNT: holds connections to that loopback port, for up to a minute.

Prints "open" once they are made, and ends when the server has closed them all.
  silent  sends nothing
  slow    sends a header that never ends, a byte at a time
  deaf    asks for /metrics and does not read
"""

import select
import socket
import sys
import time

OPENINGS = {"silent": b"", "slow": b"GET /metrics HTTP/1.1\r\nX: ",
            "deaf": b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"}


def connect(port, kind):
    peer = socket.socket()
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    peer.connect(("127.0.0.1", port))
    peer.sendall(OPENINGS[kind])
    return peer


def main():
    port, kind, count = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    peers = {peer.fileno(): peer for peer in (connect(port, kind) for _ in range(count))}
    print("open", flush=True)
    watch = select.poll()
    for fd in peers:
        watch.register(fd, select.POLLRDHUP)
    deadline = time.monotonic() + 60
    while peers and time.monotonic() < deadline:
        for fd, _ in watch.poll(200):
            watch.unregister(fd)
            peers.pop(fd).close()
        for peer in peers.values() if kind == "slow" else []:
            try:
                peer.send(b"x")
            except OSError:
                pass
    sys.exit(1 if peers else 0)


if __name__ == "__main__":
    main()
