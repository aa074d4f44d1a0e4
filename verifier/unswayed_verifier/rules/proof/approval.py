"""The approval that a deliberation uses, and whether it fixed the prompts in advance."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from unswayed.drafting.templates import is_a_panellist
from unswayed.format.record import Record
from unswayed.format.vocabulary import OpeningTemplate, Templates
from unswayed_verifier.rules.proof.horizon import NOBODY, Horizon, is_output
from unswayed_verifier.rules.proof.lines import squeezed
from unswayed_verifier.rules.proof.templates import Pattern, pattern_of
from unswayed_verifier.rules.signers import is_listed
from unswayed_verifier.rules.view import View


class Opening(NamedTuple):
    """An approved opening, with its place among them and the names of its `same` blanks."""

    number: int
    of: str | None
    patterns: list[Pattern]
    same: frozenset[str]


class Compiled:
    def __init__(self, templates: Templates) -> None:
        self.sources = frozenset(templates.sources)
        self.fields = frozenset(templates.fields)
        self.messages = list(map(pattern_of, templates.message))
        self.openings = [_opening(number, one) for number, one in enumerate(templates.opening)]
        self.lists_tools = any(pattern.role == "tools" for one in self.openings for pattern in one.patterns)
        self._of: dict[str | None, list[Opening]] = {None: []}
        for opening in self.openings:
            self._of.setdefault(opening.of, []).append(opening)

    def openings_of(self, name: str | None) -> list[Opening]:
        """Those with this name, then those for anyone. A stream's reader has no name."""
        return self._of[None] if name is None else [*self._of.get(name, ()), *self._of[None]]


def _opening(number: int, template: OpeningTemplate) -> Opening:
    patterns = [pattern_of(message) for message in template.messages if squeezed(message.text)]
    same = frozenset(blank.name for pattern in patterns for blank in pattern.blanks if blank.kind == "same")
    return Opening(number, template.of, patterns, same)


compiled = functools.lru_cache(maxsize=64)(Compiled)  # a ledger has the same approval in many deliberations


@dataclass(frozen=True)
class Approval:
    """`record` is None for one that is only being tried."""

    by: str
    templates: Compiled
    record: Record | None = None


def is_a_panellists(view: View, approval: Record) -> bool:
    """By its name, or by its key."""
    chain = view.chain
    keys = (key for seat, key in chain.keys.items() if not chain.is_moderator(seat))
    return is_a_panellist(approval.content.by or "", chain) or approval.statement.author in keys


def approval_in_force(view: View) -> Approval | None:
    """The latest that is no panellist's, and has a key that the reader accepts.

    If that one is erased, the one that it replaced does not come back.
    """
    for record in reversed(view.all("approval")):
        if not is_a_panellists(view, record) and is_listed(view.signers.approvers, record):
            by, templates = record.content.by, record.content.templates
            return None if by is None or templates is None else Approval(by, compiled(templates), record)
    return None


def fixes_prompts_in_advance(view: View, approval: Approval, horizon: Horizon) -> bool:
    """Whether it left nothing to choose or to fill in once anyone had spoken, just as an `ask` would."""
    chain, record, templates = view.chain, approval.record, approval.templates
    if record is None or templates.messages or not horizon.precedes(record, NOBODY):
        return False
    if any(map(is_output, view.records[: record.number])):
        return False
    panellists = [name for seat, name in enumerate(chain.names) if not chain.is_moderator(seat)]
    for name in [None] if chain.stream else panellists:
        openings = templates.openings_of(name)
        kinds = {blank.kind for opening in openings for pattern in opening.patterns for blank in pattern.blanks}
        if len(openings) > 1 or not kinds <= {"same", "allowed"}:
            return False
    return True
