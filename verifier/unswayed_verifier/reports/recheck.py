"""The commands that a report prints. They hold no address, and no path that says where the author keeps things."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from unswayed.common.printable import printable
from unswayed.store.reading import LEDGER_FILE, is_postgres
from unswayed_verifier.auditing.accounts import Account, Source
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.rules.results import Judged

_OFFLINE = "this needs no network and no private key:"
_APPROVE = 'unswayed approve --by "$USER"'
_THE_OWNER = "the ledger's owner approves it once with this, and sends the evidence again"


@dataclass(frozen=True)
class Recheck:
    """`advice` leads up to the command, and `otherwise` follows it. `filters` are those of the command line."""

    command: str
    advice: str
    filters: str
    otherwise: tuple[str, ...] = ()
    showing: tuple[str, ...] = ()  # the words of `show`, less the id
    approve: str = _APPROVE
    approver: str = _THE_OWNER  # who runs that command, as the end of a sentence

    def show(self, id: str) -> str:
        """The command that shows one deliberation of the same evidence."""
        return _line([*self.showing, *(["--"] if id.startswith("-") else []), id])

    def sources(self, tools: Iterable[str]) -> str:
        return _line(word for tool in tools for word in ("--source", tool))


def recheck(where: str, source: Source, only: Filter, judge: Judged | None = None) -> Recheck:
    if place := _place(where):
        advice = f"With the {source.kind} at hand, {_OFFLINE}"
    else:
        advice = f"Set UNSWAYED_LEDGER to the {source.kind}'s address, and run:"
    filters = _filters(only)
    command = _line(["unswayed", "verify", *place, *filters, *_judge(judge), *_key(source)])
    showing = ("unswayed", *(["--ledger", *place] if place else []), "show", *_judge(judge))
    again = Recheck(command, advice, _line(filters), showing=showing)
    if source.kind != "ledger":  # nothing can be signed into a copy
        return again
    approve = _line(["unswayed", "approve", *place, *filters, *_judge(judge)]) + ' --by "$USER"'
    return replace(again, approve=approve, approver="approve it once")


def recheck_one(where: str, account: Account) -> Recheck:
    """For the report on one deliberation, whose reader may have been sent only its bundle."""
    again = recheck(where, account.source, Filter(ids=(account.judgement.id,)), account.judge)
    if account.source.kind == "bundle":
        return again
    return replace(again, otherwise=tuple(_with_a_bundle(_place(where), account)))


def _with_a_bundle(place: list[str], account: Account) -> Iterator[str]:
    verdict, bundled = account.judgement.verdict, account.verdict_as_bundle
    if bundled == verdict:
        how = f"in place of {_line(place)}" if place else "after the word verify"
        yield f"If you were sent its bundle instead, put that file's name {how}."
        return
    yield f"A bundle of it cannot confirm this report: it shows {bundled.upper()}, not {verdict.upper()}."
    if any("sealed" in fields.values() for fields in account.missing.values()):
        yield "A bundle leaves out what is sealed, with whatever would give it away."
    if account.tables.deliberations[0].closed is None:
        yield "A bundle without a close does not show that nothing follows. The ledger's owner runs `unswayed close`."


def recheck_packed(place: str, source: Source, only: Filter, judge: Judged | None) -> Recheck:
    """For an audit pack or one of its bundles: a line that any shell runs in the pack's folder."""
    command = _line(["unswayed", "verify", place, *_judge(judge), *_key(source)])
    return Recheck(command, f"In the folder of this file, {_OFFLINE}", filter_words(only))


def filter_words(only: Filter) -> str:
    return _line(_filters(only))


def _filters(only: Filter) -> list[str]:
    words = [word for id in (*only.ids, *only.id_patterns) for word in ("--id", id)]
    words += [word for subject in only.subjects for word in ("--subject", subject)]
    words += [word for key, value in only.labels.items() for word in ("--label", f"{key}={value}")]
    for flag, bound in (("--from", only.start), ("--to", only.end)):
        if bound:
            words += [flag, bound if isinstance(bound, str) else bound.isoformat()]
    return words


def _judge(judge: Judged | None) -> list[str]:
    return ["--judge", judge] if judge else []


def _key(source: Source) -> list[str]:
    key = ["--key", source.verifier_key] if source.trusted else []
    return [*key, "--trust", "YOUR_TRUST_FILE"] if source.lists_signers else key


def _place(where: str) -> list[str]:
    """The word that names the evidence, or none for an address."""
    return [] if is_postgres(where) or "://" in where else [_path(where)]


def _path(where: str) -> str:
    path = PurePath(where)
    if path.name == LEDGER_FILE:
        path = path.parent
    shown = (path.name or ".") if path.is_absolute() or ".." in path.parts else str(path)
    return f"./{shown}" if shown.startswith("-") else shown


def _line(words: Iterable[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A word with a line break or a control character takes the shell's $'…' form, so that it stays on its line."""
    if word == printable(word) and "\n" not in word and "\t" not in word:
        return shlex.quote(word)
    return "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in word.encode()) + "'"
