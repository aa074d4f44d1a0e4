"""Printing a text report. Left to the terminal, a long line of users' text could wrap into what looks like ours."""

import re
import sys

from unswayed_cli.terminal import say

_MARGIN = re.compile(r" *(│ |- )?")


def say_wrapped(text: str) -> None:
    text = text.removesuffix("\n")
    say("\n".join(wrapped(text)) if sys.stdout.isatty() else text)


def wrapped(text: str) -> list[str]:
    """Lines no wider than the terminal. Each keeps its indent and its bar; the recheck command stays whole."""
    from rich.console import Console
    from rich.text import Text

    console, lines = Console(), []
    width = console.width
    for line in text.split("\n"):
        margin = line[: match.end()] if (match := _MARGIN.match(line)) else ""
        if line.startswith("    unswayed verify "):
            lines.append(line)
            continue
        hanging = margin if "│" in margin else " " * (len(margin) + 2 * ("-" not in margin))
        first, *rest = Text(line[len(margin) :]).wrap(console, max(width - len(hanging), 10), tab_size=4)
        lines += [(margin + first.plain).rstrip(), *((hanging + part.plain).rstrip() for part in rest)]
    return lines
