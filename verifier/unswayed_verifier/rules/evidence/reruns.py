"""What a panel's prompts hold of the earlier run that it repeats. That counts in early and approved prompts too."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.entries import OUTPUTS, READS, has_prompt
from unswayed_verifier.rules.evidence.copies import Copy, Source, place_of
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.evidence.sightings import NOT_AT_HAND, ONE_SOURCE, Doubt, Sighting
from unswayed_verifier.rules.evidence.stock import Read, Stock
from unswayed_verifier.rules.results import Told
from unswayed_verifier.rules.view import LOST_HINT, at_place, quote

_FORGET = "Start each run with fresh agents, and with no memory that their peers write to"
_SAME_QUESTION = Doubt(
    "that run had the same question, but may be about something else",
    f"{_FORGET}; or, if the two runs are about different things, give each its `subject`",
)
_NO_PEER = Doubt("its author is not a panellist of both runs", _FORGET)


class Recollection(NamedTuple):
    """What was read at `turn` holds the earlier run's entry `of`, or may. If it is contact, `peer` is the seat.

    Where words were found, `holder` is the prompt or the notice that has them, from these `fields` of that `output`.
    """

    turn: Record
    of: int
    told: Told
    peer: int | None = None
    holder: Record | None = None
    output: Record | None = None
    fields: tuple[str, ...] = ()
    message: Message | None = None  # of the holder


class Rerun:
    """`sightings` are of this run's own outputs, by the number of the reader's entry."""

    def __init__(self, stock: Stock, sightings: Mapping[int, Sequence[Sighting]], earlier: Earlier) -> None:
        self._stock, self._view, self._sightings, self._earlier = stock, stock.view, sightings, earlier
        self._run = f"the earlier run {one_line(earlier.view.chain.id)!r}"
        self._next_seat: int | None = None  # while this run goes on

    def recollections(self) -> list[Recollection]:
        earlier = self._earlier
        if earlier.listed is not None:
            return list(self._as_listed())
        if earlier.same is None:
            return [self._unread(turn, earlier.view.records[0].index) for _, turn in self._stock.turns]
        found = [*self._in_messages(self._stock.reads), *self._in_opaque_items()]
        for read in self._stock.reads:
            if (lost := earlier.unsearchable(read, self._name(read.turn))) is not None:
                found.append(self._unread(read.turn, lost))
        return found

    def take(self, record: Record) -> None:
        """The next entry of this run. What a reply here gives out again is no longer that run's."""
        for issued in record.content.issued or ():
            self._issuers.pop(issued, None)

    def in_prompt(self, ask: Record, reads: list[Read]) -> list[Recollection]:
        """Of a prompt that would be the next entry. That run's panellists are peers, though they have yet to join."""
        self._next_seat = len(self._view.chain.seats)
        return [*self._in_messages(reads), *self._in_opaque_items_of(ask)]

    def _name(self, turn: Record) -> str:
        return self._view.chain.names[turn.seat]

    def _as_listed(self) -> Iterator[Recollection]:
        """Contact stands where the bundle shows it. All else that its maker lists is a doubt."""
        earlier, listed = self._earlier, self._earlier.listed or ()
        turns = {record.index: record for record in self._view.records if record.kind in READS and record.seat >= 0}
        outputs = {record.index: record for record in earlier.view.records}
        found: dict[tuple[int, int], Recollection] = {}  # by the turn's entry and the author's seat
        for one in (*self._in_messages(self._stock.reads), *self._in_opaque_items()) if listed else ():
            key = (one.turn.index, outputs[one.of].seat)
            if key not in found or (found[key].peer is None and one.peer is not None):
                found[key] = one
        for copy in (copy for copy in listed if copy.entry in turns):
            output = outputs.get(copy.of)
            shown = found.get((copy.entry, output.seat)) if output else None
            if shown and (copy.contact or shown.peer is None):
                yield shown
            else:
                yield self._unread(turns[copy.entry], copy.of)

    def _in_messages(self, reads: list[Read]) -> Iterator[Recollection]:
        for read in reads:
            sure: set[Source] = set()
            for sighting in self._earlier.sightings(read, self._name(read.turn)):
                if sighting.source not in sure and not self._is_of_this_run(read, sighting):
                    sure.update([] if sighting.doubt else [sighting.source])
                    field = "details" if sighting.source.is_reasoning else "text"
                    yield self._recalled(read.turn, replace(sighting, record=read.record), (field, "stance"))

    def _is_of_this_run(self, read: Read, sighting: Sighting) -> bool:
        """Models repeat themselves. Words that somebody has written afresh here are for this run's own rules."""
        if self._earlier.listed is not None:
            return False
        if isinstance(sighting.found, Copy):
            grams = set(sighting.found.grams)
            return 2 * len(self._not_written(grams, read)) <= len(grams)
        author = self._earlier.view.participant(sighting.source.record)
        outputs = (one.source.record for one in self._sightings.get(read.turn.number, ()) if one.text is read.text)
        return any(one.number < read.record.number and self._view.participant(one) == author for one in outputs)

    def _not_written(self, grams: Set[int], read: Read) -> Set[int]:
        """Neither by the reader, nor by anyone who had not been given it, nor in an output that the reader may see."""
        stock, now = self._stock, read.record.number
        grams = stock.wrote[read.turn.seat].grams.lacked(grams, now - 1)
        authors, owners = stock.authors, stock.owners if stock.permission.governs(read.turn) else {}
        grams = grams - {gram for gram in authors.keys() & grams if authors[gram][0].record.number < now}

        def may_be_seen(source: Source) -> bool:
            return source.record.number < now and stock.permission.allows(source.record, read.turn)

        return grams - {gram for gram in owners.keys() & grams if any(map(may_be_seen, owners[gram]))}

    @cached_property
    def _issuers(self) -> dict[str, list[Record]]:
        issuers: dict[str, list[Record]] = {}
        for output in self._earlier.view.records:
            for issued in output.content.issued or ():
                issuers.setdefault(issued, []).append(output)
        return issuers

    def _in_opaque_items(self) -> Iterator[Recollection]:
        for record in self._view.records if self._issuers else ():
            yield from self._in_opaque_items_of(record)
            self.take(record)

    def _in_opaque_items_of(self, record: Record) -> Iterator[Recollection]:
        """What a reply of that run gave out to a peer alone."""
        earlier = self._earlier.view
        for item in record.content.opaque or ():
            outputs = [output for output in self._issuers.get(item.hash, ()) if output.index < record.index]
            if outputs and record.seat >= 0 and self._name(record) not in map(earlier.participant, outputs):
                what = one_line(item.what, 120).replace("{}", "{ }") + ", which was issued with {}"
                yield self._recalled(record, Sighting(record, Source(outputs[0], earlier.text("")), what), ("issued",))

    def _recalled(self, turn: Record, sighting: Sighting, fields: tuple[str, ...]) -> Recollection:
        earlier, output, holder = self._earlier.view, sighting.source.record, sighting.record
        doubt, excerpt = sighting.doubt or self._doubt(sighting), None
        # A bundle takes along only outputs that are no longer sealed, though it may stop before their reveal.
        may_be_sealed = self._earlier.listed is None
        if sighting.text and sighting.found and not (may_be_sealed and output.number in earlier.sealed):
            text, found = sighting.text, sighting.found
            excerpt = self._view.excerpt(
                holder, text, place_of(found.grams, text) if isinstance(found, Copy) else found
            )
            if excerpt and may_be_sealed and earlier.gives_away(excerpt.before + excerpt.passage + excerpt.after):
                excerpt = None
        what = sighting.what.replace("{}", f"{earlier.describe(output)} in {self._run}")
        told = f"{'a notice' if holder.kind == 'notice' else 'the prompt'} ({at_place(holder)}) holds {what}"
        told += (quote(excerpt) if sighting.text else "") + (f"; {doubt.why}" if doubt else "")
        peer = None if doubt else self._seat_here(output)
        remedy = doubt.remedy if doubt else _FORGET
        return Recollection(
            turn, output.index, Told(told, remedy, excerpt), peer, holder, output, fields, sighting.message
        )

    def _seat_here(self, output: Record) -> int | None:
        seat = self._view.chain.find(self._earlier.view.participant(output) or "")
        return self._next_seat if seat is None else seat

    def _doubt(self, sighting: Sighting) -> Doubt | None:
        """Why evidence is not yet contact."""
        earlier, output, here = self._earlier, sighting.source.record, self._view.chain
        seat = self._seat_here(output)
        if earlier.same != "subject":
            return _SAME_QUESTION
        is_a_moderator_here = seat is not None and seat != self._next_seat and here.is_moderator(seat)
        if seat is None or is_a_moderator_here or earlier.view.chain.is_moderator(output.seat):
            return _NO_PEER
        if earlier.listed is not None:
            return None
        if (earlier.view.chain.opening.content.run or {}).get("unnamed"):  # so "agent 1" may be another there
            return _NO_PEER
        if earlier.may_be_excused(output):
            return NOT_AT_HAND
        is_an_excerpt = isinstance(sighting.found, Copy) and not sighting.found.is_whole
        was_prompted = any(one.seat == output.seat and has_prompt(one) for one in earlier.view.records)
        return ONE_SOURCE if is_an_excerpt and not was_prompted else None

    def _unread(self, turn: Record, of: int) -> Recollection:
        what = f"what was read ({at_place(turn)}) may hold an output of {self._run}, which is not all at hand here"
        return Recollection(turn, of, Told(what, LOST_HINT))


def passed_on(stock: Stock, found: Sequence[Recollection]) -> Iterator[Recollection]:
    """A moderator may see everything. But once one has recalled something, all that they write may pass it on."""
    view = stock.view
    firsts = {one.turn.seat: one for one in sorted(found, key=lambda one: -one.turn.number)}
    for seat, first in firsts.items():
        later = view.records[first.turn.number :] if view.chain.is_moderator(seat) else ()
        output = next((record for record in later if record.seat == seat and record.kind in OUTPUTS), None)
        for turn in view.records[output.number :] if output else ():
            if turn.kind in READS and turn.seat >= 0 and not view.chain.is_moderator(turn.seat):
                what = f"{view.name(seat)} had written by then, and for {view.name(seat)} {first.told.what}"
                yield Recollection(turn, first.of, first.told._replace(what=what))
