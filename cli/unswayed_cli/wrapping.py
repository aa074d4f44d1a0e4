"""Printing a text report. Left to the terminal, a long line of users' text could wrap into what looks like ours."""

import re
import sys
from collections.abc import Iterator

import click

from unswayed.common.direction import isolated
from unswayed.common.printable import printable

# A quotation's bar, a bullet, all but the last column of a table, or an indent.
_MARGIN = re.compile(r" *│ | *- | +\S.{0,40}  (?=\S)| *")


def say_wrapped(text: str) -> None:
    print_report(isolated(printable(text)))


def print_report(text: str) -> None:
    """A report is printable already, and has its names isolated."""
    text = text.removesuffix("\n")
    click.echo("\n".join(_wrapped(text)) if sys.stdout.isatty() else text)


def _wrapped(text: str) -> Iterator[str]:
    """Lines no wider than the terminal, each with its indent and its bar. The recheck command stays whole."""
    from rich.console import Console
    from rich.text import Text

    console, heading = Console(), ""
    width = console.width
    for line in text.split("\n"):
        heading = heading if line.startswith(" ") else line
        if heading == "CHECK IT YOURSELF" and line.startswith("    "):
            yield line
            continue
        margin = line[: match.end()] if (match := _MARGIN.match(line)) else ""
        hanging = margin if margin.endswith("│ ") else " " * max(len(margin), 2)
        first, *rest = Text(line[len(margin) :]).wrap(console, max(width - len(hanging), 10), tab_size=4)
        yield (margin + first.plain).rstrip()
        yield from ((hanging + part.plain).rstrip() for part in rest)
