"""What one prompt shows of other people's answers: the table of docs/rules.md, row by row."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.vocabulary import Prompt
from unswayed_verifier.rules.labels import Labels
from unswayed_verifier.rules.matching import CHANCE, LONG, Hits, Index, only_urls, passages, runs_on
from unswayed_verifier.rules.text import Span, Text

EVERYONE = -1  # whom a notice is for
NOBODY = -2  # a viewer who has no answers of their own


@dataclass
class Sighting:
    """A prompt holds something of `source`. Unless `certain`, the evidence cannot tell whether that is a leak."""

    source: Record
    certain: bool
    what: str  # completes "the prompt holds …", with {} for the source
    text: Text
    span: Span
    whole: str | None = None
    surplus: int = 0  # copies of `whole` that nothing explains
    parts: list[str] = field(default_factory=list)


class _Scanned(NamedTuple):
    text: Text
    hits: Hits


def prompt_of(record: Record) -> Prompt | None:
    return record.content.text if record.kind == "notice" else record.content.prompt


def is_blind(chain: Chain, source: Record) -> bool:
    """Whether a source may have existed before it was logged: only those are looked for in earlier prompts too."""
    if source.kind == "attempt":
        return source.number < chain.answered.get(source.seat, source.number + 1)
    return source.kind == "answer" and source.round == 1


def _outermost(spans: Iterable[Span]) -> list[Span]:
    outer: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outer or span[1] > outer[-1][1]:
            outer.append(span)
    return outer


def _within(spans: Sequence[Span], span: Span) -> bool:
    """Whether one of the spans from `_outermost` holds this one."""
    place = bisect.bisect_right(spans, span[0], key=lambda other: other[0]) - 1
    return place >= 0 and spans[place][1] >= span[1]


class Sighter:
    def __init__(self, chain: Chain, records: Sequence[Record], sources: Sequence[Record]) -> None:
        """`sources` are the entries whose text is looked for, in the order of the log."""
        self._chain, self._records = chain, records
        self._sources = [source for source in sources if source.content.text is not None]
        self._first_spoke = {source.seat: source.number for source in reversed(self._sources)}
        self._texts: dict[object, Text] = {}
        self._scans: dict[int, _Scanned] = {}
        self._origins: dict[tuple[bool, str], list[tuple[Record, int, int]]] = {}

    def text(self, raw: Prompt) -> Text:
        key = raw if isinstance(raw, str) else tuple(raw)
        if key not in self._texts:
            self._texts[key] = Text(raw)
        return self._texts[key]

    @cached_property
    def _index(self) -> Index:
        return Index([self.text(source.content.text or "") for source in self._sources])

    def _scan(self, raw: Prompt) -> _Scanned:
        text = self.text(raw)
        if id(text) not in self._scans:
            self._scans[id(text)] = _Scanned(text, self._index.scan(text))
        return self._scans[id(text)]

    @cached_property
    def _question(self) -> _Scanned:
        return self._scan(self._chain.opening.content.question or "")

    def _questions_in(self, text: Text) -> int:
        return text.skeleton.count(self._question.text.skeleton) if self._question.text.skeleton else 0

    @cached_property
    def _labels(self) -> Labels:
        return Labels((seat, name) for seat, name in enumerate(self._chain.names) if seat not in self._chain.nameless)

    @cached_property
    def _prompts(self) -> dict[tuple[bool, str], dict[int, list[tuple[int, _Scanned]]]]:
        """For each piece, whole or not, and each seat: the prompts that hold it."""
        holding: dict[tuple[bool, str], dict[int, list[tuple[int, _Scanned]]]] = defaultdict(dict)
        for record in self._records:
            prompt = prompt_of(record)
            if prompt is not None and (record.seat >= 0 or record.kind == "notice"):
                scanned = self._scan(prompt)
                for whole, copies in scanned.hits.wholes.items():
                    earlier = holding[True, whole].setdefault(record.seat, [])
                    if not earlier or len(copies) > len(earlier[-1][1].hits.wholes[whole]):
                        earlier.append((record.number, scanned))
                first = [(record.number, scanned)]
                for part in scanned.hits.parts:
                    holding[False, part].setdefault(record.seat, first)
        return holding

    @cached_property
    def _quoting(self) -> dict[tuple[bool, str], dict[int, list[tuple[Record, int]]]]:
        """For each piece and each seat: the sources that hold it, and how often."""
        holding: dict[tuple[bool, str], dict[int, list[tuple[Record, int]]]] = defaultdict(dict)
        prompted = {r.seat: r.number for r in reversed(self._records) if "prompt" in r.statement.content}
        for record in self._sources:
            # An attempt that no prompt accounts for may itself have copied what it holds.
            if record.kind == "attempt" and prompted.get(record.seat, record.number + 1) > record.number:
                continue
            hits = self._scan(record.content.text or "").hits
            for whole, copies in hits.wholes.items():
                holding[True, whole].setdefault(record.seat, []).append((record, len(copies)))
            for part in hits.parts:
                holding[False, part].setdefault(record.seat, []).append((record, 1))
        return holding

    def _own_prompts(self, source: Record, piece: tuple[bool, str]) -> list[_Scanned]:
        by_seat = self._prompts.get(piece, {})
        prompts = (*by_seat.get(source.seat, ()), *by_seat.get(EVERYONE, ()))
        return [scanned for number, scanned in prompts if number <= source.number]

    def _own_copies(
        self, piece: tuple[bool, str], viewer: int, number: int, enough: int = 1, shown: Hits | None = None
    ) -> int:
        """Copies in the viewer's own earlier texts; with `shown`, only in those that are among these hits."""
        if viewer < 0 or self._first_spoke.get(viewer, number) >= number:
            return 0
        total = 0
        for record, copies in self._quoting.get(piece, {}).get(viewer, ()):
            if record.number >= number or total >= enough:
                break
            text = self.text(record.content.text or "")
            if shown is None or (text.skeleton or text.symbols) in shown.wholes:
                total += copies
        return total

    def _holders(self, piece: tuple[bool, str]) -> list[tuple[Record, int, int]]:
        """Who may be credited with a piece, earliest first, each with its copies in their own prompt and how often
        that prompt holds the question. Of holders who are alike in all that matters, two are enough."""
        if piece not in self._origins:
            is_whole, text = piece
            kept: dict[tuple[int, int, bool], set[int]] = defaultdict(set)
            self._origins[piece] = holders = []
            for place in self._index.wholes[text] if is_whole else sorted(self._index.parts[text]):
                source = self._sources[place]
                prompts = self._own_prompts(source, piece)
                if is_whole:
                    counts = [(len(own.hits.wholes[text]), self._questions_in(own.text)) for own in prompts]
                    copies, questions = max(counts, default=(0, 0))
                else:
                    copies, questions = int(bool(prompts)), 0
                alike = kept[copies, questions, is_blind(self._chain, source)]
                if len(alike) < 2 and source.seat not in alike:
                    alike.add(source.seat)
                    holders.append((source, copies, questions))
        return self._origins[piece]

    def _candidates(self, piece: tuple[bool, str], viewer: int, number: int) -> Iterable[tuple[Record, int, int]]:
        for holder in self._holders(piece):
            source = holder[0]
            eligible = source.number < number or (source.number > number and is_blind(self._chain, source))
            if eligible and source.seat != viewer:
                yield holder

    def sight(self, prompt: Prompt, viewer: int, number: int) -> list[Sighting]:
        """What a prompt, logged for `viewer` in the entry with that number, holds of others. One sighting a source."""
        if not self._sources or not (scanned := self._scan(prompt)).hits:
            return []
        found: dict[int, Sighting] = {}
        named = self._under_names(scanned, viewer, number, found)
        self._wholes(scanned, viewer, number, named, found)
        self._parts(scanned, viewer, number, named, found)
        return sorted(found.values(), key=lambda sighting: sighting.source.number)

    @cached_property
    def _latest(self) -> dict[tuple[str, int], list[Record]]:
        by_author: dict[tuple[str, int], list[Record]] = defaultdict(list)
        for whole, places in self._index.wholes.items():
            for place in places:
                by_author[whole, self._sources[place].seat].append(self._sources[place])
        return by_author

    def _is_labelled(self, scanned: _Scanned, whole: str, seat: int) -> bool:
        return any(seat in self._labels.above(scanned.text, span) for span in scanned.hits.wholes.get(whole, ()))

    def _under_names(self, scanned: _Scanned, viewer: int, number: int, found: dict[int, Sighting]) -> list[Span]:
        """Row 1. Returns the passages that it settles."""
        settled = []
        for whole, copies in scanned.hits.wholes.items():
            if self._sources[self._index.wholes[whole][0]].number >= number:
                continue
            for span in copies:
                for seat in self._labels.above(scanned.text, span):
                    earlier = [source for source in self._latest.get((whole, seat), ()) if source.number < number]
                    if seat == viewer or not earlier:
                        continue
                    # A label that was there before the answer, as in a worked example, reports nothing.
                    before = [self._question, *self._own_prompts(earlier[0], (True, whole))]
                    if not any(self._is_labelled(other, whole, seat) for other in before):
                        settled.append(span)
                        sighting = Sighting(earlier[-1], True, "{}, under their name", scanned.text, span, whole, 1)
                        found.setdefault(earlier[-1].number, sighting)
        return _outermost(settled)

    def _wholes(
        self, scanned: _Scanned, viewer: int, number: int, named: list[Span], found: dict[int, Sighting]
    ) -> None:
        """Rows 2, 3 and 5."""
        for whole, spans in scanned.hits.wholes.items():
            copies = [span for span in spans if not _within(named, span)]
            if not copies:
                continue
            asked = len(self._question.hits.wholes.get(whole, ()))
            questions = self._questions_in(scanned.text) if asked else 0
            long = self._index.source(whole).reaches(LONG)
            # A word or two is in many a text, so one's own explains them only if it is in the prompt as well.
            own = self._own_copies((True, whole), viewer, number, len(copies), None if long else scanned.hits)
            best: Sighting | None = None
            for source, given, given_questions in self._candidates((True, whole), viewer, number):
                # The source's prompt usually holds the question, so the two explain the same copies, not twice as many.
                explained = own + max(asked * max(questions, 1), given + asked * max(questions - given_questions, 0))
                surplus = len(copies) - explained
                if long and not explained:
                    best = Sighting(source, True, "the whole of {}", scanned.text, copies[0], whole, surplus)
                    break
                if best is None and surplus > 0 and source.number < number:
                    what = "more copies of {} than are explained" if explained else "{}, which is too short to tell"
                    best = Sighting(source, False, what, scanned.text, copies[-1], whole, surplus)
            if best:
                found.setdefault(best.source.number, best)

    def _parts(
        self, scanned: _Scanned, viewer: int, number: int, named: list[Span], found: dict[int, Sighting]
    ) -> None:
        """Rows 2 and 4."""
        text, spans = scanned.text, scanned.hits.parts
        seen = {number for number, sighting in found.items() if sighting.certain}
        if all(self._sources[place].number in seen for part in spans for place in self._index.parts[part]):
            return  # as where a prompt holds whole answers: their excerpts add nothing
        # What is exactly one answer is not also nearly another.
        exact = _outermost(sighting.span for sighting in found.values() if sighting.certain)
        novel: dict[int, tuple[Record, list[str]]] = {}
        explained: set[int] = set()
        for part, span in spans.items():
            settled = exact if " " in part else named
            if settled and _within(settled, text.locate(*span)):
                continue
            source = self._credit(part, viewer, number)
            if source is None:
                explained.add(span[0])
            else:
                novel.setdefault(source.number, (source, []))[1].append(part)
        for source, parts in novel.values():
            earlier = found.get(source.number)
            if earlier and earlier.certain:
                continue
            places = sorted(spans[part] for part in parts)
            near = any(" " in part for part in parts)
            by_chance = not near and runs_on(places, explained)
            after = source.number < number
            if after or not by_chance:
                what = "{} but for one word" if near else "an excerpt of {}"
                what += "" if after else ", though it was logged first"
                certain = after and not by_chance and (near or not only_urls(text, places))
                sighting = Sighting(source, certain, what, text, text.locate(*passages(places)[0]), parts=parts)
                if sighting.certain or not earlier:
                    found[source.number] = sighting

    def _credit(self, part: str, viewer: int, number: int) -> Record | None:
        if part in self._question.hits.parts or self._own_copies((False, part), viewer, number):
            return None
        return next((source for source, given, _ in self._candidates((False, part), viewer, number) if not given), None)

    def quoted(self, sighting: Sighting, allowed: Callable[[Record], bool], likely: Iterable[Record] = ()) -> bool:
        """Whether all that a sighting rests on is also in texts that the viewer was allowed to see.

        `likely` are some of those texts, to try before all that hold the same passage.
        """
        for hits in (self._scan(record.content.text or "").hits for record in likely):
            if sighting.parts and all(part in hits.parts for part in sighting.parts):
                return True

        def holders(piece: tuple[bool, str]) -> Iterable[tuple[Record, int]]:
            groups = self._quoting.get(piece, {}).values()
            return ((record, copies) for group in groups for record, copies in group if allowed(record))

        whole = sighting.whole
        if whole is None:
            unquoted = [part for part in sighting.parts if not any(holders((False, part)))]
            by_chance = len(unquoted) <= CHANCE < len(sighting.parts) and not any(" " in part for part in unquoted)
            return not unquoted or by_chance
        seat = sighting.source.seat
        if seat in self._labels.above(sighting.text, sighting.span):
            return any(
                record.seat == seat or self._is_labelled(self._scan(record.content.text or ""), whole, seat)
                for record, _ in holders((True, whole))
            )
        return sum(copies for _, copies in holders((True, whole))) >= (1 if sighting.certain else sighting.surplus)
