"""A panel's outputs and new messages, and since when each participant has had which wording."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from functools import cached_property
from typing import NamedTuple, TypeVar

from unswayed.common.stances import StanceKey
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import OUTPUTS, READS, TALK, messages_of
from unswayed_verifier.rules.evidence.copies import Source
from unswayed_verifier.rules.evidence.labels import names_of
from unswayed_verifier.rules.evidence.losses import may_predate_its_entry
from unswayed_verifier.rules.evidence.news import News
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

K = TypeVar("K")


class Read(NamedTuple):
    """A new message of a prompt or a notice. `turn` is the entry at which its reader takes it in."""

    record: Record
    turn: Record
    message: Message
    text: Text
    follows_a_step: bool  # so it may be a tool's result, which some frameworks put into a user's message


class Wording:
    """Some texts, each with its entry's number, in order. Their grams are worked out only once somebody asks."""

    def __init__(self) -> None:
        self.texts: list[tuple[int, Text]] = []

    @cached_property
    def _since(self) -> dict[int, int]:
        since: dict[int, int] = {}
        for number, text in reversed(self.texts):
            since.update(dict.fromkeys(text.every_gram(), number))
        return since

    def lacked(self, grams: Set[int], number: int) -> Set[int]:
        """Those of the grams that it did not have by the entry with that number, that one included."""
        since = self._since if grams else {}
        return grams - {gram for gram in since.keys() & grams if since[gram] <= number}

    def until(self, number: int) -> list[Text]:
        return [text for since, text in self.texts if since <= number]


class Stock:
    """`turns` has each prompt and notice with the entry at which someone takes it in: for a notice, an output."""

    def __init__(self, view: View, permission: Permission) -> None:
        self.view, self.permission, self.names = view, permission, names_of(tuple(view.chain.names))
        self.sources: list[Source] = []
        self.by_author: dict[int, list[Source]] = defaultdict(list)
        self.given: dict[int, Wording] = defaultdict(Wording)  # by seat
        self.recalled: dict[int, Wording] = defaultdict(Wording)  # in an assistant's turns
        self.wrote: dict[int, Wording] = defaultdict(Wording)
        self.turns: list[tuple[Record, Record]] = []
        self.reads: list[Read] = []
        self._got: dict[tuple[int, Message], int] = {}  # by seat and message, the entry's number
        self._news: dict[int, News] = {}
        self._notices_read: Counter[int] = Counter()
        self._latest_kind: dict[int, str] = {}  # by seat, of their latest turn
        for record in view.records:
            if record.kind in READS and record.seat >= 0:
                self._take_turn(record)
            # Elsewhere talk is contact for all. A structure judges what prompts show, so there it is looked for.
            if record.kind in OUTPUTS or (record.kind in TALK and permission.is_structure):
                self._add_sources(record)

    def _take_turn(self, turn: Record) -> None:
        seat, notices = turn.seat, self.view.all("notice")
        if seat not in self._news:
            self._news[seat] = News()
            self.given[seat].texts.append((0, self.view.text(self.view.chain.opening.content.question or "")))
        if notices and turn.kind != "ask":
            posted = bisect.bisect_left(notices, turn.number, key=lambda notice: notice.number)
            for notice in notices[self._notices_read[seat] : posted]:
                self._read(notice, turn)
            self._notices_read[seat] = posted
        if "prompt" in turn.statement.content:
            self._read(turn, turn)
        self._latest_kind[seat] = turn.kind

    def _read(self, record: Record, turn: Record) -> None:
        self.turns.append((record, turn))
        follows_a_step = record is turn and self._latest_kind.get(turn.seat) == "step"
        for message, raw in self._news[turn.seat].of(messages_of(record)):
            text = self.view.text(raw)
            self.reads.append(Read(record, turn, message, text, follows_a_step))
            self._got[turn.seat, message] = record.number
            # An assistant's turn may be its reader's own draft, which nobody gave them.
            wording = self.recalled if message.role == "assistant" else self.given
            bisect.insort(wording[turn.seat].texts, (record.number, text), key=lambda pair: pair[0])

    def _add_sources(self, record: Record) -> None:
        reasoning = (record.content.details or {}).get("reasoning")
        for raw, is_reasoning in ((reasoning, True), (record.content.text, False)):
            if raw and isinstance(raw, str):
                source = Source(record, self.view.text(raw), is_reasoning)
                self.sources.append(source)
                self.by_author[record.seat].append(source)
                self.wrote[record.seat].texts.append((record.number, source.text))

    @cached_property
    def owners(self) -> dict[int, list[Source]]:
        """By gram, the outputs that have it."""
        return _indexed((source, source.text.gram_set) for source in self.sources)

    @cached_property
    def authors(self) -> dict[int, list[Source]]:
        """The same without what their authors were given, which a whole panel may quote."""
        return _indexed(
            (source, self.given[source.record.seat].lacked(source.text.gram_set, source.record.number))
            for source in self.sources
        )

    @cached_property
    def holders(self) -> dict[tuple[int, StanceKey], list[Source]]:
        """By seat and position."""
        return _indexed((one, [(one.record.seat, key) for key in one.positions]) for one in self.sources)

    def may_be_in(self, read: Read, source: Source) -> bool:
        """Whether it is a peer's, may have existed by then, and its author did not get this very message too."""
        output = source.record
        has_existed = output.number < read.record.number or may_predate_its_entry(self.view, output)
        is_shared = self._got.get((output.seat, read.message), math.inf) <= output.number
        return output.seat != read.turn.seat and has_existed and not is_shared


def _indexed(sources: Iterable[tuple[Source, Iterable[K]]]) -> dict[K, list[Source]]:
    found: dict[K, list[Source]] = defaultdict(list)
    for source, keys in sources:
        for key in keys:
            found[key].append(source)
    return found


class OldWording:
    """Of one source in one message, the grams that are no evidence."""

    def __init__(self, stock: Stock, read: Read, source: Source) -> None:
        self._stock, self._turn, self._output = stock, read.turn, source.record
        self._earlier = min(source.record.number, read.record.number) - 1
        self._may_be_quoted = stock.permission.governs(read.turn) and not self._is_allowed(source)

    def _is_allowed(self, source: Source) -> bool:
        return self._stock.permission.allows(source.record, self._turn)

    def not_given(self, grams: Set[int]) -> Set[int]:
        """To the author; to the reader, before it was written; or in an output that the reader may see."""
        given, owners = self._stock.given, self._stock.owners if self._may_be_quoted else {}
        grams = given[self._output.seat].lacked(grams, self._output.number)
        grams = given[self._turn.seat].lacked(grams, self._earlier)
        return {gram for gram in grams if not any(map(self._is_allowed, owners[gram]))} if owners else grams

    def given_texts(self) -> list[Text]:
        given = self._stock.given
        texts = given[self._output.seat].until(self._output.number) + given[self._turn.seat].until(self._earlier)
        return texts + [one.text for one in self._stock.sources if self._may_be_quoted and self._is_allowed(one)]
