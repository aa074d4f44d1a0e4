"""Options that several commands share."""

import dataclasses
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from unswayed import InputError
from unswayed.format.note import MAX_BYTES

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json", "csv"], case_sensitive=False), default="table"
)
stance_option = click.option(
    "--stance",
    metavar="HOW",
    help="Read a stance from answers that have none: letter, number (the last), json:KEY or regex:PATTERN.",
)
judge_option = click.option(
    "--judge",
    type=click.Choice(["first", "last"], case_sensitive=False),
    help="In an observed run, judge each agent's first answer (the default), or its last if it works in stages.",
)


def approved_option(does: str) -> Callable[[Command], Command]:
    """Adds --approved, and passes on the file's approval."""

    def read(ctx: click.Context, param: click.Parameter, file: Path | None) -> object:
        from unswayed.drafting.approval_file import read_approved

        return file and read_approved(file)

    return click.option("--approved", type=OUTPUT, callback=read, help=f"An approval file, to {does}.")


def require_option(*trust: str) -> Callable[[Command], Command]:
    """Adds --require, which takes `accounted` and these kinds of trust."""
    lacks = "a deliberation lacks this" if trust else "a blind answer is not independent on nobody's word"
    kinds = click.Choice([*trust, "accounted"], case_sensitive=False)
    return click.option("--require", multiple=True, type=kinds, help=f"Exit with 4 where {lacks}.")


def pairs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """Reads a repeated `K=V` option."""
    read: dict[str, str] = {}
    for pair in values:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not of the form K=V")
        if read.setdefault(key, value) != value:
            raise click.BadParameter(f"{key!r} is given two values")
    return read


def filter_options(command: Command) -> Command:
    """Adds --id, --subject, --label, --from and --to, and passes them on as `only`."""

    @click.option(
        "--id", "ids", multiple=True, metavar="ID", help="Only this id, or those like 'loan-*'. May be repeated."
    )
    @click.option("--subject", "subjects", multiple=True, help="Only those about this subject. May be repeated.")
    @click.option("--label", "labels", multiple=True, metavar="K=V", callback=pairs, help="Only those with this label.")
    @click.option("--from", "start", metavar="DATE", help="Only those opened on or after this date (UTC).")
    @click.option("--to", "end", metavar="DATE", help="Only those opened on or before this date (UTC).")
    @functools.wraps(command)
    def wrapped(*args: Any, **rest: Any) -> Any:
        from unswayed_verifier.tables.choosing import as_typed

        only = as_typed(*(rest.pop(name) for name in ("ids", "labels", "start", "end", "subjects")))
        return command(*args, only=only, **rest)

    return wrapped


def trust_options(command: Command) -> Command:
    """Adds --key and --trust, and passes them on as `trust`."""

    @click.option("--key", "keys", multiple=True, metavar="VKEY", help="The ledger's verifier key, from its owner.")
    @click.option("--trust", "file", type=FILE, help="A TOML file of the keys, roots and witnesses that you trust.")
    @functools.wraps(command)
    def wrapped(*args: Any, keys: tuple[str, ...], file: Path | None, **rest: Any) -> Any:
        from unswayed_verifier import Trust

        for key in (key for key in keys if "+" not in key and os.path.lexists(key)):
            raise InputError(f'--key takes the verifier key itself, and {key} is a file. Pass --key "$(cat {key})".')
        trust: Trust = Trust.load(file) if file else Trust()
        # --key replaces the file's ledger keys: a key that is named outright must be the one that signed.
        return command(*args, trust=dataclasses.replace(trust, ledger_keys=keys or trust.ledger_keys), **rest)

    return wrapped


def read_checkpoint(file: Path | None) -> bytes | None:
    if file is None:
        return None
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{file} is too large for a checkpoint. Pass what `unswayed checkpoint` printed.")
    return data
