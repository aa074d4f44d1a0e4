"""The routes that say how panels stand. Each reads its own view of the ledger, and so never holds up a writer."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from unswayed.common.folding import fold
from unswayed.common.verdicts import Verdicts
from unswayed.format import limits
from unswayed.format.chain import Chain
from unswayed.format.errors import IntegrityError
from unswayed.format.record import Record, Stored
from unswayed.format.statement import Index
from unswayed.format.vocabulary import Name
from unswayed.server import access
from unswayed.server.access import Guest, RefusedError
from unswayed.server.routes import Route
from unswayed.server.verdicts import Judge, Remembered
from unswayed.store.reading import Reader, read

PAGE = 10
_SEARCHED = 2000  # deliberations, in one request
_LARGEST_JUDGED = 4 * 2**20  # bytes. A list does not wait for the verdict on a larger deliberation
_SHOWN_CHARS = 200
_OPENED_BEFORE = "SELECT idx, deliberation FROM entries WHERE kind = 'open' AND idx < ? ORDER BY idx DESC LIMIT ?"
_MILESTONES = (
    "SELECT number FROM entries WHERE deliberation = ? AND kind IN ('open', 'lock', 'synthesis', 'close') "
    "ORDER BY number"
)

State = Literal["answering", "locked", "open", "closed", "cancelled"]  # "open" is for one with no blind round


class ListedPanel(Struct):
    """A deliberation in a list. `opened` is in microseconds. `verdict` may also be "damaged", or null if too large."""

    id: str
    question: str | None
    opened: int
    state: State
    outcome: str | None
    verdict: str | None


class PanelList(Struct):
    """Newest first. `next` is the `before` of the next page. A search may fill a page only in part, and go on there."""

    panels: list[ListedPanel]
    next: int | None


class _One(Struct, forbid_unknown_fields=True):
    id: Name


class _Wanted(Struct, forbid_unknown_fields=True):
    search: Annotated[str, Meta(max_length=limits.NAME_CHARS)] = ""
    before: Index = limits.INTEGER


class Panels:
    def __init__(self, where: str, judge: Judge) -> None:
        self._where, self._judge = where, Remembered(judge)

    def routes(self) -> list[Route]:
        # fmt: off
        return [
            Route("GET", "verdict", "member", "A deliberation's verdict. An invitation gets it after the close.",
                  lambda call: self.verdict(call.guest, call.query.id), Verdicts, _One),
            Route("GET", "panels", "facilitator", "Deliberations whose id, question and names hold each word sought.",
                  lambda call: self.page(call.query.search, call.query.before), PanelList, _Wanted),
        ]
        # fmt: on

    def verdict(self, guest: Guest | None, id: str) -> Verdicts:
        access.require_invited(guest, id)
        with read(self._where, live=True) as reader:
            if not reader.length(id):
                raise RefusedError(404, f"there is no deliberation {id!r}. Check the id.")
            if guest is None:
                return self._judge.verdicts(reader, id)
            chain, _ = _replay(reader.skeleton(id))
            if guest.seat in chain.keys:
                access.require_key(guest, chain.keys[guest.seat])
            if not chain.closed:
                raise RefusedError(403, "a participant gets the verdict once the panel is closed. Ask again then.")
            # Otherwise a guest could put a guess at a sealed answer in a prompt, and see whether that fails a gate.
            return self._judge.verdicts(reader, id, read_sealed=False)

    def page(self, search: str, before: int) -> PanelList:
        words = [fold(word) for word in search.split()]
        most = _SEARCHED if words else PAGE + 1
        found: list[ListedPanel] = []
        with read(self._where, live=True) as reader:
            opened = reader.database.execute(_OPENED_BEFORE, (before, most))
            for index, id in opened:
                if not words or _mentions(Record.unverified(reader.chain(id, 0, 1)[0]), words):
                    if len(found) == PAGE:
                        return PanelList(found, index + 1)
                    found.append(self._listed(reader, id))
        return PanelList(found, opened[-1][0] if len(opened) == most else None)

    def _listed(self, reader: Reader, id: str) -> ListedPanel:
        chain, records = _replay(_milestones(reader, id))
        try:
            verdict = self._judge.verdicts(reader, id).now.verdict if reader.size(id) <= _LARGEST_JUDGED else None
        except IntegrityError:
            verdict = "damaged"
        outcome = next((record.content.outcome for record in records if record.kind == "synthesis"), None)
        opening = chain.opening
        return ListedPanel(id, _cut(opening.content.question), opening.when, _state(chain), _cut(outcome), verdict)


def _milestones(reader: Reader, id: str) -> list[Stored]:
    """The entries that say how a deliberation stands."""
    numbers = reader.database.execute(_MILESTONES, (id,))
    return [stored for (number,) in numbers for stored in reader.chain(id, number, number + 1)]


def _replay(entries: Iterable[Stored]) -> tuple[Chain, list[Record]]:
    records = [Record.unverified(stored) for stored in entries]
    chain = Chain(records[0], records[0].statement.author)
    for record in records[1:]:
        chain.apply(record)
    return chain, records


def _state(chain: Chain) -> State:
    if chain.closed:
        return "cancelled" if chain.cancelled else "closed"
    if not chain.blind:
        return "open"
    return "answering" if chain.lock is None else "locked"


def _mentions(opening: Record, words: Sequence[str]) -> bool:
    content = opening.content
    texts = [fold(text or "") for text in (opening.statement.id, content.question, *(content.names or {}).values())]
    return all(any(word in text for text in texts) for word in words)


def _cut(text: str | None) -> str | None:
    return text if text is None or len(text) <= _SHOWN_CHARS else f"{text[: _SHOWN_CHARS - 1]}…"
