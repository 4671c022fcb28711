#!/usr/bin/env python3
"""usage: clickhouse_relay.py PORT SERVER_PORT

Stands on loopback between kstatd and a real ClickHouse, and mistreats each request as the file
`relay.mode` says at that moment. It adds a line to `relay.log` once it has done so.
"""

import gzip
import socket
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

OWN = "X-ClickHouse-Server-Display-Name: relay\r\n"
FORGERIES = {
    "late_error": ("200 OK", OWN, "Code: 241. DB::Exception: Memory limit exceeded\n"),
    "header_error": ("200 OK", OWN + "X-ClickHouse-Exception-Code: 252\r\n", ""),
    "stranger": ("200 OK", "", ""),
    "page": ("200 OK", OWN, "<html>" + "x" * 100000),
    "gateway": ("502 Bad Gateway", "", "no upstream"),
    "too_large": ("413 Content Too Large", "", ""),
    "redirect": ("307 Temporary Redirect", f"Location: http://127.0.0.1:{sys.argv[2]}/\r\n", ""),
}


class Relay(BaseHTTPRequestHandler):
    def note(self, mode: str, body: bytes) -> None:
        table = "kernels" if "INTO%20kernels" in self.path else "rollups"
        plain = gzip.decompress(body)
        rows = plain.count(b"\n")
        with open("relay.log", "a", encoding="utf-8") as log:
            log.write(f"{mode} {table} {rows} {len(plain)} {len(body)} {self.path}\n")

    def forward(self, mode: str, body: bytes) -> None:
        lines = [f"{key}: {value}" for key, value in self.headers.items()]
        head = "\r\n".join([self.requestline, *lines, "Connection: close", "", ""]).encode()
        with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as server:
            server.sendall(head + (body[: len(body) * 9 // 10] if mode == "stall" else body))
            if mode == "stall":
                self.note(mode, body)
            reply = server.makefile("rb").read()
        if mode != "stall":
            self.note(mode, body)
        if mode not in ("lose_reply", "keep_reply"):
            self.wfile.write(reply)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        mode = Path("relay.mode").read_text(encoding="utf-8").strip()
        if mode == "limit" and gzip.decompress(body).count(b"\n") > 8:
            mode = "too_large"
        if mode in FORGERIES:
            status, headers, text = FORGERIES[mode]
            self.note(mode, body)
            self.wfile.write(
                f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(text)}\r\n\r\n{text}".encode())
        elif mode == "silent":
            self.note(mode, body)
        else:
            self.forward("pass" if "INTO%20kernels" in self.path else mode, body)
        if mode == "silent" or (mode == "keep_reply" and "INTO%20rollups" in self.path):
            self.rfile.read()


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Relay).serve_forever()
