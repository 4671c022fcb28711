#!/usr/bin/env python3
"""ask_at_once.py SOCKET REQUEST...: sends them all on one connection before it reads a reply.

Prints a line for each reply as it comes: the request's number, from 1, and the reply's first line.
"""

import socket
import struct
import sys

ID_MARK = 0x80000000


def main():
    peer = socket.socket(socket.AF_UNIX)
    peer.settimeout(30)
    peer.connect(sys.argv[1])
    requests = [text.encode() for text in sys.argv[2:]]
    peer.sendall(b"\0SP\0\0\x30\0\0" + b"".join(
        struct.pack(">BQI", 1, 4 + len(text), ID_MARK | number) + text
        for number, text in enumerate(requests, 1)))

    replies = peer.makefile("rb")
    replies.read(8)
    for _ in requests:
        _, length, number = struct.unpack(">BQI", replies.read(13))
        print(number ^ ID_MARK, replies.read(length - 4).split(b"\n")[0].decode())


main()
