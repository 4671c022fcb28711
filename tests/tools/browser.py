#!/usr/bin/env python3
"""Opens a file in headless Chromium, and prints what each expression gives as a line of JSON.

It fails if the page writes to the console, throws, breaks its own policy or requests anything.
Chromium is driven through a pair of pipes, and can resolve no host.
"""

import argparse
import base64
import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Message = dict[str, Any]

PATIENCE_SECONDS = 120
FLAGS = ["--headless", "--remote-debugging-pipe", "--no-first-run", "--disable-gpu",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--disable-extensions", "--disable-breakpad", "--no-pings", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars", "--disable-lcd-text"]
COMPLAINTS = {"Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown",
              "Page.javascriptDialogOpening"}


def high_pipe() -> list[int]:
    """A pipe whose ends are not the descriptors that Chromium wants them on."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Browser:
    def __init__(self, home: str) -> None:
        its_input, self.commands = high_pipe()
        self.replies, its_output = high_pipe()

        def place_pipes() -> None:
            os.dup2(its_input, 3)
            os.dup2(its_output, 4)

        # Its sandbox cannot start as root, nor in most containers. It only gets our own files.
        self.process = subprocess.Popen(
            ["chromium", *FLAGS, "--no-sandbox", f"--user-data-dir={home}", "about:blank"],
            env={"PATH": os.environ["PATH"], "HOME": home}, preexec_fn=place_pipes, close_fds=False,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.unread = b""
        self.events: list[Message] = []
        self.calls = 0
        self.session: Message = {}

    def receive(self) -> Message:
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            if not more:
                sys.exit("browser: Chromium went away")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: Message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Message:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            sys.exit(f"browser: {method}: {reply['error']}")
        result: Message = reply["result"]
        return result

    def open(self, url: str, options: argparse.Namespace) -> None:
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=options.width,
                  height=options.height or 800, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", media=options.media,
                  features=[{"name": "prefers-color-scheme", "value": options.scheme}])
        self.call("Emulation.setScriptExecutionDisabled", value=options.no_scripts)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True, includeCommandLineAPI=True)
        if "exceptionDetails" in reply:
            sys.exit(f"browser: {expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def picture(self, path: Path, width: int, height: int | None) -> None:
        height = height or self.evaluate("document.documentElement.scrollHeight")
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True,
                         clip={"x": 0, "y": 0, "width": width, "height": height, "scale": 1})
        path.write_bytes(base64.b64decode(shot["data"]))

    def faults(self, url: str) -> list[Message]:
        return [event for event in self.events if event["method"] in COMPLAINTS or (
            event["method"] == "Network.requestWillBeSent"
            and event["params"]["request"]["url"] != url)]

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        os.close(self.commands)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("page", type=Path)
    add("expressions", nargs="*", help="JavaScript, in which $ and $$ select elements")
    add("--width", type=int, default=1200)
    add("--height", type=int, help="of the picture; default: the whole page")
    add("--scheme", choices=["light", "dark"], default="light")
    add("--media", choices=["screen", "print"], default="screen")
    add("--no-scripts", action="store_true")
    add("--picture", type=Path, help="a PNG file, taken after the expressions")
    return parser.parse_intermixed_args()


def main() -> None:
    options = parse_options()
    url = options.page.resolve(strict=True).as_uri()
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("browser: Chromium does not answer"))
    signal.alarm(PATIENCE_SECONDS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        browser = Browser(home)
        try:
            browser.open(url, options)
            for expression in options.expressions:
                print(json.dumps(browser.evaluate(expression), ensure_ascii=False,
                                 separators=(",", ":")))
            if options.picture:
                browser.picture(options.picture, options.width, options.height)
            browser.evaluate("0")
        finally:
            browser.close()
    if faults := browser.faults(url):
        sys.exit("\n".join(f"browser: {json.dumps(fault)[:600]}" for fault in faults))


if __name__ == "__main__":
    main()
