"""A panel's outputs and new messages, and since when each participant has had which wording."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import chain
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import OUTPUTS, READS, TALK, messages_of
from unswayed_verifier.rules.evidence.copies import Source
from unswayed_verifier.rules.evidence.labels import Labelled, names_of
from unswayed_verifier.rules.evidence.losses import may_predate_its_entry
from unswayed_verifier.rules.evidence.news import News
from unswayed_verifier.rules.evidence.wording import Since, Wording
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

K = TypeVar("K")
_NUMBER = attrgetter("record.number")


class Read(NamedTuple):
    """A new message of a prompt or a notice. `turn` is the entry at which its reader takes it in."""

    record: Record
    turn: Record
    message: Message
    text: Text
    follows_a_step: bool  # so it may be a tool's result, which some frameworks put into a user's message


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
        self._owners: _Index[int] = _Index()
        self._authors: _Index[int] = _Index()
        self._holders: _Index[Labelled] = _Index()
        self._labellers: _Index[Labelled] = _Index()
        for record in view.records:
            self._take(record)

    def take(self, record: Record) -> list[Read]:
        """One more entry of a panel that goes on. From then on, `turns` and `reads` are only that entry's."""
        if record.kind == "join":
            self.names, self._labellers = names_of(tuple(self.view.chain.names)), _Index()
        self.turns, self.reads = [], []
        self._take(record)
        return self.reads

    def trial(self, ask: Record) -> list[Read]:
        """What would be read if a prompt were the next entry."""
        news, follows_a_step = self._news_of(ask.seat), self._latest_kind.get(ask.seat) == "step"
        return [Read(ask, ask, one, self.view.text(raw), follows_a_step) for one, raw in news.peek(messages_of(ask))]

    def _take(self, record: Record) -> None:
        if record.kind in READS and record.seat >= 0:
            self._take_turn(record)
        # Elsewhere talk is contact for all. A structure judges what prompts show, so there it is looked for.
        if record.kind in OUTPUTS or (record.kind in TALK and self.permission.is_structure):
            self._add_sources(record)

    def _news_of(self, seat: int) -> News:
        """Everyone has been given the question."""
        if seat not in self._news:
            self._news[seat] = News()
            self.given[seat].add(0, self.view.text(self.view.chain.opening.content.question or ""))
        return self._news[seat]

    def _take_turn(self, turn: Record) -> None:
        seat, notices = turn.seat, self.view.all("notice")
        self._news_of(seat)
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
            wording[turn.seat].add(record.number, text)

    def _add_sources(self, record: Record) -> None:
        reasoning = (record.content.details or {}).get("reasoning")
        for raw, is_reasoning in ((reasoning, True), (record.content.text, False)):
            if raw and isinstance(raw, str):
                source = Source(record, self.view.text(raw), is_reasoning)
                self.sources.append(source)
                self.by_author[record.seat].append(source)
                self.wrote[record.seat].add(record.number, source.text)

    @property
    def owners(self) -> dict[int, list[Source]]:
        """By gram, the outputs that have it."""
        return self._owners.of(self.sources, lambda one: one.text.gram_set)

    @property
    def authors(self) -> dict[int, list[Source]]:
        """The same without what their authors were given, which a whole panel may quote."""
        given = self.given
        return self._authors.of(
            self.sources, lambda one: given[one.record.seat].grams.lacked(one.text.gram_set, one.record.number)
        )

    @property
    def labellers(self) -> dict[Labelled, list[Source]]:
        """The outputs in whose text a value stands under a name."""
        return self._labellers.of(self.sources, lambda one: self.names.labelled(one.text))

    def authors_of(self, grams: Set[int], read: Read) -> Iterator[Source]:
        """Each once for every gram of theirs that may be evidence in this message."""
        return _unless_had(self.authors, grams, self.given[read.turn.seat].grams, read)

    def holders_of(self, positions: Set[Labelled], read: Read) -> Iterator[Source]:
        """The same for positions under their authors' names."""
        holders = self._holders.of(self.sources, lambda one: [(one.record.seat, key) for key in one.positions])
        return _unless_had(holders, positions, self.given[read.turn.seat].labelled(self.names), read)

    def may_be_in(self, read: Read, source: Source) -> bool:
        """Whether it is a peer's, may have existed by then, and its author did not get this very message too."""
        output = source.record
        has_existed = output.number < read.record.number or may_predate_its_entry(self.view, output)
        return output.seat != read.turn.seat and has_existed and not self._was_given(read.message, output)

    def is_common(self, read: Read) -> bool:
        """Whether each peer got this very message before they wrote anything, so that no output `may_be_in` it."""
        firsts = (sources[0].record for seat, sources in self.by_author.items() if sources and seat != read.turn.seat)
        return all(self._was_given(read.message, output) for output in firsts)

    def _was_given(self, message: Message, output: Record) -> bool:
        return self._got.get((output.seat, message), math.inf) <= output.number


def _unless_had(index: dict[K, list[Source]], marks: Set[K], given: Since[K], read: Read) -> Iterator[Source]:
    """What the reader had before an output was written is old wording. So a vote in each of many rounds counts once."""
    marks = index.keys() & marks
    new = given.lacked(marks, read.record.number - 1)

    def written_before_it_was_given(mark: K) -> list[Source]:
        return index[mark][: bisect.bisect_right(index[mark], given.first[mark], key=_NUMBER)]

    return chain.from_iterable([*map(index.__getitem__, new), *map(written_before_it_was_given, marks - new)])


class _Index(Generic[K]):
    """Of a list of sources that may grow. Each is entered once somebody asks."""

    def __init__(self) -> None:
        self._found: dict[K, list[Source]] = defaultdict(list)
        self._entered = 0

    def of(self, sources: list[Source], keys_of: Callable[[Source], Iterable[K]]) -> dict[K, list[Source]]:
        for source in sources[self._entered :]:
            for key in keys_of(source):
                self._found[key].append(source)
        self._entered = len(sources)
        return self._found


class OldWording:
    """Of one source in one message, what is no evidence."""

    def __init__(self, stock: Stock, read: Read, source: Source) -> None:
        self._stock, self._turn, self._output = stock, read.turn, source.record
        self._earlier = min(source.record.number, read.record.number) - 1
        self._may_be_quoted = stock.permission.governs(read.turn) and not self._is_allowed(source)

    def _is_allowed(self, source: Source) -> bool:
        return self._stock.permission.allows(source.record, self._turn)

    def not_given(self, grams: Set[int]) -> Set[int]:
        """To the author; to the reader, before it was written; or in an output that the reader may see."""
        given, owners = self._stock.given, self._stock.owners if self._may_be_quoted else {}
        grams = given[self._output.seat].grams.lacked(grams, self._output.number)
        grams = given[self._turn.seat].grams.lacked(grams, self._earlier)
        return {gram for gram in grams if not any(map(self._is_allowed, owners[gram]))} if owners else grams

    def has(self, position: Labelled) -> bool:
        """Whether the same three had this value under this name, as an example."""
        stock, never = self._stock, math.inf
        authors, readers = (stock.given[one.seat].labelled(stock.names).first for one in (self._output, self._turn))
        if authors.get(position, never) <= self._output.number or readers.get(position, never) <= self._earlier:
            return True
        return self._may_be_quoted and any(map(self._is_allowed, stock.labellers.get(position, ())))
