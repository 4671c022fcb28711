#!/usr/bin/env python3
"""usage: page_text.py FILE [ID]

Prints the text of a report, or of its element with that id, on one line. It fails if the tags do
not nest, or if there is an element or an attribute that a report has no use for.
"""

import sys
from html.parser import HTMLParser
from pathlib import Path

ELEMENTS = set("""html head meta title style body header nav main section footer script h1 h2 h3 p a
    b bdi code small span div dl dt dd ul ol li details summary table thead tbody tr th td figure
    figcaption svg line text rect path""".split())
INLINE = {"a", "bdi", "code", "span"}
ATTRIBUTES = set("""lang charset http-equiv content name id class href title open scope role
    aria-label aria-hidden data-key data-value x y x2 y1 y2 width height d viewbox
    preserveaspectratio""".split())


class Reader(HTMLParser):
    def __init__(self, wanted: str | None) -> None:
        super().__init__()
        self.wanted = wanted
        self.open: list[tuple[str, str | None]] = []
        self.text: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = dict(attrs)
        if tag not in ELEMENTS or set(values) - ATTRIBUTES or (values.get("href") or "#")[0] != "#":
            sys.exit(f"page_text: a stray {self.get_starttag_text()}")
        if tag in ("script", "style") and len(self.open) != 2:
            sys.exit(f"page_text: a {tag} inside {self.open[-1]}")
        if tag != "meta":
            self.open.append((tag, values.get("id")))

    def handle_endtag(self, tag: str) -> None:
        if tag not in INLINE:
            self.handle_data(" ")
        if not self.open or self.open.pop()[0] != tag:
            sys.exit(f"page_text: </{tag}> ends nothing, on line {self.getpos()[0]}")

    def handle_comment(self, data: str) -> None:
        sys.exit(f"page_text: a stray comment: {data}")

    def handle_data(self, data: str) -> None:
        if not self.open or self.open[-1][0] in ("script", "style"):
            return
        if self.wanted is None or any(name == self.wanted for _, name in self.open):
            self.text.append(data)


def main() -> None:
    reader = Reader(sys.argv[2] if len(sys.argv) > 2 else None)
    reader.feed(Path(sys.argv[1]).read_text(encoding="utf-8"))
    if reader.open or not reader.text:
        sys.exit("page_text: the page is cut off, or lacks that element")
    print(" ".join("".join(reader.text).split()))


if __name__ == "__main__":
    main()
