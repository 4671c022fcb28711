#!/usr/bin/env python3
"""Turns what `tmux capture-pane -e -N` printed into a web page, for a picture of the screen."""

import html
import re
import sys
from dataclasses import dataclass

PAPER = "#14181d"
INKS = {31: "#f47067", 32: "#57ab5a", 33: "#daaa3f", 36: "#56b6c2", 39: "#d0d7de"}
HEAD = f"""<!DOCTYPE html><meta charset="utf-8"><style>
body {{ margin: 12px; background: {PAPER}; }}
pre {{ margin: 0; font: 15px/18px "DejaVu Sans Mono", monospace; }}
span {{ display: inline-block; }}
</style><pre>"""


@dataclass
class Style:
    ink: int = 39
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, code: int) -> "Style":
        if code == 0:
            return Style()
        return Style(code if code in INKS else self.ink,
                     code == 1 or (self.bold and code != 22),
                     code == 2 or (self.dim and code != 22),
                     code == 7 or (self.reverse and code != 27))

    def css(self) -> str:
        ink = INKS[self.ink] + ("90" if self.dim else "")
        colours = f"color:{PAPER};background:{ink}" if self.reverse else f"color:{ink}"
        return colours + (";font-weight:bold" if self.bold else "")


def main() -> None:
    style = Style()
    print(HEAD, end="")
    for codes, text in re.findall(r"\x1b\[([\d;]*)m|(\n|[^\x1b\n]+)", sys.stdin.read()):
        if not text:
            for code in codes.split(";"):
                style = style.after(int(code or 0))
        elif text == "\n":
            print()
        else:
            print(f'<span style="{style.css()}">{html.escape(text)}</span>', end="")


if __name__ == "__main__":
    main()
