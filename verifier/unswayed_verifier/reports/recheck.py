"""The command that rechecks a report. It holds no address, and no path that says where the author keeps things."""

import shlex
from dataclasses import dataclass
from pathlib import PurePath

from unswayed.common.printable import printable
from unswayed.store.reading import LEDGER_FILE, is_postgres
from unswayed_verifier.auditing.accounts import Source
from unswayed_verifier.auditing.filters import Filter


@dataclass(frozen=True)
class Recheck:
    command: str
    advice: str
    filters: str


def recheck(where: str, source: Source, only: Filter) -> Recheck:
    options = [word for id in only.ids for word in ("--id", id)]
    options += [word for key, value in only.labels.items() for word in ("--label", f"{key}={value}")]
    for flag, bound in (("--from", only.start), ("--to", only.end)):
        options += [flag, bound if isinstance(bound, str) else bound.isoformat()] if bound else []
    if is_postgres(where) or "://" in where:
        place, advice = [], f"Set UNSWAYED_LEDGER to the {source.kind}'s address, and run:"
    else:
        place, advice = [_path(where)], f"With the {source.kind} at hand, this needs no network and no private key:"
    key = ["--key", source.verifier_key] if source.trusted else []
    return Recheck(_line(["unswayed", "verify", *place, *options, *key]), advice, _line(options))


def _path(where: str) -> str:
    path = PurePath(where)
    if path.name == LEDGER_FILE:
        path = path.parent
    shown = (path.name or ".") if path.is_absolute() or ".." in path.parts else str(path)
    return f"./{shown}" if shown.startswith("-") else shown


def _line(words: list[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A word with a line break or a control character takes the shell's $'…' form, so that it stays on its line."""
    if word == printable(word) and "\n" not in word and "\t" not in word:
        return shlex.quote(word)
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in word.encode()) + "'"
