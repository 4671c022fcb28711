#!/usr/bin/env python3
"""Stands where a node should be, on loopback, and misbehaves. It prints its port, and ends after
a minute.

  silent            takes connections and never speaks
  plain             answers as a web server would
  newer             refuses every request as being of another version
  slow              says hello, and then nothing
  nonsense          says hello, and then gives answers with rows of the wrong kind
  ragged            the same, under the one column "n" of an SQL statement
  kill PORT PID N   relays to PORT, and kills PID once N bytes have come from there
  lack PORT OP      passes requests on to PORT, which takes the request OP for an unknown one
  die PORT OP PID   passes requests on, and kills PID once it has been sent an OP
  late PORT OP S    passes requests on, and holds each OP back for S seconds
  crowd PORT N      is no node: makes N connections to PORT that never speak
  guests PORT N     is no node: makes N connections that say hello and stay, and prints how many
                    were let in
"""

import functools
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


class Channel:
    def __init__(self, connection, protocol):
        self.connection = connection
        self.stream = connection.makefile("rb")
        connection.sendall(b"\0SP\0\0" + protocol + b"\0\0")
        self.stream.read(8)

    def send(self, message):
        self.connection.sendall(struct.pack(">Q", len(message)) + message)

    def receive(self):
        length = self.stream.read(8)
        return length and self.stream.read(struct.unpack(">Q", length)[0])


def accept(connection):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(os.environ["NODE_CERT"], os.environ["NODE_KEY"])
    return Channel(context.wrap_socket(connection, server_side=True), b"\x31")


@functools.cache
def asking_context():
    context = ssl.create_default_context(cafile=os.environ["KSTAT_TLS_CA"])
    context.load_cert_chain(os.environ["KSTAT_TLS_CERT"], os.environ["KSTAT_TLS_KEY"])
    return context


def dial(port):
    connection = socket.create_connection(("127.0.0.1", port))
    return Channel(asking_context().wrap_socket(connection, server_hostname="127.0.0.1"), b"\x30")


def answer(asker, mode):
    while message := asker.receive():
        hello = json.loads(message[4:])["op"] == "hello"
        if mode == "slow" and not hello:
            continue
        nonsense = NONSENSE | {"columns": ["n"]} if mode == "ragged" else NONSENSE
        body = json.dumps(NEWER if mode == "newer" else HELLO if hello else nonsense).encode()
        asker.send(message[:4] + body)


def pass_on(asker, mode, port, op, number=0):
    node = dial(port)
    while message := asker.receive():
        request = json.loads(message[4:])
        meant = request["op"] == op
        if meant and mode == "lack":
            request["op"] += "_2"
        if meant and mode == "late":
            time.sleep(number)
        node.send(message[:4] + json.dumps(request).encode())
        if meant and mode == "die":
            os.kill(number, signal.SIGKILL)
            asker.connection.shutdown(socket.SHUT_RDWR)
            return
        asker.send(node.receive())


def is_let_in(node):
    node.send(b'\x80\0\0\1{"op": "hello"}')
    return "error" not in json.loads(node.receive()[4:])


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


def serve(connection, mode, words):
    if mode == "kill":
        relay(connection, *words)
    elif mode == "plain":
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
    elif mode in ("lack", "die", "late"):
        pass_on(accept(connection), mode, *words)
    elif mode != "silent":
        answer(accept(connection), mode)
    signal.pause()


def main(mode, words):
    signal.alarm(60)
    if mode == "crowd":
        crowd = [socket.create_connection(("127.0.0.1", words[0])) for _ in range(words[1])]
        print(len(crowd), flush=True)
        signal.pause()
    if mode == "guests":
        guests = [dial(words[0]) for _ in range(words[1])]
        print(sum(map(is_let_in, guests)), flush=True)
        signal.pause()
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    while True:
        threading.Thread(target=serve, args=(listener.accept()[0], mode, words)).start()


if __name__ == "__main__":
    main(sys.argv[1], [int(word) if word.isdigit() else word for word in sys.argv[2:]])
