#!/usr/bin/env python3
"""many_producers.py SOCKET BATCH COUNT COMMAND...: runs the command while so many are connected.

Each has sent the batch in that file, under a producer id of its own, and has had its reply.
"""

import pathlib
import socket
import struct
import subprocess
import sys

PRODUCER_AT = 8
REQUEST_ID = 0x80000001


def connect(path, batch, number):
    message = batch[:PRODUCER_AT] + struct.pack("<Q", number) + batch[PRODUCER_AT + 8:]
    peer = socket.socket(socket.AF_UNIX)
    peer.settimeout(30)
    peer.connect(path)
    peer.sendall(b"\0SP\0\0\x30\0\0" + struct.pack(">BQI", 1, 4 + len(message), REQUEST_ID) + message)
    with peer.makefile("rb") as replies:
        replies.read(8)
        _, length = struct.unpack(">BQ", replies.read(9))
        replies.read(length)
    return peer


def main():
    batch = pathlib.Path(sys.argv[2]).read_bytes()
    peers = [connect(sys.argv[1], batch, number + 1) for number in range(int(sys.argv[3]))]
    status = subprocess.call(sys.argv[4:])
    for peer in peers:
        peer.close()
    sys.exit(status)


main()
