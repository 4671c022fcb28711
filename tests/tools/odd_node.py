#!/usr/bin/env python3
"""Stands where a node should be, on loopback, and misbehaves. It prints its port, and ends after
a minute.

  silent            takes connections and never speaks
  plain             answers as a web server would
  newer             refuses every request as being of another version
  slow              says hello, and then nothing
  nonsense          says hello, and then gives answers with rows of the wrong kind
  kill PORT PID N   relays to PORT, and kills PID once N bytes have come from there
  crowd PORT N      is no node: makes N connections to PORT that never speak
"""

import json
import os
import select
import signal
import socket
import ssl
import struct
import sys
import threading
import time

HELLO = {"node": "odd", "instance": str(os.getpid()), "version": "0", "now_ns": time.time_ns()}
NEWER = {"error": {"code": "unsupported", "message": "kstatd 9 speaks query version 7 only"}}
NONSENSE = {"coverage": {"complete": True, "dropped": 5}, "rows": [{"stats": "none"}]}


def answer(connection, mode):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(os.environ["NODE_CERT"], os.environ["NODE_KEY"])
    connection = context.wrap_socket(connection, server_side=True)
    connection.sendall(b"\0SP\0\0\x31\0\0")
    stream = connection.makefile("rb")
    stream.read(8)
    while length := stream.read(8):
        message = stream.read(struct.unpack(">Q", length)[0])
        hello = json.loads(message[4:])["op"] == "hello"
        if mode == "slow" and not hello:
            continue
        body = json.dumps(NEWER if mode == "newer" else HELLO if hello else NONSENSE).encode()
        connection.sendall(struct.pack(">Q", 4 + len(body)) + message[:4] + body)


def relay(asker, port, pid, limit):
    with asker, socket.create_connection(("127.0.0.1", port)) as node:
        while limit > 0:
            source = select.select([asker, node], [], [])[0][0]
            data = source.recv(4096)
            if not data:
                return
            (asker if source is node else node).sendall(data)
            limit -= len(data) if source is node else 0
        os.kill(pid, signal.SIGKILL)


def serve(connection, mode, numbers):
    if mode == "kill":
        relay(connection, *numbers)
    elif mode == "plain":
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
    elif mode != "silent":
        answer(connection, mode)
    signal.pause()


def main(mode, numbers):
    signal.alarm(60)
    if mode == "crowd":
        crowd = [socket.create_connection(("127.0.0.1", numbers[0])) for _ in range(numbers[1])]
        print(len(crowd), flush=True)
        signal.pause()
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    while True:
        threading.Thread(target=serve, args=(listener.accept()[0], mode, numbers)).start()


if __name__ == "__main__":
    main(sys.argv[1], [int(word) for word in sys.argv[2:]])
