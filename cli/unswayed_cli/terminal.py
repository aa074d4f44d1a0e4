"""Output that every command shares: data to stdout, and remarks to stderr."""

import json
import os
import sys
import traceback
from pathlib import Path

import click

from unswayed import InputError
from unswayed.common.direction import isolated
from unswayed.common.printable import printable

GATE_FAILED, BAD_INPUT, DAMAGED, UNPROVEN = 1, 2, 3, 4


def say(text: str) -> None:
    """Print data. Control characters in users' text are shown, not obeyed."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """Print sentences for people, in which right-to-left names keep their places."""
    click.echo(isolated(printable(text)))


def remark(text: str) -> None:
    click.echo(isolated(printable(text)), err=True)


def require_yes(question: str) -> None:
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("nothing was changed. Answer y, or pass --yes.")


def acknowledge(entry: int, event: str, id: str | None) -> None:
    """For a command that records one event: the line that `record` would print."""
    say(json.dumps({"entry": entry, "event": event, "id": id}))


def unexpected(error: BaseException) -> str:
    """Where it happened, but not its text, which could hold a key or a sealed answer."""
    if os.environ.get("UNSWAYED_TRACEBACK"):
        return "".join(traceback.format_exception(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"error: an unexpected {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}. "
        "This is no verdict. It may be want of memory, or a fault in Unswayed: UNSWAYED_TRACEBACK=1 shows more."
    )
