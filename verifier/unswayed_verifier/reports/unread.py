"""Unread text as a next step: what to read, and the one command that settles it."""

from collections.abc import Iterator, Sequence

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.auditing.unread_text import Unread
from unswayed_verifier.reports.citing import Ticks
from unswayed_verifier.reports.document import (
    Badge,
    Block,
    Card,
    Cards,
    Command,
    Links,
    Note,
    Part,
    Quote,
    Room,
    Section,
    link_to,
)
from unswayed_verifier.reports.findings import cut_around, flat
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.wording import count, message_name, names, short
from unswayed_verifier.rules.results import Finding, Judgement

TITLE = "UNREAD TEXT"
# These keep the start of the text on a phone's first screen, and the command near it.
_IN_THE_LEAD = 3  # passages
_PASSAGE, _AROUND = 400, 60  # characters
_AROUND_ON_A_CARD = 300
_DIFFERS = {"opening": "where it differs from the first prompt", "template": "where it first differs from the approval"}
_SEALED = "The text is not shown while any answer is sealed, since it could give one away."
_BESIDE_A_FAILURE = "No leak was found in this text, but nobody has approved it. No approval lifts the failure."


def unread_findings(judgement: Judgement) -> list[Finding]:
    return [finding for finding in judgement.findings if finding.code == "unread"]


def next_step(again: Recheck, *, in_a_stream: bool = False) -> list[Part]:
    condition = "no losing candidate" if in_a_stream else "no panellist"
    advice = f"Read it. If {condition} can have steered it, {again.approver}:"
    return [Note(advice), Command(again.approve)]


class UnreadText:
    """The lead has the first passages. The section has all that the lead does not show whole."""

    def __init__(self, account: Account, again: Recheck, room: Room) -> None:
        self._account, self._again, self._room, self._ticks = account, again, room, Ticks(account)
        self._is_there = bool(unread_findings(account.judgement))
        self._leads = self._is_there and account.judgement.verdict != "fail"
        passages = account.to_read.passages
        self._first = passages[:_IN_THE_LEAD] if self._leads else []
        self._rest = [*(one for one in self._first if not _fits_the_lead(one)), *passages[len(self._first) :]]
        reasons, told = account.to_read.reasons, _IN_THE_LEAD if self._leads else 0
        self._first_reasons, self._other_reasons = reasons[:told], reasons[told:]

    def lead(self) -> Iterator[Block]:
        if not self._leads:
            return
        for unread in self._first:
            yield self._quoted_briefly(unread)
            yield from _left_out(unread)
        yield from map(_reason, self._first_reasons)
        yield from self._why_unseen()
        if more := len(self._account.to_read.passages) - len(self._first):
            yield Note(f"{TITLE} below has {count(more, 'more passage')}.")
        if self._rest or self._other_reasons:
            yield Links([link_to(TITLE, "Read all the unread text")])
        yield from next_step(self._again, in_a_stream=self._account.judgement.protocol == "parallel-voice")
        tools = sorted({tool for one in self._account.to_read.passages for tool in one.tools})
        if tools:
            yield Note(f"If no panellist can influence the results of {names(tools)}, add {self._again.sources(tools)}")

    def sections(self) -> Iterator[Section]:
        blocks: list[Block] = []
        if self._is_there and not self._leads:
            blocks += [Note(_BESIDE_A_FAILURE), *self._why_unseen()]
        passages, cut = self._room.first(self._rest, "passages")
        if passages:
            blocks += [Cards([self._card(one) for one in passages]), *cut]
        reasons, cut = self._room.first(self._other_reasons, "other prompts")
        blocks += [*map(_reason, reasons), *cut]
        if blocks:
            yield Section(TITLE, blocks)

    def _why_unseen(self) -> Iterator[Note]:
        if any("sealed" in fields.values() for fields in self._account.missing.values()):
            yield Note(_SEALED)

    def _quoted_briefly(self, unread: Unread) -> Quote:
        label = f"To read: {message_name(unread.role, unread.name)} {self._whose(unread)} ({self._where(unread, 2)})"
        passage = short(unread.passage, _PASSAGE)
        if unread.differs_from is None:
            return Quote(passage, label)
        before, after = cut_around(unread.before, unread.after, _AROUND)
        around = (flat(before), flat(after) if _is_short(unread.passage) else "")
        return Quote(passage, f"{label}, marked {_DIFFERS[unread.differs_from]}", around)

    def _card(self, unread: Unread) -> Card:
        title = f"{message_name(unread.role, unread.name)} {self._whose(unread)}"
        body = [*self._body(unread), *_left_out(unread)]
        return Card(_sentence_case(title), Badge("unread", "unproven"), [self._where(unread, 10)], body)

    def _body(self, unread: Unread) -> Sequence[Part]:
        quoted = self._room.quote(unread.passage)
        if unread.differs_from is None or not isinstance(quoted[0], Quote):
            return quoted
        reach = self._room.characters if unread.differs_from == "template" else _AROUND_ON_A_CARD
        before, after = cut_around(unread.before, unread.after, reach)
        is_cut = len(quoted) > 1
        marked = Quote(quoted[0].text, f"Marked {_DIFFERS[unread.differs_from]}", (before, "" if is_cut else after))
        return [marked, *quoted[1:]]

    def _whose(self, unread: Unread) -> str:
        readers = list(dict.fromkeys(place.participant for place in unread.places if place.participant is not None))
        return f"for {names(readers, 3)}" if readers else "in the stream"

    def _where(self, unread: Unread, most: int) -> str:
        entries = dict.fromkeys(place.entry for place in unread.places)
        return names([self._ticks.place(entry) or f"entry {entry}" for entry in entries], most)


def _left_out(unread: Unread) -> Iterator[Quote]:
    if unread.left_out is not None:
        yield Quote(short(unread.left_out, _PASSAGE), "It leaves out these words of the first prompt")


def _is_short(passage: str) -> bool:
    return len(" ".join(passage.split())) <= _PASSAGE


def _fits_the_lead(unread: Unread) -> bool:
    """What surrounds a difference from a template may differ too, so the reader needs all of it."""
    is_all_there = max(len(unread.before), len(unread.after)) <= _AROUND
    return _is_short(unread.passage) and (unread.differs_from != "template" or is_all_there)


def _reason(reason: str) -> Note:
    return Note(f"{_sentence_case(short(reason, 600))}.")


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
